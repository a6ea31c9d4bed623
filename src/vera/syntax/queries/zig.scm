; Wildcards stand for this grammar's many wrapper nodes, which are slow to compile.

; Types and imports are constants, told apart by their value.
((_ "const" . (IDENTIFIER) @name . (_ (_ . (_ . (ContainerDeclType) @_kind) .))) @definition.enum (#match? @_kind "^enum"))
(_ "const" . (IDENTIFIER) @name . (_ (_ . (ErrorSetDecl) .))) @definition.enum
(_ "const" . (IDENTIFIER) @name . (_ (_ . (ContainerDecl) .))) @definition.struct
((Decl (_ "const" . (IDENTIFIER) @name)) @definition.constant
  (#not-match? @definition.constant "^const \\w+ = (?:@import\\(|std\\.)"))
(Decl (_ "var" . (IDENTIFIER) @name)) @definition.variable
(_ (FnProto function: (IDENTIFIER) @name) (Block) @body) @definition.function
(TestDecl (STRINGLITERALSINGLE) @name @test) @definition.function

((FnProto function: (IDENTIFIER) @entry) (#any-of? @entry "main" "build" "panic"))
(_ "export" . (_ function: (IDENTIFIER) @entry))

[(line_comment) (doc_comment) (container_doc_comment)] @comment
[(STRINGLITERALSINGLE) (LINESTRING) (CHAR_LITERAL)] @string
(FieldInit field_member: (IDENTIFIER) @ignore)

(SuffixExpr variable_type_function: (IDENTIFIER) @call . (FnCallArguments))
(FieldOrFnCall function_call: (IDENTIFIER) @call)

((_ "const" . (IDENTIFIER) @alias . (_ (_ . (BUILTINIDENTIFIER) @_builtin . (_ (_) @import.module) .))) (#eq? @_builtin "@import"))
((_ "const" . (IDENTIFIER) @alias . (_ (_ . (BUILTINIDENTIFIER) @_builtin . (_ (_) @module) . (_ field_access: (IDENTIFIER) @import) .)))
  (#eq? @_builtin "@import"))

(ContainerField field_member: (IDENTIFIER) @field . [(PrefixTypeOp) (ErrorUnionExpr)])
