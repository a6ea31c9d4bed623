; Definitions
(class_definition name: (identifier) @name body: (_) @body) @definition.class
(function_definition name: (identifier) @name body: (_) @body) @definition.function
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @definition.type_alias
(module (assignment left: (identifier) @name type: (type) @_type (#match? @_type "TypeAlias$")) @definition.type_alias)
(module (assignment left: (identifier) @name right: (lambda)) @definition.function)
((assignment left: (identifier) @name) @definition.constant (#match? @name "^_*[A-Z][A-Z0-9_]*$"))
(module (assignment left: [(identifier) @name (pattern_list (identifier) @name)]) @definition.variable)
(module [
  (if_statement consequence: (_ (assignment left: (identifier) @name) @definition.variable))
  (try_statement body: (_ (assignment left: (identifier) @name) @definition.variable))])

((function_definition name: (identifier) @entry)
  (#match? @entry "^(__\\w+__|main|lambda_handler|pytest_\\w+|visit_\\w+|do_[A-Z]+|(setUp|tearDown)\\w*|(setup|teardown)_(method|class|module|function))$"))
((function_definition name: (identifier) @test) (#match? @test "^test(_|[A-Z]|$)"))
((class_definition name: (identifier) @entry) (#match? @entry "^(Meta|Config|Media|Migration|Command|Test[A-Z_]\\w*)$"))
(module (assignment left: (identifier) @entry (#match? @entry "^(__\\w+__|urlpatterns|app_name|application|pytestmark|pytest_plugins)$")))
(decorator) @decorator
((decorator) @modifier
  (#match? @modifier "^@(\\w+\\.)?(staticmethod|classmethod|property|cached_property|dataclass|cache|lru_cache|(async)?contextmanager|final|overload|setter|deleter)\\b"))

; Text
(comment) @comment
(module . (string) @comment)
(class_definition body: (_ . (string) @comment))
(function_definition body: (_ . (string) @comment))
(string) @string
(interpolation) @code
(type_conversion) @string
(format_specifier) @string
(format_expression) @code
(keyword_argument name: (identifier) @ignore)
(keyword_pattern . (identifier) @ignore)

; A quoted annotation is a type, unless it is a literal's value or metadata.
(typed_parameter type: (_ (string (string_content) @code)))
(typed_default_parameter type: (_ (string (string_content) @code)))
(function_definition return_type: (_ (string (string_content) @code)))
(assignment type: (_ (string (string_content) @code)))
(generic_type (identifier) @_generic (type_parameter (_ (string (string_content) @code)))
  (#not-match? @_generic "^(Literal|Annotated)$"))

; Calls. The grammar sometimes binds a star tighter than the call, as in `[*f()]`.
(call function: [
  (identifier) @call
  (_ attribute: (identifier) @call)
  (list_splat [(identifier) @call (_ attribute: (identifier) @call)])])
; `type(x).name = value` parses as an alias.
(type_alias_statement "type" @call left: (_ (attribute)))
(decorator [(identifier) @call (_ attribute: (identifier) @call)])

; Imports
(import_statement name: [(dotted_name) @import.module (aliased_import name: (_) @import.module alias: (_) @alias)])
(import_from_statement module_name: (_) @module
  name: [(dotted_name) @import (aliased_import name: (_) @import alias: (_) @alias)])
(import_from_statement module_name: (_) @import.all (wildcard_import))

; Fields
(assignment left: [
    (_ object: (identifier) @_self attribute: (identifier) @field.assigned)
    (pattern_list (_ object: (identifier) @_self attribute: (identifier) @field.assigned))]
  (#any-of? @_self "self" "cls"))
(class_definition body: (_ (assignment left: (identifier) @field)))

(class_definition superclasses: (argument_list [(identifier) @supertype (attribute) @supertype (subscript value: (_) @supertype)]))

;; only if ForeignKey|OneToOneField|ManyToManyField|[rR]elationship\(
; Django's relations, and what each adds to the other model
(class_definition name: (_) @type body: (_ (assignment right: (call function: (_) @_relation
    arguments: (_ . [(identifier) @owner (attribute) @owner (string) @owner (_ name: (_) @_to value: (_) @owner)]
      (_ name: (_) @_key value: (string (string_content) @field))))))
  (#match? @_relation "(ForeignKey|ManyToManyField)$") (#eq? @_to "to") (#eq? @_key "related_name") (#match? @field "^\\w+$")
  (#set! type "{name}[]"))
(class_definition name: (_) @type body: (_ (assignment right: (call function: (_) @_relation
    arguments: (_ . [(identifier) (attribute) (string)] @owner (_ name: (_) @_key value: (string (string_content) @field))))))
  (#match? @_relation "(OneToOneField|relationship)$") (#any-of? @_key "related_name" "backref") (#match? @field "^\\w+$"))
(class_definition name: (_) @type @name body: (_ (assignment right: (call function: (_) @field
    arguments: (_ . [(identifier) (attribute) (string)] @owner) @_arguments)))
  (#match? @field "^(models\\.)?(ForeignKey|ManyToManyField)$") (#not-match? @_arguments "related_name")
  (#set! name "{lower}_set") (#set! type "{name}[]"))
(class_definition name: (_) @type @name body: (_ (assignment right: (call function: (_) @field
    arguments: (_ . [(identifier) (attribute) (string)] @owner) @_arguments)))
  (#match? @field "OneToOneField$") (#not-match? @_arguments "related_name") (#set! name "{lower}"))
(assignment left: (identifier) @field !type right: (call function: (_) @_relation
    arguments: (_ . [(identifier) @type (attribute) @type (string) @type (_ name: (_) @_to value: (_) @type)]))
  (#match? @_relation "(ForeignKey|OneToOneField)$") (#eq? @_to "to"))
(assignment left: (identifier) @field !type right: (call function: (_) @_relation
    arguments: (_ . [(identifier) @type (attribute) @type (string) @type (_ name: (_) @_to value: (_) @type)]))
  (#match? @_relation "(ManyToManyField|relationship)$") (#eq? @_to "to") (#set! type "{name}[]"))
(call function: (_) @_relation arguments: (_ . (string (string_content) @code))
  (#match? @_relation "(ForeignKey|OneToOneField|ManyToManyField|relationship)$") (#match? @code "^(\\w+\\.)?[A-Z]\\w*$"))

;; only if namedtuple\(
(assignment left: (identifier) @owner right: (call function: (_) @_factory arguments: (_ . (_) . (_) @_text))
  (#match? @_factory "\\bnamedtuple$") (#set! scan "(?<=[\"', ])(?P<field>[^\\W\\d]\\w*)(?=[\\w, ]*[\"'])"))

;; only if register\.(?:filter|\w*tag)\(|template_(?:filter|global|test)\(|\.(?:filters|globals)\[
; The name that templates know a filter or a tag by
(decorated_definition (decorator (call function: (_) @_register
    arguments: (_ [(string) @alias (_ name: (_) @_key value: (string) @alias)])))
  definition: (_ name: (_) @import)
  (#match? @_register "^register\\.(filter|\\w*tag)$|template_(filter|global|test)$") (#eq? @_key "name") (#match? @alias "^.\\w+.$")
  (#set! alias "<{name}>"))
(call function: (_) @_register arguments: (_ . (string) @alias . (identifier) @import)
  (#match? @_register "^register\\.(filter|tag)$") (#set! alias "<{name}>"))
(assignment left: (_ value: (_) @_table subscript: (string) @alias) right: (identifier) @import
  (#match? @_table "\\.(filters|globals)$") (#set! alias "<{name}>"))

;; only if usefixtures
(call function: (_ attribute: (_) @_mark) arguments: (_ (string (string_content) @code)) (#eq? @_mark "usefixtures"))
