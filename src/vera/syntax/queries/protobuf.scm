(message (message_name) @name) @definition.struct
(enum (enum_name) @name) @definition.enum
(service (service_name) @name) @definition.interface
(rpc (rpc_name) @name @entry) @definition.method
(enum_field . (identifier) @name) @definition.constant

(comment) @comment
[(string) (syntax) (package)] @string
(field (identifier) @ignore)
(map_field (identifier) @ignore)
(oneof (identifier) @ignore)
(oneof_field (identifier) @ignore)
(block_lit (identifier) @ignore)

(import path: (string) @import.all)
