(message (message_name) @name) @definition.struct
(enum (enum_name) @name) @definition.enum
(service (service_name) @name) @definition.interface
(rpc (rpc_name) @name @entry) @definition.method
(enum_field . (identifier) @name) @definition.constant

(comment) @comment
[(string) (syntax) (package)] @string
(field (type) @type . (identifier) @field)
(map_field (identifier) @field)
(oneof (identifier) @ignore)
(oneof_field (type) @type . (identifier) @field)
(block_lit (identifier) @ignore)

(import path: (string) @import.all)
