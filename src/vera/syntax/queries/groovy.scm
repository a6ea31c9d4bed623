; This grammar gives runs of words and blocks, not declarations, so a definition is known by the word before it.
(command (unit) @_keyword . [(unit . (identifier) @name .) (block . (unit . (identifier) @name .))]
  (#any-of? @_keyword "class" "record")) @definition.class
(command (unit) @_keyword . [(unit . (identifier) @name .) (block . (unit . (identifier) @name .))]
  (#eq? @_keyword "interface")) @definition.interface
(command (unit) @_keyword . [(unit . (identifier) @name .) (block . (unit . (identifier) @name .))]
  (#eq? @_keyword "trait")) @definition.trait
(command (unit) @_keyword . [(unit . (identifier) @name .) (block . (unit . (identifier) @name .))]
  (#eq? @_keyword "enum")) @definition.enum
(command . (unit) @_keyword . (block . (unit . [(identifier) @name (func . (identifier) @name)]))
  (#eq? @_keyword "task")) @definition.block
(command [(unit) (list) (operators)] @_type . (block . (unit . (func . (identifier) @name)))
  (#match? @_type "^(def|void|boolean|byte|char|short|int|long|float|double|public|protected|private|static|([a-z]+\\.)*[A-Z][\\w.]*|\\[\\]|>+)$")
  (#not-match? @name "^(if|for|while|switch|catch|synchronized)$")) @definition.function
(command (unit) @_type . (unit . (func . (identifier) @name) .)
  (#match? @_type "^(def|void|boolean|byte|char|short|int|long|float|double|[A-Z]\\w*[a-z]\\w*)$")) @definition.function
(command . (block . (unit . (func . (identifier) @name @entry))) (#match? @name "^[A-Z][a-z]")) @definition.function
(command . (unit) @_keyword . (block . (string) @name @test) (#any-of? @_keyword "def" "void")) @definition.function
(command (unit) @_keyword (unit . (identifier) @name .) . (operators) @_operator
  (#eq? @_keyword "final") (#eq? @_operator "=")) @definition.constant

(func . (identifier) @entry (#any-of? @entry "main" "call" "setup" "cleanup" "methodMissing" "propertyMissing"))

[(line_comment) (block_comment)] @comment
(string) @string
(string [(unit) (identifier)] @code)
(arg_block (unit) @ignore . (arg_spliter) @_separator (#eq? @_separator ":"))
(decorate (identifier) @call) @decorator

(func . (identifier) @call (#not-match? @call "^(if|for|while|switch|catch|synchronized|super|this)$"))
(command . (unit (identifier) @call .) . [(string) (number)] (#not-match? @call "^(return|assert|case|def|void|throw)$"))

(command . (unit) @_keyword (#eq? @_keyword "import")
  (#set! scan "(?P<module>[\\w.]+)\\.(?P<import>\\w+)\\b(?![.])(?: +as +(?P<alias>\\w+))?")) @_text

(command (unit) @_keyword . [(unit) @supertype (block . (unit) @supertype)] (#any-of? @_keyword "extends" "implements"))
(command (unit) @_keyword (arg_spliter) . [(unit) @supertype (block . (unit) @supertype)]
  (#eq? @_keyword "implements"))
