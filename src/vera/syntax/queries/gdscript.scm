; Definitions. A script with a `class_name` is that class as a whole.
(source (class_name_statement name: (_) @name)) @definition.class
(class_definition name: (_) @name body: (_) @body) @definition.class
(function_definition name: (_) @name body: (_) @body) @definition.function
(constructor_definition "_init" @name @entry body: (_) @body) @definition.function
(signal_statement name: (_) @name) @definition.variable
(enum_definition name: (_) @name) @definition.enum
(const_statement name: (_) @name) @definition.constant
(source [(variable_statement name: (_) @name) (export_variable_statement name: (_) @name) (onready_variable_statement name: (_) @name)] @definition.variable)
(class_body (variable_statement name: (_) @name) @definition.variable)

; What the engine calls
((function_definition name: (_) @entry)
  (#match? @entry "^_(init|static_init|ready|(enter|exit)_tree|(physics_)?process|(unhandled_|unhandled_key_|shortcut_|gui_)?input|input_event|draw|notification|[gs]et|get_property_list|validate_property|property_(can|get)_revert|to_string|integrate_forces|get_configuration_warnings?|get_drag_data|(can_)?drop_data|get_minimum_size|has_point|pressed|toggled|run|initialize|finalize)$"))
; A scene connects signals to these.
((function_definition name: (_) @entry) (#match? @entry "^_on_"))
((function_definition name: (_) @test) (#match? @test "^test_"))
((annotation (identifier) @_name) @modifier (#not-eq? @_name "rpc"))
(annotation) @decorator

(comment) @comment
[(string) (string_name) (node_path) (get_node)] @string
(annotation (identifier) @ignore)
(enumerator left: (_) @ignore)
(signal_statement parameters: (_ [(identifier) @ignore (typed_parameter . (identifier) @ignore)]))

(call . (identifier) @call)
(attribute_call . (identifier) @call)
(base_call (identifier) @call)
((attribute (identifier) @call . (attribute_call . (identifier) @_method)) (#any-of? @_method "new" "emit"))
; A method or a signal that is named in a string
((_ (identifier) @_method arguments: (arguments [(string) (string_name)] @_text))
  (#match? @_method "^(call|callv|call_deferred|call_group|rpc_id|has_method|emit_signal|connect|disconnect|Callable|funcref)$")
  (#set! scan "[\"'](?P<code>(?P<call>\\w+))[\"']"))
((call (identifier) @_method arguments: (arguments . (string) @_text))
  (#eq? @_method "rpc")
  (#set! scan "[\"'](?P<code>(?P<call>\\w+))[\"']"))

((const_statement name: (_) @alias value: (call (identifier) @_load arguments: (_ (string) @_text)))
  (#any-of? @_load "preload" "load")
  (#set! scan "[\"'](?:res://)?(?P<import_module>[^\"']+\\.gd)[\"']"))
((extends_statement (string) @_text) (#set! scan "[\"'](?:res://)?(?P<import_all>[^\"']+)"))

(extends_statement (type) @supertype)
