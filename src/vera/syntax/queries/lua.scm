(parameters name: (identifier) @local)
(goto_statement (identifier) @ignore)
(label_statement (identifier) @ignore)
