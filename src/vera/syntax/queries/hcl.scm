((block . (identifier) @_type . (string_lit) @name . (block_start)) @definition.variable (#eq? @_type "variable"))
((block . (identifier) @_type . (string_lit) @name . (block_start)) @definition.module (#eq? @_type "module"))
((block . (identifier) @_type (body (attribute . (identifier) @name) @definition.constant)) (#eq? @_type "locals"))
; `resource "aws_s3_bucket" "logs"` is `aws_s3_bucket.logs`, as expressions spell it.
(block . (identifier) . (string_lit) @owner . (string_lit) @name . (block_start)) @definition.block
(block . (identifier) . [(string_lit) (identifier)] @name . (block_start)) @definition.block
((config_file (body (block . (identifier) @name . (block_start)) @definition.block)) (#not-eq? @name "locals"))
(config_file (body (attribute . (identifier) @name) @definition.variable))

(comment) @comment
[(string_lit) (template_literal) (heredoc_identifier)] @string
(attribute . (identifier) @ignore)
(block . (identifier) @ignore)
(object_elem key: (expression . (variable_expr) @ignore .))

(function_call . (identifier) @call)
