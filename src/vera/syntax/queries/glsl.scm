; What GLSL adds to c.scm: interface blocks, such as `uniform Camera { ... }`.
(declaration (identifier) @name . (field_declaration_list)) @definition.struct
(layout_specification) @ignore
