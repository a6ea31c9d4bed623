; A definition starts at its type signature, and its line is that of its first equation.
((signature name: (variable) @_declared) @definition.function . (_ name: (variable) @name match: (_)) @end
  (#eq? @_declared @name)
  (#set! clauses "joined"))
((function name: (variable) @name) @definition.function (#set! clauses "joined"))
((function (infix operator: [(operator) @name (infix_id (variable) @name)])) @definition.function (#set! clauses "joined"))
((function name: (prefix_id (operator) @name)) @definition.function (#set! clauses "joined"))
; Most bindings without parameters are point-free functions or actions.
(declarations (bind name: [(variable) @name (prefix_id (operator) @name)]) @definition.function)
(instance_declarations (bind name: [(variable) @name (prefix_id (operator) @name)]) @definition.function)
((class_declarations (signature
  [name: (variable) @name name: (prefix_id (operator) @name) names: (binding_list (variable) @name)]) @definition.method)
  (#set! clauses "joined"))
(field name: (field_name (variable) @name)) @definition.variable
(foreign_import (signature name: (variable) @name)) @definition.function
(pattern_synonym (signature synonym: (constructor) @name)) @definition.function

(data_type name: (name) @name constructors: (data_constructors . (data_constructor) . (data_constructor))) @definition.enum
(data_type name: (name) @name) @definition.struct
(newtype name: (name) @name) @definition.struct
(type_synomym name: (name) @name) @definition.type_alias
(type_family name: (name) @name) @definition.type_alias
(data_family name: (name) @name) @definition.type_alias
(class name: (name) @name) @definition.trait
(header module: (module) @name) @definition.module

((instance name: (_) @supertype patterns: (_) @_text) @scope
  (#set! scan "(?P<name>[A-Z][\\w.']*|(?![^A-Z]*[A-Z]).+)(?s:.*)"))
(instance_declarations (_ name: (variable) @override))
((class context: (_) @_text) (#set! scan "(?:[(,]\\s*|(?<=class ))(?P<supertype>[A-Z][\\w.']*)"))
((deriving classes: (_) @_text) (#set! scan "(?P<supertype>[A-Z][\\w.']*)[^,]*"))
((bind name: (variable) @entry) (#eq? @entry "main"))

[(comment) (haddock)] @comment
[(string) (char) (pragma) (quasiquote_body)] @string
(signature [name: (variable) @ignore names: (binding_list) @ignore])
(function name: (variable) @ignore)
(data_constructor constructor: (_ name: (constructor) @ignore))
(newtype_constructor name: (constructor) @ignore)
(gadt_constructor name: (constructor) @ignore)

(apply function: [(variable) @call (constructor) @call (_ id: (_) @call)])
(infix operator: (infix_id [(variable) @call (_ id: (_) @call)]))
((infix left_operand: [(variable) @call (_ id: (variable) @call)] operator: (operator) @_applies)
  (#any-of? @_applies "$" "$!" "<$>" "=<<"))
(exp [(variable) @call (_ id: (variable) @call)])

(import module: (module) @import.module alias: (module) @alias)
((import module: (module) @import.all !alias !names) @_import (#not-match? @_import "\\bqualified\\b"))
((import module: (module) @import.module !alias) @_import (#match? @_import "\\bqualified\\b"))
(import module: (module) @import.all "hiding")
((import module: (module) @module names: (import_list (import_name . [(variable) (name)] @import))) @_import
  (#not-match? @_import "\\bhiding\\b"))
