; Definitions
(class_declaration declaration_kind: ["class" "actor"] name: (type_identifier) @name) @definition.class
(class_declaration declaration_kind: "struct" name: (type_identifier) @name) @definition.struct
(class_declaration declaration_kind: "enum" name: (type_identifier) @name) @definition.enum
(class_declaration declaration_kind: "extension" name: (_) @name) @scope
(protocol_declaration name: (type_identifier) @name body: (_) @body) @definition.interface
(typealias_declaration "typealias" . (type_identifier) @name) @definition.type_alias
(associatedtype_declaration "associatedtype" . (type_identifier) @name) @definition.type_alias
(_ "func" . (simple_identifier) @name body: (_) @body) @definition.function
((_ "func" name: _ @name @entry body: (_) @body) @definition.function (#match? @name "^[-+*/=<>!&|^%~?.]+$"))
(protocol_function_declaration name: (simple_identifier) @name) @definition.method
(init_declaration "init" @name @entry) @definition.method
(deinit_declaration "deinit" @name @entry) @definition.method
(subscript_declaration "subscript" @name @entry) @definition.method
(protocol_property_declaration name: (_ bound_identifier: (simple_identifier) @name)) @definition.variable
((property_declaration (value_binding_pattern) @_binding name: (_ bound_identifier: (simple_identifier) @name)) @definition.constant
  (#eq? @_binding "let"))
(property_declaration name: (_ bound_identifier: (simple_identifier) @name)) @definition.variable

; What needs no caller
((_ (modifiers (member_modifier) @_modifier) name: [(simple_identifier) @override (_ bound_identifier: (simple_identifier) @override)]) (#eq? @_modifier "override"))
((_ "func" . (simple_identifier) @test) (#match? @test "^test[A-Z_]"))
((_ (modifiers (attribute) @_mark) "func" . (simple_identifier) @test) (#match? @_mark "^@Test\\b"))
((_ "func" . (simple_identifier) @entry) (#eq? @entry "main"))
((attribute) @modifier (#match? @modifier "^@(?:available|discardableResult|frozen|inlin|MainActor|Sendable|usableFromInline|_)"))
((attribute) @decorator (#not-match? @decorator "^@(?:available|discardableResult|frozen|inlin|MainActor|Sendable|usableFromInline|_)"))

; Words that are no references
[(comment) (multiline_comment)] @comment
[(line_string_literal) (multi_line_string_literal) (raw_string_literal) (regex_literal)] @string
(interpolated_expression) @code
(value_argument_label) @ignore
(parameter external_name: (simple_identifier) @ignore)
(enum_entry name: (simple_identifier) @ignore)

; Calls. A subscript is a call node too, so the bracket is checked.
((call_expression . [
  (simple_identifier) @call
  (_ suffix: (_ suffix: (simple_identifier) @call))
  (_ operation: "." target: (simple_identifier) @call)]
  . (call_suffix) @_arguments)
  (#not-match? @_arguments "^\\["))
(constructor_expression constructed_type: (user_type (type_identifier) @call))
(import_declaration (identifier) @import.all)


(inheritance_specifier inherits_from: (user_type) @supertype)
