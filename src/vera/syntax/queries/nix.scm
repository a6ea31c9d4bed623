(binding attrpath: (attrpath attr: (_) @name .) expression: (function_expression body: (_) @body)) @definition.function
(let_expression (binding_set (binding attrpath: (attrpath . (_) @name .)) @definition.constant))
; The attributes of the set that a file evaluates to, and no deeper ones.
(source_code [
  (attrset_expression (binding_set (binding attrpath: (_) @name) @definition.block))
  (rec_attrset_expression (binding_set (binding attrpath: (_) @name) @definition.block))
  (let_expression body: (attrset_expression (binding_set (binding attrpath: (_) @name) @definition.block)))])
(source_code (function_expression body: [
  (attrset_expression (binding_set (binding attrpath: (_) @name) @definition.block))
  (rec_attrset_expression (binding_set (binding attrpath: (_) @name) @definition.block))
  (let_expression body: (attrset_expression (binding_set (binding attrpath: (_) @name) @definition.block)))
  (apply_expression argument: [
    (attrset_expression (binding_set (binding attrpath: (_) @name) @definition.block))
    (rec_attrset_expression (binding_set (binding attrpath: (_) @name) @definition.block))])]))

(comment) @comment
[(string_expression) (indented_string_expression) (path_expression) (uri_expression) (spath_expression)] @string
(interpolation) @code
(binding attrpath: (_) @ignore)

(apply_expression function: [(variable_expression name: (_) @call) (select_expression attrpath: (attrpath (identifier) @call .))])
((binding attrpath: (_) @alias expression: (apply_expression function: (variable_expression) @_loader argument: (_) @import.module))
  (#eq? @_loader "import"))
