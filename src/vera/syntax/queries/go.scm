; Definitions
(function_declaration name: (_) @name body: (_)? @body) @definition.function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name body: (_)? @body) @definition.method
(method_elem name: (_) @name) @definition.method
(type_spec name: (_) @name type: (struct_type)) @definition.struct
(type_spec name: (_) @name type: (interface_type)) @definition.interface
(type_spec name: (_) @name) @definition.type_alias
(type_alias name: (_) @name) @definition.type_alias
(const_spec (identifier) @name (#not-eq? @name "_")) @definition.constant
(var_spec (identifier) @name (#not-eq? @name "_")) @definition.variable

((function_declaration name: (_) @entry) (#any-of? @entry "main" "init"))
((function_declaration name: (_) @test) (#match? @test "^(Test|Benchmark|Example|Fuzz)([A-Z_0-9]|$)"))
; Methods that the standard library calls through its interfaces.
((method_declaration name: (_) @override)
  (#match? @override "^(String|GoString|Format|Error|Unwrap|Is|As|ServeHTTP|RoundTrip|Len|Less|Swap|Push|Pop|Read|Write|Close|Seek|Flush|Hijack|ReadFrom|WriteTo|WriteHeader|Scan|Value|(Unm|M)arshal[A-Z]\\w*)$"))

; Text
(comment) @comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
[(package_clause) (label_name)] @ignore
; The keys of a map literal are expressions; those of a struct literal are labels.
(composite_literal type: [(type_identifier) (qualified_type) (generic_type) (struct_type)]
  body: (literal_value (keyed_element key: (literal_element (identifier) @ignore))))
(literal_element (literal_value (keyed_element key: (literal_element (identifier) @ignore))))

; Calls. With one type argument and one argument, a call parses as a conversion.
(call_expression function: [
  (identifier) @call
  (selector_expression field: (_) @call)
  (index_expression operand: [(identifier) @call (selector_expression field: (_) @call)])])
(type_conversion_expression type: (generic_type type: [(type_identifier) @call (qualified_type name: (_) @call)]))
(composite_literal type: [
  (type_identifier) @call
  (qualified_type name: (_) @call)
  (generic_type type: [(type_identifier) @call (qualified_type name: (_) @call)])])

(import_spec name: (dot) path: (_) @import.all)
(import_spec name: (package_identifier)? @alias path: (_) @import.module)

; Fields
(field_declaration (field_identifier) @field type: (_) @body)

; Embedding, and the assertion `var _ Interface = (*Type)(nil)`
(field_declaration !name type: [(type_identifier) @supertype (qualified_type) @supertype (generic_type type: (_) @supertype)])
(interface_type (type_elem . [(type_identifier) @supertype (qualified_type) @supertype (generic_type type: (_) @supertype)] .))
(var_spec name: (_) @_blank type: (_) @supertype value: (expression_list [
  (call_expression function: (parenthesized_expression (unary_expression operand: (_) @name)))
  (call_expression arguments: (argument_list . (type_identifier) @name))
  (unary_expression operand: (composite_literal type: (_) @name))
  (composite_literal type: (_) @name)]) (#eq? @_blank "_"))
