; Definitions
(module_attribute name: (atom) @name @entry) @definition.module
(fun_decl clause: (function_clause name: (atom) @name body: (_) @body) (#set! clauses "joined")) @definition.function
(callback fun: (atom) @name @entry) @definition.function
(record_decl name: (atom) @name) @definition.struct
(type_alias name: (type_name name: (atom) @name)) @definition.type_alias
(opaque name: (type_name name: (atom) @name)) @definition.type_alias
(pp_define lhs: (macro_lhs name: (_) @name args: (_))) @definition.function
(pp_define lhs: (macro_lhs name: (_) @name)) @definition.constant

(function_clause name: (atom) @entry (#match? @entry "^(main|start|start_link|stop|init|terminate|code_change|handle_\\w+)$"))
(function_clause name: (atom) @test (#match? @test "_test_?$"))

; Text. Later clauses, a `-spec` and an `-export` repeat a name without using it.
(comment) @comment
[(string) (char)] @string
(function_clause name: (atom) @ignore)
(spec fun: (atom) @ignore)
(spec) @modifier
(export_attribute) @ignore
(record_field name: (atom) @ignore)

; Calls
(call expr: [(atom) @call (remote fun: (atom) @call)])
(macro_call_expr name: (_) @call args: (_))
(record_expr name: (record_name name: (atom) @call))

(import_attribute module: (atom) @module funs: (fa fun: (atom) @import))
(pp_include file: (string) @import.all)
(pp_include_lib file: (string) @import.all)
(source_file (module_attribute name: (atom) @name) (behaviour_attribute name: (atom) @supertype) @site)
