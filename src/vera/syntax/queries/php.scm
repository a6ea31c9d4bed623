; Definitions
(class_declaration name: (name) @name body: (_) @body) @definition.class
(interface_declaration name: (name) @name body: (_) @body) @definition.interface
(trait_declaration name: (name) @name body: (_) @body) @definition.trait
(enum_declaration name: (name) @name body: (_) @body) @definition.enum
(function_definition name: (name) @name body: (_) @body) @definition.function
(method_declaration name: (name) @name body: (_)? @body) @definition.method
(const_declaration (const_element . (name) @name)) @definition.constant
(enum_case name: (name) @name) @definition.constant
(function_call_expression function: (name) @_define arguments: (arguments . (argument (_ . (string_content) @name .)))
  (#eq? @_define "define")) @definition.constant

(method_declaration name: (name) @entry
  (#match? @entry "^(__|(handle|boot|register|up|down|rules|authorize|jsonSerialize|getIterator|offset(Get|Set|Exists|Unset))$|[gs]et\\w+Attribute$|scope[A-Z])"))
(method_declaration name: (name) @test (#match? @test "^(test|setUp|tearDown)"))
(method_declaration attributes: (_) @_attributes name: (name) @override (#match? @_attributes "\\bOverride\\b"))

; Text
(comment) @comment
[(string) (encapsed_string) (heredoc) (nowdoc) (shell_command_expression) (text)] @string
(encapsed_string [(member_call_expression) (member_access_expression) (scoped_call_expression)] @code)
(heredoc_body [(member_call_expression) (member_access_expression) (scoped_call_expression)] @code)
(namespace_definition name: (_) @ignore @package)
(argument name: (name) @ignore)
; The method in a callable such as `[Mailer::class, 'deliver']`
(array_creation_expression . (array_element_initializer . [(class_constant_access_expression) (variable_name)] @_target .)
  . (array_element_initializer . (_ . (string_content) @code .) .) .
  (#match? @_target "::class$|^\\$this$"))

; Calls
(function_call_expression function: [(name) @call (qualified_name (name) @call)])
(member_call_expression name: (name) @call)
(nullsafe_member_call_expression name: (name) @call)
(scoped_call_expression name: (name) @call)
(object_creation_expression [(name) @call (qualified_name (name) @call)])
(attribute [(name) @call (qualified_name (name) @call)])
(attribute_list) @decorator

; Imports and fields
(namespace_use_clause (qualified_name (namespace_name) @module (name) @import) alias: (name)? @alias)
(namespace_use_declaration (namespace_name) @module (namespace_use_group (namespace_use_clause . (name) @import alias: (name)? @alias)))
(namespace_use_declaration (namespace_use_clause . (name) @import.module alias: (name) @alias))
(use_as_clause . [(name) @import (_ (name) @import .)] (name) @alias @ignore .)
(property_promotion_parameter name: (variable_name (name) @field))
(property_element name: (variable_name (name) @field))

; Supertypes and traits
(class_declaration [(base_clause (_) @supertype) (class_interface_clause (_) @supertype)])
(interface_declaration (base_clause (_) @supertype))
(enum_declaration (class_interface_clause (_) @supertype))
(anonymous_class [(base_clause (_) @supertype @name) (class_interface_clause (_) @supertype @name)])
(use_declaration [(name) (qualified_name)] @supertype) @site

;; only if insteadof
(use_instead_of_clause (_ (name) @import @alias .))

;; only if @var\s
((comment) @_text . (property_declaration !type (property_element name: (variable_name (name) @field)))
  (#set! scan "@var\\s+(?P<type>[^\\s*]+)"))

;; only if Schema::
; Laravel's columns
((scoped_call_expression scope: (_) @_schema arguments: (arguments . (argument) @owner . (argument) @_text))
  (#match? @_schema "Schema$") (#set! owner "{Model}")
  (#set! scan "\\$\\w+->(?!drop|rename|index|unique|primary|foreign\\(|\\w*[mM]orphs|fullText)\\w+\\(\\s*[\"'](?P<field>\\w+)[\"'](?![^;]*->change\\()"))
