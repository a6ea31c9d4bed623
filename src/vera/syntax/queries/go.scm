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

; Variables and fields
[(function_declaration) (method_declaration) (func_literal) (function_type) (method_elem) (block)
  (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)] @locals
(parameter_declaration (identifier) @local type: (_) @type)
(type_parameter_declaration (identifier) @local type: (_) @type)
(variadic_parameter_declaration name: (_) @local)
(var_spec (identifier) @local type: (_) @type (#not-eq? @local "_"))
(var_spec (identifier) @local value: (expression_list . [
  (composite_literal type: (_) @type) (unary_expression operand: (composite_literal type: (_) @type))
  [(interpreted_string_literal) (raw_string_literal) (binary_expression)] @value] .))
(var_spec (identifier) @local)
(const_spec name: (identifier) @local value: (expression_list . [(interpreted_string_literal) (raw_string_literal) (binary_expression)] @value .))
(short_var_declaration left: (expression_list . (identifier) @local) right: (expression_list . [
  (composite_literal type: (_) @type) (unary_expression operand: (composite_literal type: (_) @type))
  (type_assertion_expression type: (_) @type)
  [(interpreted_string_literal) (raw_string_literal) (binary_expression)] @value]))
(short_var_declaration left: (expression_list . (identifier) @local)
  right: (expression_list . (call_expression function: (_) @_function arguments: (argument_list . [
    [(type_identifier) (qualified_type) (slice_type) (map_type)] @type [(interpreted_string_literal) (raw_string_literal)] @value])))
  (#any-of? @_function "new" "make" "fmt.Sprintf"))
(short_var_declaration left: (expression_list (identifier) @local))
(range_clause left: (expression_list (identifier) @local))
(type_switch_statement alias: (expression_list (identifier) @local))
(field_declaration (field_identifier) @field type: (_) @type)

; Embedding, and the assertion `var _ Interface = (*Type)(nil)`
(field_declaration !name type: [(type_identifier) @supertype (qualified_type) @supertype (generic_type type: (_) @supertype)])
(interface_type (type_elem . [(type_identifier) @supertype (qualified_type) @supertype (generic_type type: (_) @supertype)] .))
(var_spec name: (_) @_blank type: (_) @supertype value: (expression_list [
  (call_expression function: (parenthesized_expression (unary_expression operand: (_) @name)))
  (call_expression arguments: (argument_list . (type_identifier) @name))
  (unary_expression operand: (composite_literal type: (_) @name))
  (composite_literal type: (_) @name)]) (#eq? @_blank "_"))
