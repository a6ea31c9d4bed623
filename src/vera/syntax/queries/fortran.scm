; Definitions
(module (module_statement (name) @name)) @definition.module
(submodule (submodule_statement (name) @name)) @definition.module
(program (program_statement (name) @name @entry)) @definition.function
(subroutine (subroutine_statement name: (name) @name)) @definition.function
(function (function_statement name: (name) @name)) @definition.function
(derived_type_definition (derived_type_statement (type_name) @name)) @definition.struct
(interface (interface_statement (name) @name)) @definition.interface
(binding (_ (identifier) @name)) @definition.method
((module (_ attribute: (type_qualifier) @_attribute declarator: (_ left: (identifier) @name)) @definition.constant)
  (#match? @_attribute "(?i)^parameter$"))
(module (variable_declaration declarator: [(identifier) @name (_ . (identifier) @name)]) @definition.variable)

(comment) @comment
(string_literal) @string
[(end_module_statement) (end_submodule_statement) (end_program_statement) (end_subroutine_statement) (end_function_statement)
  (end_type_statement) (end_interface_statement)] @ignore
(keyword_argument name: (identifier) @ignore)

(subroutine_call subroutine: [(identifier) @call (_ (type_member) @call)])
(call_expression . [(identifier) @call (_ (type_member) @call)])

(use_statement (module_name) @module (included_items [(identifier) @import (_ (local_name) @alias (identifier) @import)]))
(use_statement (module_name) @import.all .)

(base_type_specifier (identifier) @supertype)
