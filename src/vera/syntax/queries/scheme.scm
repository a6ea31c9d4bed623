((list . (symbol) @_form . [(list . (symbol) @name) (list . (list . (symbol) @name))]) @definition.function
  (#match? @_form "^define(\\*|-public|\\*-public|-inline|-inlinable|-macro|-method|-syntax|-syntax-rule|-syntax-parse-rule|-simple-macro|-for-syntax|/[\\w-]+)?$"))
((list . (symbol) @_form . (symbol) @name) @definition.function
  (#any-of? @_form "define-syntax" "define-syntax-parser" "define-generic" "define-match-expander"))
((list . (symbol) @_form . (symbol) @name . (list . (symbol) @_value)) @definition.function
  (#match? @_form "^define(-public|/[\\w-]+)?$")
  (#match? @_value "^(lambda\\*?|λ|case-lambda|match-lambda\\*?)$"))
((list . (symbol) @_form . (symbol) @name . (list . (symbol) @_value)) @definition.class
  (#eq? @_form "define")
  (#any-of? @_value "class" "class*" "mixin" "interface"))
((list . (symbol) @_form . [(symbol) @name (list . (symbol) @name)]) @definition.struct
  (#any-of? @_form "define-record-type" "define-record-type*" "define-record" "define-struct" "define-structure" "struct"))
((list . (symbol) @_form . (symbol) @name) @definition.class (#eq? @_form "define-class"))
((list . (symbol) @_form . (symbol) @name) @definition.type_alias (#eq? @_form "define-type"))
((list . (symbol) @_form . (symbol) @name) @definition.variable (#match? @_form "^define(-public|-constant|/contract)?$"))
((program (list . (symbol) @_form . (list) @_text) @definition.module)
  (#any-of? @_form "define-library" "library" "define-module")
  (#set! scan "\\((?P<name>[^()]+)\\)"))

[(comment) (block_comment)] @comment
[(string) (character)] @string
(keyword) @ignore

((list . (symbol) @call)
  (#not-match? @call "^(define.*|let(rec)?\\*?(-values)?|lambda|λ|if|cond|case|else|when|unless|and|or|begin|set!|quote|syntax-rules|struct|class|module[+*]?|require|provide|import|export|_)$"))
; Parameters and bindings look like calls.
((list . (symbol) @_form . (list (symbol) @ignore)) (#any-of? @_form "lambda" "λ"))
((list . (symbol) @_form . (symbol)? . (list (list . (symbol) @ignore)))
  (#match? @_form "^(let(rec)?\\*?|do|for\\*?(/\\w+)?)$"))
((list . (symbol) @_form . (_) (list . (symbol) @ignore)) (#any-of? @_form "define-record-type" "struct" "define-struct"))
