; Definitions
(class name: [(constant) @name (_ scope: (_)? @owner name: (constant) @name)]) @definition.class
(module name: [(constant) @name (_ scope: (_)? @owner name: (constant) @name)]) @definition.module
(singleton_method name: (_) @name body: (_)? @body) @definition.method
(module body: (_ (method name: (_) @name body: (_)? @body) @definition.method))
(method name: (_) @name body: (_)? @body) @definition.function
(alias name: (_) @name) @definition.method
(assignment left: (constant) @name right: (_ receiver: (constant) @_factory)
  (#any-of? @_factory "Struct" "Class" "Data")) @definition.class
(assignment left: (constant) @name) @definition.constant
((call !receiver arguments: (_ . (simple_symbol) @name)) @definition.method
  (#match? @definition.method "^(define_method|alias_method|scope[ (]+:\\w+,\\s*(->|lambda|proc))"))
(_ method: (identifier) @_macro arguments: (_ (simple_symbol) @name)
  (#match? @_macro "^attr_(reader|writer|accessor)$")) @definition.variable

(method name: [(operator) (setter)] @entry)
(method name: (identifier) @entry
  (#match? @entry "^(initialize(_copy|_dup|_clone)?|method_missing|respond_to_missing\\?|to_(s|str|a|h|proc|param)|inspect|hash|eql\\?|each|call|perform|change|up|down|setup|teardown|index|show|new|create|edit|update|destroy)$"))
(singleton_method name: (identifier) @entry (#any-of? @entry "included" "extended" "inherited" "prepended"))
(class name: (_) @entry (#match? @entry "Controller$"))
(method name: (identifier) @test (#match? @test "^test_"))

; Text. A symbol stays a reference, since `before_action :load` and `map(&:name)` name methods.
(comment) @comment
[(string) (heredoc_beginning) (heredoc_body) (string_array) (regex) (subshell) (character) (uninterpreted)] @string
(interpolation) @code
(pair key: (hash_key_symbol) @ignore value: (_))

; Calls
(call method: [(identifier) (constant)] @call)
(call receiver: [(constant) @call (_ name: (constant) @call)] method: (identifier) @_new (#eq? @_new "new"))
(body_statement (identifier) @call)

; Imports and variables
(_ method: (identifier) @_loader arguments: (_ . (string) @import.all .)
  (#any-of? @_loader "require" "require_relative"))
(method_parameters [(identifier) @local (_ name: (identifier) @local)])
(block_parameters [(identifier) @local (_ name: (identifier) @local)])
(lambda_parameters (identifier) @local)
(left_assignment_list (identifier) @local)
(exception_variable (identifier) @local)
(assignment left: (identifier) @local)
(assignment left: [(identifier) @local (instance_variable) @field]
  right: (_ receiver: [(constant) (scope_resolution)] @type method: (identifier) @_new) (#eq? @_new "new"))
(assignment left: [(identifier) (constant)] @local
  right: [(string) @value (heredoc_beginning) @value (_ receiver: [(string) (heredoc_beginning)] @value)])

; Supertypes and mixins
(superclass [(constant) @supertype (scope_resolution) @supertype (_ object: (_) @supertype)])
(body_statement (_ !receiver method: (identifier) @_mixin arguments: (_ [(constant) (scope_resolution)] @supertype)) @site
  (#any-of? @_mixin "include" "prepend" "extend"))
(assignment left: (constant) @name
  right: (_ receiver: (constant) @_class arguments: (_ . [(constant) (scope_resolution)] @supertype)) (#eq? @_class "Class"))
