(field_definition property: (_) @name
  value: (_ body: (_) @body)) @definition.method
(field_definition property: (_) @field)
(class_heritage [(identifier) @supertype (member_expression) @supertype
  (call_expression arguments: (_ [(identifier) (member_expression)] @supertype))])
