; C, and what C++, Objective-C and the shader languages share with it.
; An inner `(_ declarator: ...)` stands for a pointer, an array or an initializer, and costs nothing to compile.

; Definitions. A macro with parameters counts as a function.
((function_definition
  declarator: [
    (_ declarator: (identifier) @name parameters: (_))
    (_ declarator: (_ declarator: (identifier) @name parameters: (_)))
    (_ declarator: (_ declarator: (_ declarator: (identifier) @name parameters: (_))))
    (_ declarator: (parenthesized_declarator [(identifier) @name (_ declarator: (_ declarator: (identifier) @name parameters: (_)))]))]
  body: (_) @body) @definition.function
  (#not-match? @definition.function "^(?:TEST|[A-Z]+_[A-Z0-9_]+)\\(\\s*\\w+(?:,[^()]*)?\\)\\s*\\{"))
; A macro with a body, such as `TEST_IMPL(opens) { ... }`, declares a function named by its first argument.
(translation_unit (_ type: (type_identifier) declarator: (parenthesized_declarator (identifier) @name @entry) body: (_) @body) @definition.function)
(translation_unit
  (expression_statement (_ arguments: (_ . [(identifier) (string_literal)] @name @entry))) @definition.function . (compound_statement) @end)
(preproc_function_def name: (identifier) @name) @definition.function
(preproc_def name: (identifier) @name value: (preproc_arg)) @definition.constant
(type_definition type: (enum_specifier !name) declarator: (type_identifier) @name) @definition.enum
(type_definition type: (_ !name body: (field_declaration_list)) declarator: (type_identifier) @name) @definition.struct
(type_definition declarator: [
  (type_identifier) @name
  (primitive_type) @name
  (_ declarator: [
    (type_identifier) @name
    (_ declarator: (type_identifier) @name)
    (parenthesized_declarator [(type_identifier) @name (_ declarator: (type_identifier) @name)])
    (_ declarator: (parenthesized_declarator (_ declarator: (type_identifier) @name)))])]) @definition.type_alias
(struct_specifier name: (type_identifier) @name body: (_)) @definition.struct
; `struct API_EXPORT Name { ... }` is parsed as a function.
(function_definition type: (struct_specifier) declarator: (identifier) @name) @definition.struct
(union_specifier name: (type_identifier) @name body: (_)) @definition.struct
(enum_specifier name: (type_identifier) @name body: (_)) @definition.enum
(enumerator name: (identifier) @name) @definition.constant
((translation_unit (_ !body declarator: [
  (identifier) @name
  (_ !parameters declarator: [(identifier) @name (_ !parameters declarator: [(identifier) @name (_ !parameters declarator: (identifier) @name)])])])
  @definition.variable)
  (#not-match? @definition.variable "^extern"))

; Words that are no references
(comment) @comment
[(string_literal) (char_literal) (system_lib_string)] @string
((preproc_def value: (preproc_arg) @string) (#match? @string "^\""))
(function_declarator declarator: (identifier) @ignore)
(field_designator) @ignore

; The grammar leaves a macro's body as text.
((preproc_function_def value: (preproc_arg) @_text)
  (#set! scan "(?P<string>\"(?:[^\"\\\\\n]|\\\\.)*\")|(?P<comment>//.*|/\\*.*?\\*/)|\\b(?!(?:if|for|while|switch|return|sizeof)\\b)(?P<call>[A-Za-z_]\\w*)\\("))

((function_declarator declarator: (identifier) @entry)
  (#match? @entry "^(?:w?main|w?WinMain|DllMain|LLVMFuzzerTestOneInput)$"))

(call_expression function: [(identifier) @call (_ field: (field_identifier) @call)])
(preproc_include path: (_) @import.all)

; Variables
(pointer_declarator declarator: (field_identifier) @ignore)
(declaration declarator: (identifier) @ignore)
(field_declaration declarator: [
  (field_identifier) @field
  (_ !parameters declarator: [(field_identifier) @field (_ !parameters declarator: (field_identifier) @field)])
  (_ declarator: (parenthesized_declarator (_ declarator: (field_identifier) @field)))])
