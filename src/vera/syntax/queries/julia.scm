(module_definition name: (identifier) @name) @definition.module
(function_definition (signature . [
  (identifier) @name
  (call_expression . [(identifier) @name (operator) @name (field_expression value: (_) @owner . (_) @name)])
  (typed_expression . (call_expression . [(identifier) @name (field_expression value: (_) @owner . (_) @name)]))
  (where_expression . [
    (call_expression . [(identifier) @name (field_expression value: (_) @owner . (_) @name)])
    (typed_expression . (call_expression . (identifier) @name))])])) @definition.function
(assignment . [
  (call_expression . [(identifier) @name (operator) @name (field_expression value: (_) @owner . (_) @name)])
  (typed_expression . (call_expression . (identifier) @name))
  (where_expression . (call_expression . [(identifier) @name (field_expression value: (_) @owner . (_) @name)]))]) @definition.function
; A constructor with type parameters: `Circle{T}(radius)`.
(assignment . (where_expression . (call_expression . (parametrized_type_expression . (identifier) @name)))) @definition.function
(function_definition (signature . [
  (call_expression . (parametrized_type_expression . (identifier) @name))
  (where_expression . (call_expression . (parametrized_type_expression . (identifier) @name)))])) @definition.function
(macro_definition (signature (call_expression . (identifier) @name))) @definition.function
; A method added to another module's function is called from there.
(signature (call_expression . (field_expression . (identifier) . (identifier) @override)))
((signature (call_expression . (identifier) @entry)) (#any-of? @entry "__init__" "main"))

(struct_definition (type_head [
  (identifier) @name
  (parametrized_type_expression . (identifier) @name)
  (binary_expression . [(identifier) @name (parametrized_type_expression . (identifier) @name)])])) @definition.struct
(abstract_definition (type_head [
  (identifier) @name
  (parametrized_type_expression . (identifier) @name)
  (binary_expression . [(identifier) @name (parametrized_type_expression . (identifier) @name)])])) @definition.interface
(const_statement (assignment . [(identifier) @name (parametrized_type_expression . (identifier) @name)])) @definition.constant
(type_head (binary_expression (operator) . [(identifier) (field_expression) (parametrized_type_expression)] @supertype))

[(line_comment) (block_comment)] @comment
; A string that is a whole statement documents what follows.
(source_file (string_literal) @comment)
(module_definition (block (string_literal) @comment))
[(string_literal) (prefixed_string_literal) (command_literal) (character_literal)] @string
(string_interpolation) @code
(argument_list (assignment . (identifier) @ignore))
(struct_definition (block [(identifier) @ignore (typed_expression . (identifier) @ignore)]))

(call_expression . [(identifier) @call (field_expression (identifier) @call .) (parametrized_type_expression . (identifier) @call)])
(broadcast_call_expression . [(identifier) @call (field_expression (identifier) @call .)])
(macro_identifier (identifier) @call)

(using_statement (identifier) @import.all)
(import_statement [(identifier) @import.module (import_alias . (_) @import.module . (identifier) @alias)])
(selected_import . (_) @module [(identifier) @import (import_alias . (identifier) @import . (identifier) @alias)])
((call_expression . (identifier) @_loader (argument_list . (string_literal) @import.all .)) (#eq? @_loader "include"))

;; only if primitive type|@enum
(primitive_definition (type_head [(identifier) @name (binary_expression . (identifier) @name)])) @definition.type_alias
((macrocall_expression (macro_identifier) @_macro (macro_argument_list . [(identifier) @name (typed_expression . (identifier) @name)]))
  @definition.enum
  (#eq? @_macro "@enum"))
