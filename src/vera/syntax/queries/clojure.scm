; Definitions
(list_lit . (sym_lit) @_form . (sym_lit name: (sym_name) @name @entry) (#eq? @_form "ns")) @definition.module
(list_lit . (sym_lit name: (sym_name) @_form) . (sym_lit name: (sym_name) @name)
  (#match? @_form "^(defn-?|defmacro|defmulti|definline)$")) @definition.function
(list_lit . (sym_lit name: (sym_name) @_form) . (sym_lit name: (sym_name) @name @override) (#eq? @_form "defmethod")) @definition.method
(list_lit . (sym_lit name: (sym_name) @_form) . (sym_lit name: (sym_name) @name @test) (#eq? @_form "deftest")) @definition.function
(list_lit . (sym_lit name: (sym_name) @_form) . (sym_lit name: (sym_name) @name)
  (#any-of? @_form "defprotocol" "definterface")) @definition.interface
(list_lit . (sym_lit name: (sym_name) @_form) . (sym_lit name: (sym_name) @name)
  (#any-of? @_form "defrecord" "deftype" "defstruct")) @definition.struct
(list_lit . (sym_lit name: (sym_name) @_form) . (sym_lit name: (sym_name) @name)
  (#any-of? @_form "def" "defonce" "defroutes" "defstate")) @definition.variable
(list_lit . (sym_lit) @_form (list_lit . (sym_lit name: (sym_name) @name) . (vec_lit)) @definition.method
  (#any-of? @_form "defprotocol" "definterface"))
(list_lit . (sym_lit) @_form (list_lit . (sym_lit name: (sym_name) @name @override) . (vec_lit)) @definition.method
  (#any-of? @_form "defrecord" "deftype" "extend-type" "extend-protocol" "reify"))
((sym_name) @entry (#eq? @entry "-main"))

; Text
[(comment) (dis_expr)] @comment
[(str_lit) (regex_lit) (char_lit)] @string
(kwd_lit) @ignore
(dis_expr (list_lit . (sym_lit name: (sym_name) @ignore)))

; Calls
(list_lit . (sym_lit name: (sym_name) @call)
  (#not-match? @call "^(def(n-?|macro|multi|method|test|protocol|record|type|once)?|ns|fn|let|if|do|when|cond|case|loop|recur|try|catch|finally)$"))
(anon_fn_lit . (sym_lit name: (sym_name) @call))

; Imports, variables and supertypes
(vec_lit . (sym_lit) @import.module (kwd_lit) @_option . (sym_lit) @alias (#eq? @_option ":as") (#match? @import.module "\\."))
(vec_lit . (sym_lit) @module (kwd_lit) @_option . (vec_lit (sym_lit) @import) (#eq? @_option ":refer"))
(list_lit . (sym_lit) @_form . (sym_lit) . (vec_lit) (sym_lit) @supertype (#any-of? @_form "defrecord" "deftype"))
(list_lit . (sym_lit) @_form . (sym_lit) @name (sym_lit) @supertype (#eq? @_form "extend-type"))
(list_lit . (sym_lit) @_form . (sym_lit) @supertype (sym_lit) @name (#eq? @_form "extend-protocol"))
