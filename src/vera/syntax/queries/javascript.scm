(field_definition property: (_) @name
  value: (_ body: (_) @body)) @definition.method
(field_definition property: (_) @field value: (_ constructor: [(identifier) (member_expression)] @type))
(field_definition property: (_) @field)
(formal_parameters (identifier) @local)
(class_heritage [(identifier) @supertype (member_expression) @supertype
  (call_expression arguments: (_ [(identifier) (member_expression)] @supertype))])
