; Definitions
(namespace_declaration name: (_) @name @entry body: (_) @body) @definition.module
(file_scoped_namespace_declaration name: (_) @name @entry) @definition.module
(file_scoped_namespace_declaration name: (_) @package)
(class_declaration name: (identifier) @name) @definition.class
(record_declaration "struct" name: (identifier) @name) @definition.struct
(record_declaration name: (identifier) @name) @definition.class
(struct_declaration name: (identifier) @name) @definition.struct
(interface_declaration name: (identifier) @name) @definition.interface
(enum_declaration name: (identifier) @name) @definition.enum
(delegate_declaration name: (identifier) @name) @definition.type_alias
(method_declaration name: (identifier) @name body: (_)? @body) @definition.method
(constructor_declaration name: (identifier) @name @entry body: (_)? @body) @definition.method
(destructor_declaration name: (identifier) @name @entry) @definition.method
(operator_declaration operator: _ @name @entry) @definition.method
(conversion_operator_declaration "operator" @name @entry) @definition.method
(indexer_declaration "this" @name @entry) @definition.method
(local_function_statement name: (identifier) @name body: (_)? @body) @definition.function
(property_declaration name: (identifier) @name) @definition.variable
(event_declaration name: (identifier) @name) @definition.variable
(event_field_declaration (variable_declaration (variable_declarator name: (identifier) @name))) @definition.variable
(enum_member_declaration name: (identifier) @name) @definition.constant
((field_declaration (variable_declaration (variable_declarator name: (identifier) @name))) @definition.constant
  (#match? @definition.constant "^[^=]*\\b(const|static\\s+readonly|readonly\\s+static)\\s"))

(method_declaration name: (identifier) @entry
  (#match? @entry "^(Main|Dispose(Async)?|Configure(Services)?|Invoke(Async)?|Get(Async)?Enumerator|GetAwaiter|Deconstruct|On(Get|Post|Put|Delete)\\w*|Awake|Start|(Fixed|Late)Update|On(Enable|Disable|Destroy))$"))
; `[Audited]` and `text.Shorten()` use these classes without naming them.
(class_declaration name: (identifier) @entry (#match? @entry "(Attribute|Extensions|Controller)$"))
(class_declaration name: (identifier) @entry
  body: (declaration_list (method_declaration parameters: (parameter_list . (parameter) @_first)))
  (#match? @_first "^(\\[[^\\]]*\\]\\s*)*this\\s"))
(method_declaration (modifier "override") name: (identifier) @override)
(method_declaration (explicit_interface_specifier) name: (identifier) @override)
(property_declaration [(modifier "override") (explicit_interface_specifier)] name: (identifier) @override)
(method_declaration (attribute_list (attribute name: (identifier) @_name)) name: (identifier) @test
  (#match? @_name "^(Fact|Theory|Test|TestCase|(Data)?TestMethod)$"))

; Text
[(comment) (documentation_comment)] @comment
[(string_literal) (verbatim_string_literal) (raw_string_literal) (interpolated_string_expression) (character_literal)] @string
[(preproc_arg) (interpolation_format_clause)] @string
(interpolation) @code
(argument name: (identifier) @ignore)
(attribute_argument name: (identifier) @ignore)
(anonymous_object_creation_expression (identifier) @ignore . "=")
(labeled_statement . (identifier) @ignore)

; Calls
(invocation_expression function: [
  (identifier) @call
  (generic_name (identifier) @call)
  (_ name: [(identifier) @call (generic_name (identifier) @call)])])
(object_creation_expression type: [
  (identifier) @call
  (generic_name (identifier) @call)
  (_ name: [(identifier) @call (generic_name (identifier) @call)])])
(attribute name: [(identifier) @call (_ name: (identifier) @call)] (#set! suffix "Attribute"))
(attribute_list) @decorator
((attribute_list) @modifier (#match? @modifier "^.(Obsolete|MethodImpl|SuppressMessage|Pure|Flags|Debugger\\w+)\\b"))

; Imports and fields
(using_directive name: (identifier) @alias (qualified_name qualifier: (_) @module name: (identifier) @import))
(using_directive !name [(identifier) (qualified_name)] @import.all)
(field_declaration (variable_declaration (variable_declarator name: (identifier) @field)))
(record_declaration (parameter_list (parameter name: (identifier) @field)))

; Supertypes
(base_list [(identifier) @supertype (generic_name) @supertype (qualified_name) @supertype (primary_constructor_base_type type: (_) @supertype)])
