(field_definition property: (_) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition.method
(field_definition property: (_) @field value: (new_expression constructor: [(identifier) (member_expression)] @type))
(field_definition property: (_) @ignore)
(formal_parameters (identifier) @local)
(class_heritage [(identifier) @supertype (member_expression) @supertype
  (call_expression arguments: (arguments [(identifier) (member_expression)] @supertype))])
