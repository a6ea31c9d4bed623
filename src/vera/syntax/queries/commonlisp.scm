(defun (defun_header function_name: [(sym_lit) (list_lit)] @name)) @definition.function
(defun (defun_header function_name: (package_lit symbol: (_) @name))) @definition.function
; The grammar knows `defun` only in lower case.
((list_lit . (sym_lit) @_form . (sym_lit) @name) @definition.function
  (#match? @_form "(?i)^(defun|defmacro|defgeneric|defmethod|define-(compiler|modify)-macro)$"))
((list_lit . (sym_lit) @_form . (sym_lit) @name) @definition.class (#match? @_form "(?i)^(defclass|define-condition)$"))
((list_lit . (sym_lit) @_form . [(sym_lit) @name (list_lit . (sym_lit) @name)]) @definition.struct (#match? @_form "(?i)^defstruct$"))
((list_lit . (sym_lit) @_form . (sym_lit) @name) @definition.type_alias (#match? @_form "(?i)^deftype$"))
((list_lit . (sym_lit) @_form . (sym_lit) @name) @definition.constant (#match? @_form "(?i)^(defconstant|define-constant)$"))
((list_lit . (sym_lit) @_form . (sym_lit) @name) @definition.variable (#match? @_form "(?i)^(defvar|defparameter)$"))
((source (list_lit . (_) @_form . (_) @_text) @definition.module)
  (#match? @_form "(?i)(^|:)(defpackage|define-package|defsystem)$")
  (#set! scan "(?P<name>[^\\s#:\"]+)"))

[(comment) (block_comment) (dis_expr)] @comment
[(str_lit) (char_lit) (path_lit)] @string
(kwd_lit) @ignore

((list_lit . [(sym_lit) @call (package_lit symbol: (_) @call)])
  (#not-match? @call "(?i)^(def(un|macro|generic|method|class|struct|type|constant|var|parameter|package)|define-.*|in-package|let\\*?|flet|labels|if|when|unless|cond|case|progn|setf|setq|and|or|declare|t)$"))
; Parameters and bindings look like calls.
(defun_header lambda_list: (list_lit [(sym_lit) @ignore (list_lit . (sym_lit) @ignore)]))
((list_lit . (sym_lit) @_form . (list_lit (list_lit . (sym_lit) @ignore))) (#match? @_form "(?i)^(let\\*?|do\\*?)$"))
((list_lit . (sym_lit) @_form . (list_lit . (sym_lit) @ignore))
  (#match? @_form "(?i)^(dolist|dotimes|multiple-value-bind|destructuring-bind|with-open-file|with-slots)$"))
((list_lit . (sym_lit) @_form . (sym_lit) . (list_lit . (sym_lit) @ignore)) (#match? @_form "^DEF(UN|MACRO|GENERIC)$"))

;; only if (?i)defclass|define-condition
; A list of superclasses looks like a call. `@ignore` with `@code` leaves a plain reference.
((list_lit . (sym_lit) @_form . (sym_lit) . (list_lit [(sym_lit) @supertype (package_lit symbol: (_) @supertype)]))
  (#match? @_form "(?i)^(defclass|define-condition)$"))
((list_lit . (sym_lit) @_form . (sym_lit) . (list_lit . [(sym_lit) @ignore @code (package_lit symbol: (_) @ignore @code)]))
  (#match? @_form "(?i)^(defclass|define-condition)$"))
((list_lit . (sym_lit) @_form . (sym_lit) . (list_lit) . (list_lit (list_lit . (sym_lit) @ignore)))
  (#match? @_form "(?i)^(defclass|define-condition)$"))
