(goto_statement (identifier) @ignore)
(label_statement (identifier) @ignore)
