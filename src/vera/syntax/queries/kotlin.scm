; Definitions
(class_declaration "interface" (type_identifier) @name (class_body)? @body) @definition.interface
(class_declaration (type_identifier) @name (enum_class_body) @body) @definition.enum
(class_declaration (type_identifier) @name (class_body)? @body) @definition.class
(object_declaration (type_identifier) @name (class_body)? @body) @definition.class
; After a top-level `@Name(...)`, the grammar may read a class with no constructor as one expression.
(source_file (prefix_expression . (annotation)) @_text @definition.class
  (#set! scan "(?m)^(?:[a-z]+ )*(?:class|object|interface) (?P<name>\\w+)"))
(type_alias (type_identifier) @name) @definition.type_alias
(function_declaration (simple_identifier) @name (function_body)? @body) @definition.function
(secondary_constructor "constructor" @name @entry (statements)? @body) @definition.method
(enum_entry (simple_identifier) @name) @definition.constant
(property_declaration (modifiers) @_modifiers (variable_declaration (simple_identifier) @name)
  (#match? @_modifiers "\\bconst\\b")) @definition.constant
(source_file (_ (variable_declaration (simple_identifier) @name)) @definition.variable)
(class_body (_ (variable_declaration (simple_identifier) @name)) @definition.variable)

(function_declaration (simple_identifier) @entry (#eq? @entry "main"))
(function_declaration (modifiers) @_modifiers (simple_identifier) @override (#match? @_modifiers "\\b(override|operator|actual)\\b"))
(function_declaration (modifiers) @_modifiers (simple_identifier) @test (#match? @_modifiers "@\\w*Test\\b"))
(property_declaration (modifiers) @_modifiers (variable_declaration (simple_identifier) @override)
  (#match? @_modifiers "\\b(override|actual)\\b"))

; Text
[(line_comment) (multiline_comment)] @comment
[(string_literal) (character_literal)] @string
[(interpolated_identifier) (interpolated_expression)] @code
(package_header (identifier) @ignore @package)
(label) @ignore
(value_argument . (simple_identifier) @ignore . "=")

; Calls
(call_expression . [(simple_identifier) @call (navigation_expression (navigation_suffix (simple_identifier) @call))])
(infix_expression . (_) . (simple_identifier) @call . (_) (#not-match? @call "^(class|object|interface|open)$"))
(constructor_invocation (user_type (type_identifier) @call .))
(annotation (user_type (type_identifier) @call .)?) @decorator
(source_file (prefix_expression . (annotation)) @decorator (#not-match? @decorator "\\}$"))
((annotation) @modifier (#match? @modifier "^@(Suppress|Deprecated|OptIn|Jvm\\w+|Throws|Volatile)\\b"))

; Imports and fields
(import_header (identifier) @import.all (wildcard_import))
((import_header) @_text (#set! scan "\\bimport\\s+(?P<module>[\\w.]+)\\.(?P<import>\\w+)\\b(?![.])(?:[ ]+as[ ]+(?P<alias>\\w+))?"))
(class_parameter (binding_pattern_kind) . (simple_identifier) @field)
(class_parameter . (simple_identifier) @ignore)
(class_body (_ (variable_declaration . (simple_identifier) @field)))

; Supertypes
(class_declaration (delegation_specifier [(user_type) @supertype (_ . (user_type) @supertype)]))
(object_declaration (delegation_specifier [(user_type) @supertype (_ . (user_type) @supertype)]))
(companion_object (delegation_specifier [(user_type) @supertype @name (_ . (user_type) @supertype @name)]))
(object_literal (delegation_specifier [(user_type) @supertype @name (_ . (user_type) @supertype @name)]))
