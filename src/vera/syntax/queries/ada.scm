; Definitions
(package_declaration name: (_) @name) @definition.module
(package_body name: (_) @name) @definition.module
(generic_instantiation "package" name: (_) @name) @definition.module
(generic_instantiation name: (_) @name) @definition.function
(subprogram_body [(procedure_specification name: (_) @name) (function_specification name: (_) @name)]) @definition.function
(expression_function_declaration (function_specification name: (_) @name)) @definition.function
(null_procedure_declaration (procedure_specification name: (_) @name)) @definition.function
(subprogram_renaming_declaration [(procedure_specification name: (_) @name) (function_specification name: (_) @name)]) @definition.function
(subprogram_declaration [(procedure_specification name: (_) @name) (function_specification name: (_) @name)] "abstract") @definition.function
(entry_body . (identifier) @name) @definition.function
(task_body . (identifier) @name @entry) @definition.function
(protected_body . (identifier) @name) @definition.class
(full_type_declaration (identifier) @name (enumeration_type_definition)) @definition.enum
(full_type_declaration (identifier) @name (interface_type_definition)) @definition.interface
(full_type_declaration (identifier) @name [(record_type_definition) (derived_type_definition (record_extension_part))]) @definition.struct
(full_type_declaration . (identifier) @name) @definition.type_alias
(subtype_declaration . (identifier) @name) @definition.type_alias
(number_declaration (identifier) @name) @definition.constant
(exception_declaration (identifier) @name) @definition.constant
(object_declaration (identifier) @name ":" "constant") @definition.constant
(object_declaration (identifier) @name ":") @definition.variable
(component_declaration (identifier) @field)

; A procedure that is a unit of its own and takes nothing may be the program.
(compilation_unit (subprogram_body (procedure_specification name: (_) @entry .)))
((_ (overriding_indicator) @_word . [(procedure_specification name: (_) @override) (function_specification name: (_) @override)])
  (#match? @_word "(?i)^overriding"))

(comment) @comment
[(string_literal) (character_literal)] @string
; Declarations whose bodies are elsewhere, and the names after `end`
(procedure_specification name: (_) @ignore)
(function_specification name: (_) @ignore)
(entry_declaration entry_name: (_) @ignore)
[(private_type_declaration . (identifier) @ignore) (private_extension_declaration . (identifier) @ignore)
  (protected_type_declaration . (identifier) @ignore) (single_protected_declaration . (identifier) @ignore)
  (task_type_declaration . (identifier) @ignore) (single_task_declaration . (identifier) @ignore)]
(_ "end" . [(identifier) (selected_component)] @ignore)
(enumeration_type_definition (identifier) @ignore)
(attribute_designator (identifier) @ignore)
(parameter_association (component_choice_list) @ignore)

(procedure_call_statement name: [(identifier) @call (selected_component selector_name: (_) @call)])
(function_call name: [(identifier) @call (selected_component selector_name: (_) @call)])

(use_clause [(identifier) (selected_component)] @import.all)
(with_clause [(identifier) (selected_component)] @import.module)

(derived_type_definition [(identifier) (selected_component)] @supertype)
(interface_type_definition [(identifier) (selected_component)] @supertype)
