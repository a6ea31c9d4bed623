; Definitions
(contract_declaration name: (_) @name body: (_) @body) @definition.class
(library_declaration name: (_) @name body: (_) @body) @definition.class
(interface_declaration name: (_) @name body: (_) @body) @definition.interface
(struct_declaration name: (_) @name) @definition.struct
(enum_declaration name: (_) @name) @definition.enum
(user_defined_type_definition name: (_) @name) @definition.type_alias
(function_definition name: (_) @name body: (_)? @body) @definition.function
(modifier_definition name: (_) @name body: (_)? @body) @definition.function
(constructor_definition "constructor" @name @entry body: (_) @body) @definition.function
(fallback_receive_definition ["fallback" "receive"] @name @entry) @definition.function
(event_definition name: (_) @name) @definition.function
(error_declaration name: (_) @name) @definition.function
(constant_variable_declaration name: (_) @name) @definition.constant
(state_variable_declaration "constant" name: (_) @name) @definition.constant
(state_variable_declaration name: (_) @field)
(struct_member name: (_) @field)

(function_definition name: (_) @override (override_specifier))
; Foundry runs these by their names.
((function_definition name: (_) @test) (#match? @test "^(test(Fuzz|Fail|Fork)?|invariant)([A-Z_]|$)"))
((function_definition name: (_) @entry) (#eq? @entry "setUp"))

(comment) @comment
[(string) (hex_string_literal) (unicode_string_literal) (yul_string_literal)] @string
[(pragma_directive) (enum_value)] @ignore
(event_parameter name: (_) @ignore)
(error_parameter name: (_) @ignore)

(call_expression function: (_ [
  (identifier) @call
  (member_expression property: (_) @call)
  (struct_expression type: (_ (member_expression property: (_) @call)))
  (binary_expression right: (_ (identifier) @call))]))
(new_expression name: (_ (user_defined_type (identifier) @call .)))
(modifier_invocation . (identifier) @call)
(emit_statement name: (_ [(identifier) @call (member_expression property: (_) @call)]))
(revert_statement error: (_ [(identifier) @call (member_expression property: (_) @call)]))

(import_directive import_name: (_) @import . "as" . alias: (_) @alias source: (_) @module)
(import_directive import_name: (_) @import source: (_) @module)
(import_directive !import_name source: (_) @import.module alias: (_) @alias)
(import_directive !import_name alias: (_) @alias source: (_) @import.module)
(import_directive !import_name !alias source: (_) @import.all)

(inheritance_specifier ancestor: (_ (identifier) @supertype .))
