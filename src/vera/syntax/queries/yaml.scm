(document (block_node (block_mapping (block_mapping_pair key: (flow_node) @name) @definition.block)))
(document (flow_node (flow_mapping (flow_pair key: (flow_node) @name) @definition.block)))
; An item of a top-level list goes by its name, as a play or a hook does.
(document (block_node (block_sequence (block_sequence_item
  (block_node (block_mapping . (block_mapping_pair key: (flow_node) @_key value: (flow_node) @name)))) @definition.block))
  (#any-of? @_key "name" "id"))

(comment) @comment
[(stream) (ERROR)] @string
