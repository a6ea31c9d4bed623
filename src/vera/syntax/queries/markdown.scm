; In MDX, the name of a tag reaches the parser as a statement of its own.
(expression_statement [(identifier) @call (member_expression property: (_) @call)] (#match? @call "^[A-Z]"))
