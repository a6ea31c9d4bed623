; Definitions
(_ target: (identifier) @_keyword (arguments . (alias) @_text) (#eq? @_keyword "defmodule")
  (#set! scan "(?:(?P<owner>.+)\\.)?(?P<name>\\w+)")) @definition.module
(_ target: (identifier) @_keyword (arguments . (alias) @_text) (#eq? @_keyword "defprotocol")
  (#set! scan "(?:(?P<owner>.+)\\.)?(?P<name>\\w+)")) @definition.interface
(_ target: (identifier) @_keyword (arguments (keywords (pair value: (alias) @name))) (#eq? @_keyword "defimpl")) @scope
(_ target: (identifier) @_keyword (do_block (_ (arguments . [(_ target: (identifier) @override) (_ left: (_ target: (identifier) @override))])))
  (#eq? @_keyword "defimpl"))
(_ target: (identifier) @_keyword
  (arguments . [
    (identifier) @name
    (_ target: (identifier) @name)
    (_ left: [(identifier) @name (_ target: (identifier) @name)] operator: "when")])
  (#match? @_keyword "^def(p|macrop?|guardp?|delegate|np?)?$") (#not-eq? @name "unquote") (#set! clauses "joined")) @definition.function
(unary_operator operator: "@" operand: (_ target: (identifier) @_attribute
    (arguments (_ left: [(identifier) @name (_ target: (identifier) @name)] operator: "::")))
  (#any-of? @_attribute "type" "typep" "opaque")) @definition.type_alias
(unary_operator operator: "@" operand: (_ target: (identifier) @_attribute (arguments (_ left: [
    (identifier) @name @entry
    (_ target: (identifier) @name @entry)
    (_ left: (_ target: (identifier) @name @entry))])))
  (#any-of? @_attribute "callback" "macrocallback")) @definition.function
(unary_operator operator: "@" operand: (_ target: (identifier) @name)
  (#not-match? @name "^((module|type|short)?doc|spec|typep?|opaque|(macro)?callback|optional_callbacks|impl|behaviour|derive|enforce_keys|(module|describe)?tag|compile|dialyzer|deprecated|external_resource|(before|after)_compile|after_verify|on_load|on_definition|vsn|file|primary_key|foreign_key_type|timestamps_opts|schema_prefix|fallback_to_any)$")) @definition.constant
(_ target: (identifier) @_keyword (arguments . (string) @name @test) (do_block) (#any-of? @_keyword "test" "property")) @definition.function

(_ target: (identifier) @_keyword (arguments . [(_ target: (identifier) @entry) (_ left: (_ target: (identifier) @entry))])
  (#any-of? @_keyword "def" "defmacro")
  (#match? @entry "^(__\\w+__|main|start|start_link|child_spec|init|call|terminate|code_change|handle_\\w+|mount|render|run|perform)$"))
(do_block (_ operand: (_ target: (identifier) @_attribute)) .
  (_ (arguments . [(identifier) @override (_ target: (identifier) @override) (_ left: (_ target: (identifier) @override))]))
  (#eq? @_attribute "impl"))

; Text. An atom stays a reference, since `plug :load` and `apply(Store, :purge, [])` name functions.
(comment) @comment
(unary_operator operator: "@" operand: (_ target: (identifier) @_attribute) (#any-of? @_attribute "doc" "moduledoc" "typedoc")) @comment
(unary_operator operator: "@" operand: (_ target: (identifier) @_attribute) (#any-of? @_attribute "spec" "impl" "tag" "deprecated")) @modifier
[(string) (charlist) (sigil) (char)] @string
(interpolation) @code
[(keyword) (quoted_keyword)] @ignore
; Later clauses and a `@spec` repeat the name without using it.
(_ target: (identifier) @_keyword
  (arguments . [(identifier) @ignore (_ target: (identifier) @ignore) (_ left: (_ target: (identifier) @ignore) operator: "when")])
  (#match? @_keyword "^def(p|macrop?)?$"))
(_ target: (identifier) @_attribute
  (arguments . (_ left: [(identifier) @ignore (_ target: (identifier) @ignore) (_ left: (_ target: (identifier) @ignore))]))
  (#eq? @_attribute "spec"))

; Calls
(_ target: (identifier) @call
  (#not-match? @call "^(def(p|module|protocol|impl|struct|exception|macrop?|guardp?|delegate)?|alias|import|require|use|if|unless|case|cond|with|for|try|receive|quote|unquote|(module|type)?doc|spec|typep?|impl|behaviour|callback)$"))
(_ target: (_ right: (identifier) @call))
(binary_operator operator: "|>" right: (identifier) @call)
((struct) @_text (#set! scan "(?P<call>[A-Z]\\w*)\\Z"))

; Imports and fields
(_ target: (identifier) @_keyword (arguments . (alias)) @_text (#eq? @_keyword "alias")
  (#set! scan "(?P<module>[\\w.]+)\\.(?P<import>\\w+)(?:,\\s*as:\\s*(?P<alias>\\w+))?"))
(_ target: (identifier) @_keyword (arguments . (_ left: (alias) @module right: (tuple (alias) @import))) (#eq? @_keyword "alias"))
(_ target: (identifier) @_keyword (arguments . (alias) @import.all) (#any-of? @_keyword "import" "use"))

; Behaviours and protocols
(_ target: (identifier) @_keyword (arguments . (alias) @supertype (keywords (pair value: (_) @name))) (#eq? @_keyword "defimpl"))
(_ target: (identifier) @_keyword (arguments . (alias) @supertype @name .) (#eq? @_keyword "defimpl"))
(_ target: (identifier) @_keyword (arguments . [(alias) (atom)] @supertype) (#any-of? @_keyword "behaviour" "use")) @site

;; only if defstruct|schema
(_ target: (identifier) @_keyword (arguments [(list (keywords (_ key: (_) @_text))) (keywords (_ key: (_) @_text))])
  (#eq? @_keyword "defstruct") (#set! scan "(?P<field>\\w+):"))
(_ target: (identifier) @_keyword (arguments (list (atom) @field)) (#eq? @_keyword "defstruct"))
(_ target: (identifier) @_keyword (arguments . (atom) @field . (alias)? @type)
  (#match? @_keyword "^(field|belongs_to|has_(one|many)|many_to_many|embeds_(one|many))$"))
