; What JavaScript and TypeScript share.

; Definitions
(function_declaration name: (_) @name body: (_) @body) @definition.function
(generator_function_declaration name: (_) @name body: (_) @body) @definition.function
(class_declaration name: (_) @name body: (_) @body) @definition.class
(method_definition name: (_) @name body: (_) @body) @definition.method
(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @definition.class
(variable_declarator name: (identifier) @name value: [
  (_ body: (_) @body)
  (parenthesized_expression [(arrow_function) (function_expression)])]) @definition.function
(variable_declarator name: (identifier) @name
  value: (_ function: (_) @_wrapper arguments: (_ . [(arrow_function) (function_expression)]))
  (#match? @_wrapper "^(\\w+\\.)?(memo|forwardRef|useCallback|observer|debounce|throttle|once|memoize|cache|asyncHandler)$")) @definition.function
(pair key: [(property_identifier) (string)] @name
  value: (_ body: (_) @body)) @definition.method
(assignment_expression left: (_ property: (_) @name) right: (class !name body: (_) @body)
  (#not-eq? @name "exports")) @definition.class
(assignment_expression
  left: (_
    object: (_ object: (_) @owner property: (_) @_prototype) property: (_) @name)
  right: (_ body: (_) @body)
  (#eq? @_prototype "prototype")) @definition.method
(assignment_expression left: [(identifier) @name (_ property: (_) @name)]
  right: (_ body: (_) @body)
  (#not-eq? @name "exports")) @definition.function
(function_expression name: (_) @name @entry @ignore body: (_) @body) @definition.function
(class name: (_) @name body: (_) @body) @definition.class
(program (lexical_declaration "const" (variable_declarator name: (identifier) @name) @definition.constant))
(program [
  (lexical_declaration "let" (variable_declarator name: (identifier) @name) @definition.variable)
  (variable_declaration (variable_declarator name: (identifier) @name) @definition.variable)])
(export_statement declaration: (lexical_declaration "const" (variable_declarator name: [
  (identifier) @name (object_pattern (shorthand_property_identifier_pattern) @name)]) @definition.constant))
(export_statement declaration: [
  (lexical_declaration "let" (variable_declarator name: (identifier) @name) @definition.variable)
  (variable_declaration (variable_declarator name: (identifier) @name) @definition.variable)])

(decorator) @decorator
((method_definition name: (_) @entry)
  (#match? @entry "^(constructor$|\\[|(toString|toJSON|valueOf|render|then|shouldComponentUpdate)$|component(Did|Will)|getDerived|ng[A-Z]|on(Module|Application)|\\w+edCallback$)"))
; What an object literal holds is called by whoever receives the object.
(object [(method_definition name: (_) @override) (pair key: (_) @override value: [(arrow_function) (function_expression)])])
[(arrow_function) (function_declaration) (function_expression) (method_definition)] @function
(arguments (object [(method_definition name: (_) @callback) (pair key: (_) @callback value: [(arrow_function) (function_expression)])]))
(assignment_expression left: (_ property: (_) @entry) right: [(arrow_function) (function_expression)]
  (#match? @entry "^(on[a-z]+|handler|toString|toJSON)$"))
(export_statement "default" declaration: (_ name: (_) @entry))
(export_statement declaration: [(function_declaration name: (_) @entry) (lexical_declaration (variable_declarator name: (_) @entry))]
  (#match? @entry "^(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|handler|middleware|loader|action|load|metadata|generate(Metadata|StaticParams)|get(ServerSide|Static)(Props|Paths)|activate|deactivate)$"))

; Text
[(comment) (hash_bang_line)] @comment
[(string) (template_string) (regex)] @string
(template_substitution) @code
(pair key: (property_identifier) @ignore)
(statement_identifier) @ignore

; Calls. With type arguments the grammar binds `await` tighter than the call.
(call_expression function: [
  (identifier) @call
  (_ property: (_) @call)
  (await_expression [(identifier) @call (_ property: (_) @call)])])
(new_expression constructor: [(identifier) @call (_ property: (_) @call)])
(decorator [(identifier) @call (_ property: (_) @call)])

; Imports. A default import is taken to have the name that it was exported under.
(import_statement (import_clause [
  (identifier) @import @alias
  (named_imports (import_specifier name: (_) @import alias: (_)? @alias))]) source: (_) @module)
(import_statement (import_clause (namespace_import (identifier) @alias)) source: (_) @import.module)
(import_statement . source: (_) @import.module)
(export_statement (export_clause (export_specifier name: (_) @import alias: (_)? @alias)) source: (_) @module)
(export_statement "*" source: (_) @import.all)
(export_statement (namespace_export (identifier) @alias) source: (_) @import.module)

; An export under another name is an import from no module.
(export_statement "default" @alias value: (_ arguments: (_ . (identifier) @import)) (#match? @import "^[A-Z][a-z]"))
(export_statement "default" @alias [value: (identifier) @import declaration: (_ name: (_) @import)])
(export_statement (export_clause (export_specifier name: (_) @import alias: (_)? @alias)) !source)
(assignment_expression left: (member_expression) @_exports right: [(identifier) @import (_ name: (_) @import)]
  (#eq? @_exports "module.exports") (#set! alias "default"))
(assignment_expression left: (_ object: (_) @_exports property: (_) @alias) right: (identifier) @import
  (#any-of? @_exports "exports" "module.exports") (#not-eq? @alias @import))

; Fields
(assignment_expression left: (_ object: (this) property: (_) @field.assigned))

;; only if require\(|await import\(
(variable_declarator name: (identifier) @alias value: [
  (_ function: (identifier) @_require arguments: (_ . (string) @import.module))
  (await_expression (_ function: (import) arguments: (_ . (string) @import.module)))]
  (#eq? @_require "require"))
(variable_declarator
  name: (object_pattern [(shorthand_property_identifier_pattern) @import (pair_pattern key: (_) @import value: (identifier) @alias)])
  value: [
    (_ function: (identifier) @_require arguments: (_ . (string) @module))
    (await_expression (_ function: (import) arguments: (_ . (string) @module)))]
  (#eq? @_require "require"))
(variable_declarator name: (identifier) @alias
  value: (_
    object: (_ function: (identifier) @_require arguments: (_ . (string) @module))
    property: (_) @import)
  (#eq? @_require "require"))
(call_expression function: (_ object: (_ function: (identifier) @_require arguments: (_ . (string) @import.module))) (#eq? @_require "require"))
; A module that is loaded, and given no name
([(array (call_expression function: (identifier) @_require arguments: (_ . (string) @import.module)))
  (pair value: (call_expression function: (identifier) @_require arguments: (_ . (string) @import.module)))
  (arguments (call_expression function: (identifier) @_require arguments: (_ . (string) @import.module)))
  (expression_statement (call_expression function: (identifier) @_require arguments: (_ . (string) @import.module)))
  (assignment_expression right: (call_expression function: (identifier) @_require arguments: (_ . (string) @import.module)))]
  (#eq? @_require "require"))

;; only if => ?import\(
; A component that is loaded when it is first shown
(variable_declarator name: (identifier) @alias
  value: (_ arguments: (_ . (_ body: (_ function: (import) arguments: (_ . (string) @import.module))))))
(pair value: (_ body: (_ function: (import) arguments: (_ . (string) @_text))) (#set! scan "/(?P<call>[A-Z]\\w*)(?:\\.\\w+)?.$"))

;; only if inherits\(|setPrototypeOf\(|prototype = Object\.create
(call_expression function: (_) @_inherits arguments: (_ . (identifier) @name . [(identifier) (member_expression)] @supertype)
  (#match? @_inherits "^(\\w+\\.)?inherits$"))
(call_expression function: (_) @_function
  arguments: (_ . (_ object: (_) @name property: (_) @_prototype) . (_ object: (_) @supertype property: (_) @_prototype))
  (#eq? @_function "Object.setPrototypeOf") (#eq? @_prototype "prototype"))
(assignment_expression left: (_ object: (_) @name property: (_) @_prototype)
  right: (_ function: (_) @_function arguments: (_ . (_ object: (_) @supertype property: (_) @_prototype)))
  (#eq? @_function "Object.create") (#eq? @_prototype "prototype"))

;; only if exports\s*=\s*\{|Object\.assign\((?:module\.)?exports|export default \{[^(]*\w: \w
; The object that a module hands out
([(assignment_expression left: (_) @_exports right: (object (pair key: (_) @alias value: (identifier) @import)))
  (call_expression arguments: (_ . (_) @_exports (object (pair key: (_) @alias value: (identifier) @import))))
  (export_statement value: (object (pair key: (_) @alias value: (identifier) @import)))]
  (#any-of? @_exports "exports" "module.exports") (#not-eq? @alias @import))

;; only if (?s)\n(?:const|let|var) \w+ = \{.*\nmodule\.exports = [a-z]\w*;?\s*$
(program (_ (variable_declarator name: (_) @_object value: (object (pair key: (_) @alias value: (identifier) @import))))
  (_ (assignment_expression left: (_) @_exports right: (identifier) @_value))
  (#eq? @_exports "module.exports") (#eq? @_object @_value) (#not-eq? @alias @import))

;; only if exports(?:\.\w+)? = (?:require\(|(?:module\.)?exports\.)|exports\[|exports = \{[^;]*require\(
; What it passes on from another module, and the rarer ways to name an export
(assignment_expression left: (_) @_exports right: [
    (_ function: (_) @_require arguments: (_ . (string) @import.all))
    (object [
      (spread_element (_ function: (_) @_require arguments: (_ . (string) @import.all)))
      (pair key: (_) @alias value: [
        (_ function: (_) @_require arguments: (_ . (string) @import.module))
        (_ object: (_ function: (_) @_require arguments: (_ . (string) @module)) property: (_) @import)])])]
  (#any-of? @_exports "exports" "module.exports") (#eq? @_require "require"))
(assignment_expression left: (_ object: (_) @_exports [property: (_) index: (string)] @alias) right: [
    (identifier) @import
    (assignment_expression right: (identifier) @import)
    (_ function: (_) @_require arguments: (_ . (string) @import.module))
    (_ object: (_ function: (_) @_require arguments: (_ . (string) @module)) property: (_) @import)]
  (#any-of? @_exports "exports" "module.exports") (#eq? @_require "require"))

;; only if @(?:Component|Directive|Pipe|customElement)\(|customElements\.define\(|\.(?:component|directive)\(
; Angular's inline templates, and the names that templates know a class by
(decorator (_ arguments: (_ (object (pair key: (_) @_key value: [(template_string) (string)] @inject))))
  (#eq? @_key "template") (#set! language "html") (#set! fragment "true"))
(decorator (_ arguments: (_ (object (pair key: (_) @_key value: (object (pair key: (_) @_binding value: (string (_) @code)))))))
  (#eq? @_key "host") (#match? @_binding "^.[(\\[]"))
(_ (decorator (_ function: (_) @_decorator arguments: (_ . [(string) @_text (object (pair key: (_) @_key value: (string) @_text))])))
  [(class_declaration name: (_) @import) name: (_) @import]
  (#any-of? @_decorator "Component" "Directive" "Pipe" "customElement") (#any-of? @_key "selector" "name")
  (#set! scan "(?:[\"'\\[]|, ?)(?P<alias>[\\w-]+)(?![\\w-]*\\[)") (#set! alias "<{name}>"))
(call_expression function: (_) @_define arguments: (_ . (string) @alias . (identifier) @import)
  (#eq? @_define "customElements.define") (#set! alias "<{name}>"))
(call_expression function: (_ property: (_) @_register) arguments: (_ . (string) @alias . (identifier) @import)
  (#eq? @_register "component") (#set! alias "<{Name}>"))
(call_expression function: (_ property: (_) @_register) arguments: (_ . (string) @alias . (identifier) @import)
  (#eq? @_register "directive") (#set! alias "<v{Name}>"))

;; only if (?:pg|mysql|sqlite)Table\(|Schema(?:<\w+>)?\(|\.define\(
; The columns of Drizzle, Mongoose and Sequelize
(variable_declarator value: (_ [function: (_) constructor: (_)] @_table arguments: (_ . (string)? . (object (pair key: (property_identifier) @field))))
  (#match? @_table "^((pg|mysql|sqlite)Table|(mongoose\\.)?Schema|sequelize\\.define)$"))

;; only if \bprops: ?[{\[]|defineProps\(|\bcomponents: ?\{|\bdata ?\(\) ?\{
; Vue's props, data and components
(method_definition name: (_) @_data body: (_ (return_statement (object (pair key: (property_identifier) @field)))) (#eq? @_data "data"))
(pair key: (_) @_components value: (object (pair key: (_) @alias value: (identifier) @import))
  (#eq? @_components "components") (#set! alias "<{Name}>"))
(export_statement value: [
  (object (pair key: (_) @_props value: [(object (pair key: (_) @field)) (array (string) @field)]))
  (_ arguments: (_ (object (pair key: (_) @_props value: [(object (pair key: (_) @field)) (array (string) @field)]))))]
  (#eq? @_props "props"))
(call_expression function: (identifier) @_define arguments: (_ . [(object (pair key: (_) @field)) (array (string) @field)])
  (#eq? @_define "defineProps"))

;; only if [pP]rocedure\b
; tRPC's procedures
(pair key: (property_identifier) @name @override value: (call_expression function: (_ object: (_) @_base property: (_) @_kind))
  (#any-of? @_kind "query" "mutation" "subscription") (#match? @_base "^[\\w.\\s]*[pP]rocedure\\b")) @definition.method
(variable_declarator name: (identifier) @name value: (call_expression function: (_ object: (_) @_base property: (_) @_kind))
  (#any-of? @_kind "query" "mutation" "subscription") (#match? @_base "^[\\w.\\s]*[pP]rocedure\\b") (#set! first "true")) @definition.function
