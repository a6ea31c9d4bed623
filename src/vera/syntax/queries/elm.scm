; A definition starts at its type annotation.
((type_annotation name: (_) @_declared) @definition.function
  . (value_declaration (function_declaration_left . (lower_case_identifier) @name)) @end
  (#eq? @_declared @name))
(file (value_declaration (function_declaration_left . (lower_case_identifier) @name)) @definition.function)
(value_declaration (function_declaration_left . (lower_case_identifier) @name . (_))) @definition.function
(port_annotation name: (_) @name) @definition.function
(type_declaration name: (_) @name) @definition.enum
(type_alias_declaration name: (_) @name) @definition.type_alias
(module_declaration name: (_) @name) @definition.module
((function_declaration_left . (lower_case_identifier) @entry) (#eq? @entry "main"))

[(line_comment) (block_comment)] @comment
[(string_constant_expr) (char_constant_expr) (glsl_code_expr)] @string
(type_annotation name: (_) @ignore)
(union_variant name: (_) @ignore)
(field_type name: (_) @ignore)
(field name: (_) @ignore)

(function_call_expr target: (value_expr name: [(value_qid (lower_case_identifier) @call) (upper_case_qid (upper_case_identifier) @call .)]))
((bin_op_expr (operator) @_pipe . (value_expr name: (value_qid (lower_case_identifier) @call))) (#eq? @_pipe "|>"))
((bin_op_expr (value_expr name: (value_qid (lower_case_identifier) @call)) . (operator) @_pipe) (#eq? @_pipe "<|"))

(import_clause moduleName: (_) @import.module asClause: (as_clause name: (_) @alias)?)
(import_clause moduleName: (_) @import.all exposing: (exposing_list doubleDot: (_)))
(import_clause moduleName: (_) @module exposing: (exposing_list [(exposed_value) @import (exposed_type . (_) @import)]))
