; What HLSL adds to cpp.scm and c.scm: buffers, semantics and shader entry points.
((declaration type: (type_identifier) @_keyword . declarator: (identifier) @name) @definition.struct . (compound_statement) @end
  (#any-of? @_keyword "cbuffer" "tbuffer"))
(cbuffer_specifier name: (_) @name) @definition.struct
(function_declarator declarator: (identifier) @entry (semantics))
(hlsl_attribute) @decorator
[(semantics) (bitfield_clause)] @ignore
