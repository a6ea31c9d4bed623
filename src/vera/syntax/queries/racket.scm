((list . (symbol) @_form . (symbol) . (symbol) @supertype) (#eq? @_form "struct"))
((list . (symbol) @_form . (symbol) @supertype) (#any-of? @_form "class" "class*"))
((list . (symbol) @_form . (list . (symbol) @override)) (#any-of? @_form "define/override" "define/augment"))
((program (list . (symbol) @_form . (symbol) @name) @definition.module) (#any-of? @_form "module" "module+" "module*"))
((list . (symbol) @_form [(symbol) (string)] @import.all) (#eq? @_form "require"))

(sexp_comment) @comment
[(here_string) (regex) (extension)] @string
