; Definitions. A macro counts as a function.
(function_item name: (identifier) @name body: (block) @body) @definition.function
(function_signature_item name: (identifier) @name) @definition.function
(macro_definition name: (identifier) @name) @definition.function
(struct_item name: (type_identifier) @name) @definition.struct
(union_item name: (type_identifier) @name) @definition.struct
(enum_item name: (type_identifier) @name) @definition.enum
(trait_item name: (type_identifier) @name) @definition.trait
(type_item name: (type_identifier) @name) @definition.type_alias
(associated_type name: (type_identifier) @name) @definition.type_alias
(const_item name: (identifier) @name) @definition.constant
(static_item name: (identifier) @name) @definition.variable
(mod_item name: (identifier) @name body: (declaration_list)) @definition.module
(impl_item type: [
  (type_identifier) @name (generic_type) @name (scoped_type_identifier) @name (primitive_type) @name
  (reference_type type: (_) @name) (pointer_type type: (_) @name) (dynamic_type trait: (_) @name)]) @scope

; The body of a macro that wraps whole items (`cfg_net! { pub fn ... }`) is parsed again, as a block.
((macro_invocation macro: (_) @_macro (token_tree . "{") @inject)
  (#not-match? @_macro "quote")
  (#match? @inject "(?m)(?:^|[{)]|pub|async)[ \t]*(?:fn|struct|enum|trait|type|mod|use|impl|static|const)[ <]")
  (#set! language "rust"))

; What needs no caller
((function_item name: (identifier) @entry) (#eq? @entry "main"))
(impl_item trait: (_) body: (declaration_list [
  (function_item name: (identifier) @override)
  (type_item name: (type_identifier) @override)
  (const_item name: (identifier) @override)]))
((attribute_item) @_attribute . (attribute_item)? . (attribute_item)? . [(function_item name: (identifier) @test) (mod_item name: (identifier) @test)]
  (#match? @_attribute "^#\\[(?:cfg\\(test\\)|[\\w:]*(?:test|test_case|bench)\\b)"))
((attribute_item) @modifier
  (#match? @modifier "^#\\[(?:allow|cfg|cfg_attr|cold|deny|deprecated|derive|doc|expect|inline|must_use|non_exhaustive|repr|serde|track_caller|warn)\\b"))
((attribute_item) @decorator
  (#not-match? @decorator "^#\\[(?:allow|cfg|cfg_attr|cold|deny|deprecated|derive|doc|expect|inline|must_use|non_exhaustive|repr|serde|track_caller|warn)\\b"))

; Words that are no references
[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal) (char_literal)] @string
(field_initializer field: (field_identifier) @ignore)
(enum_variant name: (identifier) @ignore)

; Calls. A macro's arguments are bare tokens, where a call is a word directly before a parenthesis.
(call_expression function: [
  (identifier) @call (_ name: (identifier) @call) (_ field: (field_identifier) @call)])
(generic_function function: [
  (identifier) @call (_ name: (identifier) @call) (_ field: (field_identifier) @call)])
(macro_invocation macro: [(identifier) @call (_ name: (identifier) @call)])
(struct_expression name: [(type_identifier) @call (scoped_type_identifier name: (type_identifier) @call)])
((token_tree _ @call . (token_tree . "("))
  (#match? @call "^(?!(?:all|any|cfg|derive|fn|for|if|in|let|match|mut|not|pub|return|while)$)[^\\W\\d]\\w*$"))

; Imports
(use_declaration argument: [
  (scoped_identifier path: (_) @module name: (identifier) @import)
  (use_as_clause path: (scoped_identifier path: (_) @module name: (identifier) @import) alias: (identifier) @alias)
  (use_as_clause path: (identifier) @import.module alias: (identifier) @alias)])
(scoped_use_list path: (_) @module list: (use_list [
  (identifier) @import
  (use_as_clause path: (identifier) @import alias: (identifier) @alias)]) (#set! within "scoped_use_list"))
(use_list [
  (scoped_identifier path: (_) @module name: (identifier) @import)
  (use_as_clause path: (scoped_identifier path: (_) @module name: (identifier) @import) alias: (identifier) @alias)] (#set! within "scoped_use_list"))
(scoped_use_list path: (_) @import.module list: (use_list (use_as_clause path: (self) alias: (_) @alias)))
(scoped_use_list path: (scoped_identifier path: (_) @module name: (identifier) @import) list: (use_list (self)))
(extern_crate_declaration name: (_) @import.module alias: (_) @alias)
(use_wildcard (_) @import.all (#set! within "scoped_use_list"))

; Variables
(field_declaration name: (field_identifier) @field)

; Trait implementations and supertraits
((impl_item trait: (_) @supertype type: [
  (reference_type type: (_) @name)
  (type_identifier) @name (generic_type) @name (scoped_type_identifier) @name (primitive_type) @name
  (tuple_type) @name (array_type element: (_) @name) (pointer_type) @name (dynamic_type) @name (unit_type) @name]) @_impl
  (#not-match? @_impl "^impl(?:<[^{]*>)? !"))
(trait_item name: (type_identifier) @name
  bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @supertype))

;; only if \{[A-Z][A-Z0-9_]+[:}]
; A format string names a constant between braces.
((macro_invocation macro: (_) @_macro (token_tree [(string_literal) (raw_string_literal)] @_text))
  (#match? @_macro "(^|::)(format(_args)?|e?print(ln)?|write(ln)?|panic|unreachable|(debug_)?assert\\w*|trace|debug|info|warn|error|bail|anyhow|ensure)$")
  (#set! scan "\\{\\{|\\{(?P<code>[A-Z][A-Z0-9_]+)[:}]"))

;; only if #\[(?:serde|validate|arg|clap|schemars|builder|cfg_attr)\(
; An attribute names a function or a module in a string.
((attribute arguments: (_) @_text)
  (#set! scan "\\b(?:default|default_value_t|getter|function|custom|skip_serializing_if|(?:\\w+_)?with|(?:try_)?from|into|remote)\\s*=\\s*\"(?P<code>[\\w:]+)\""))
