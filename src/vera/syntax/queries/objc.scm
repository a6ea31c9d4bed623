; What Objective-C adds to c.scm. A method is named by the first part of its selector.
(class_interface "@interface" . (identifier) @name !category) @definition.class
(class_interface "@interface" . (identifier) @name category: (_)) @scope
(class_implementation "@implementation" . (identifier) @name) @scope
(protocol_declaration "@protocol" . (identifier) @name) @definition.interface
(implementation_definition (_ (method_type) . (identifier) @name (compound_statement) @body) @definition.method)
(protocol_declaration (_ (method_type) . (identifier) @name) @definition.method)
((type_definition type: (macro_type_specifier) @_text) @definition.enum
  (#set! scan "(?:ENUM|OPTIONS)\\(\\w+,\\s*(?P<name>\\w+)"))
((type_definition type: (macro_type_specifier) @_macro declarator: (type_identifier) @name @definition.constant) (#match? @_macro "ENUM|OPTIONS"))
(property_declaration (struct_declaration (_ [(identifier) @name (pointer_declarator declarator: (identifier) @name)]))) @definition.variable

((implementation_definition (_ (method_type) . (identifier) @entry)) (#match? @entry "^(?:init|dealloc$|load$|description$|view(?:Did|Will))"))
((implementation_definition (_ (method_type) . (identifier) @test)) (#match? @test "^test"))

(method_declaration (identifier) @ignore)
(implementation_definition (_ (method_parameter) . (identifier) @ignore))
(property_attributes_declaration) @ignore
(message_expression receiver: (_) . method: (identifier) @call)
(message_expression method: (identifier) method: (identifier) @ignore)

(class_interface superclass: (identifier) @supertype)
(class_interface (parameterized_arguments (_ (type_identifier) @supertype)))
(protocol_reference_list (identifier) @supertype)
