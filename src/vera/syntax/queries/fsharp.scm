; Definitions
(namespace name: (_) @name @entry) @definition.module
(named_module name: (_) @name @entry) @definition.module
(module_defn (identifier) @name) @definition.module
(record_type_defn (type_name type_name: (_) @name)) @definition.struct
(union_type_defn (type_name type_name: (_) @name)) @definition.enum
(enum_type_defn (type_name type_name: (_) @name)) @definition.enum
(interface_type_defn (type_name type_name: (_) @name)) @definition.interface
(anon_type_defn (type_name type_name: (_) @name)) @definition.class
(type_abbrev_defn (type_name type_name: (_) @name)) @definition.type_alias
(delegate_type_defn (type_name type_name: (_) @name)) @definition.type_alias
(exception_definition exception_name: (_) @name) @definition.class
(type_extension (type_name type_name: (_) @name)) @scope
(function_or_value_defn (function_declaration_left [(identifier) (op_identifier) (active_pattern)] @name) @definition.function
  . (_)? . body: (_) @body @end)
(function_or_value_defn (value_declaration_left (identifier_pattern . (_) @name))) @definition.variable
(method_or_prop_defn name: (property_or_ident (identifier) @name .)) @definition.method
(member_signature (identifier) @name) @definition.method

(function_declaration_left (identifier) @entry (#eq? @entry "main"))
(member_defn "override" (_ name: (_ method: (identifier) @override)))
(interface_implementation (_ (_ name: (_ method: (identifier) @override))))
(attributes) @decorator

; Text
[(line_comment) (block_comment)] @comment
[(string) (verbatim_string) (triple_quoted_string) (char)] @string
(format_string_eval) @code

; Calls
(application_expression . [
  (long_identifier_or_op [(identifier) @call (long_identifier (identifier) @call .)])
  (dot_expression field: (_ (identifier) @call .))])
((infix_op) @_pipe . (long_identifier_or_op [(identifier) @call (long_identifier (identifier) @call .)]) (#eq? @_pipe "|>"))

; Imports, variables and supertypes
(import_decl (long_identifier) @import.all)
(class_inherits_decl . (_) @supertype)
(interface_implementation . (_) @supertype)
