(subroutine_declaration_statement name: (bareword) @name body: (_) @body) @definition.function
(method_declaration_statement name: (bareword) @name body: (_) @body) @definition.method
((subroutine_declaration_statement name: (bareword) @override)
  (#match? @override "^(new|import|unimport|DESTROY|AUTOLOAD|BUILD|BUILDARGS|DEMOLISH|TIE[A-Z]+|FETCH|STORE)$"))
(package_statement name: (package) @name (block)) @definition.module
((package_statement name: (package) @name) @definition.module (#set! until "(?=^package\\s|^__END__)|\\Z"))
(class_statement name: (package) @name (block)) @definition.class
((class_statement name: (package) @name) @definition.class (#set! until "(?=^(class|package)\\s|^__END__)|\\Z"))
((use_statement module: (package) @_pragma (list_expression . (autoquoted_bareword) @name)) @definition.constant
  (#eq? @_pragma "constant"))
((use_statement module: (package) @_pragma
  (anonymous_hash_expression (list_expression (autoquoted_bareword) @name @definition.constant)))
  (#eq? @_pragma "constant"))
(assignment_expression left: (variable_declaration "our" variable: (_ (varname) @name))) @definition.variable

[(comment) (pod)] @comment
[(string_literal) (interpolated_string_literal) (command_string) (heredoc_content) (heredoc_token) (regexp_content)
  (replacement) (transliteration_content) (data_section) (quoted_word_list)] @string
(string_content [(scalar) (array) (hash_element_expression) (array_element_expression) (array_deref_expression)] @code)
(heredoc_content [(scalar) (array) (hash_element_expression) (array_element_expression) (array_deref_expression)] @code)
(autoquoted_bareword) @ignore

(method_call_expression method: (method) @call)
((function_call_expression function: (function) @_text) (#set! scan "(?P<call>\\w+)(?![\\w:])"))
((ambiguous_function_call_expression function: (function) @_text) (#set! scan "(?P<call>\\w+)(?![\\w:])"))

((use_statement module: (package) @module (quoted_word_list content: (_) @_text))
  (#match? @module "^[A-Z]")
  (#set! scan "(?<![\\w:-])(?P<code>(?P<import>\\w+))"))
((use_statement module: (package) @import.module) (#match? @import.module "^[A-Z]"))
((use_statement module: (package) @_pragma . (_) @_text)
  (#any-of? @_pragma "parent" "base" "Mojo::Base")
  (#set! scan "(?<![\\w:-])(?P<code>(?P<supertype>[A-Z][\\w:]*))"))

;; only if @ISA|\b(?:extends|with)\s+(?:[\x22\x27]|qw)
((ambiguous_function_call_expression function: (function) @_keyword arguments: (_) @_text)
  (#any-of? @_keyword "extends" "with")
  (#set! scan "(?<![\\w:-])(?P<code>(?P<supertype>[A-Z][\\w:]*))"))
((assignment_expression left: (_) @_parents right: (_) @_text)
  (#match? @_parents "^(our )?@ISA$")
  (#set! scan "(?<![\\w:-])(?P<code>(?P<supertype>[A-Z][\\w:]*))"))
