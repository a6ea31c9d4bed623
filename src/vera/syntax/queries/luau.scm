(type_definition name: [(identifier) @name (generic_type . (identifier) @name)]) @definition.type_alias

(interpolation) @code
(object_type (identifier) @ignore . ":")
