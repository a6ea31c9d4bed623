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
; A method that is handed to a macro, or put on one object, is there for whoever gets it.
(call method: (identifier) @_macro arguments: (_ [(method name: (_) @entry) (singleton_method name: (_) @entry)])
  (#not-match? @_macro "^(private|protected|public|module_function|memoize)"))
(singleton_class value: [(identifier) (instance_variable)] body: (_ (method name: (_) @entry)))
(method name: (identifier) @test (#match? @test "^test_"))

; Text. A symbol stays a reference, since `before_action :load` and `map(&:name)` name methods.
(comment) @comment
[(string) (heredoc_beginning) (heredoc_body) (string_array) (regex) (subshell) (character) (uninterpreted)] @string
(interpolation) @code
(pair key: (hash_key_symbol) @ignore value: (_))

; Calls
(call receiver: [(constant) @call (_ name: (constant) @call)] method: (identifier) @_new (#eq? @_new "new"))
(body_statement (identifier) @call)
; `lamp.level = 3` calls only `level=`, and `lamp.level += 1` calls `level` too.
(assignment left: (call method: (identifier) @call @string) (#set! suffix "="))
(left_assignment_list (call method: (identifier) @call @string) (#set! suffix "="))
(operator_assignment left: (call method: (identifier) @call) (#set! suffix "="))
(call method: [(identifier) (constant)] @call)

; Imports and fields
(_ method: (identifier) @_loader arguments: (_ . (string) @import.all .)
  (#any-of? @_loader "require" "require_relative"))
[(assignment left: (instance_variable) @field.assigned) (operator_assignment left: (instance_variable) @field.assigned)]

; Supertypes and mixins
(superclass [(constant) @supertype (scope_resolution) @supertype (_ object: (_) @supertype)])
(body_statement (_ !receiver method: (identifier) @_mixin arguments: (_ [(constant) (scope_resolution)] @supertype)) @site
  (#any-of? @_mixin "include" "prepend" "extend"))
(module name: (_) @name body: (_ (module name: (constant) @supertype) @site) (#eq? @supertype "ClassMethods"))
(assignment left: (constant) @name
  right: (_ receiver: (constant) @_class arguments: (_ . [(constant) (scope_resolution)] @supertype)) (#eq? @_class "Class"))

;; only if \b(?:belongs_to|has_(?:one|many|and_belongs_to_many))
; Active Record's associations. Each names its model, unless `class_name` does.
(call !receiver method: (identifier) @_macro arguments: (_ . (simple_symbol) @field (pair key: (_) @_key value: (_) @type))
  (#any-of? @_macro "belongs_to" "has_one") (#match? @_key "class_name"))
(call !receiver method: (identifier) @_macro arguments: (_ . (simple_symbol) @field (pair key: (_) @_key value: (_) @type))
  (#any-of? @_macro "has_many" "has_and_belongs_to_many") (#match? @_key "class_name") (#set! type "{name}[]"))
(call !receiver method: (identifier) @_macro arguments: (_ . (simple_symbol) @field @type @call) @_arguments
  (#any-of? @_macro "belongs_to" "has_one") (#not-match? @_arguments "class_name|polymorphic|source")
  (#set! type "{Name}") (#set! call "{Name}"))
(call !receiver method: (identifier) @_macro arguments: (_ . (simple_symbol) @field @type @call) @_arguments
  (#any-of? @_macro "has_many" "has_and_belongs_to_many") (#not-match? @_arguments "class_name|source")
  (#set! type "{Model}[]") (#set! call "{Model}"))
(call !receiver method: (identifier) @_macro arguments: (_ . (simple_symbol) @field) (#match? @_macro "^(belongs_to$|has_(one|many|and_))"))
(pair key: (_) @_key value: (string (string_content) @code) (#match? @_key "class_name"))

;; only if \b(?:attribute|class_attribute|[cm]attr_\w+|delegate|def_delegators|store_accessor|enum|field|has_rich_text|alias_attribute)[ (]+[:\w]|(?:Struct\.new|Data\.define)\(
; Macros that make accessors
(call !receiver method: (identifier) @_macro arguments: (_ . [(simple_symbol) @field (pair key: (hash_key_symbol) @field)])
  (#any-of? @_macro "attribute" "enum" "field" "has_rich_text" "alias_attribute"))
(call !receiver method: (identifier) @_macro arguments: (_ (simple_symbol) @field)
  (#match? @_macro "^(class_attribute|[cm]attr_(reader|writer|accessor))$"))
(call !receiver method: (identifier) @_macro arguments: (_ (simple_symbol) @field @code) (#eq? @_macro "delegate"))
(call !receiver method: (identifier) @_macro arguments: (_ . (_) (simple_symbol) @field) (#any-of? @_macro "store_accessor" "def_delegators"))
(call !receiver method: (identifier) @_macro arguments: (_ [
    (array (simple_symbol) @field) (symbol_array (bare_symbol) @field) (hash (pair key: (_) @field))
    (pair key: (_) @_key value: [(array (simple_symbol) @field) (symbol_array (bare_symbol) @field) (hash (pair key: (_) @field))])])
  (#eq? @_macro "enum") (#not-eq? @_key "validate"))
(call receiver: (constant) @_factory arguments: (_ (simple_symbol) @field) (#any-of? @_factory "Struct" "Data"))

;; only if :\w+=[,)\s]
; A symbol may name a setter.
((simple_symbol) @_text (#set! scan ":(?P<string>(?P<call>\\w+))=$") (#set! suffix "="))

;; only if ActiveRecord::(?:Schema|Migration)
; The columns of the schema and of migrations
(call method: (identifier) @_add arguments: (_ . (_) @owner . [(string) (simple_symbol)] @field) (#eq? @_add "add_column") (#set! owner "{Model}"))
(call method: (identifier) @_create arguments: (_ . (_) @owner)
  block: (_ body: (_ (call method: (identifier) @_column arguments: (_ . [(string) (simple_symbol)] @field))))
  (#eq? @_create "create_table") (#not-match? @_column "index|constraint|references|belongs_to|foreign_key") (#set! owner "{Model}"))

;; only if \bsuper\b
(method name: (_) @override body: (_) @_body (#match? @_body "(?m)^[^#\\n]*\\bsuper\\b"))
