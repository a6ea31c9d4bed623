; Definitions. `TOrder = class;` only announces one.
(unit (moduleName) @name) @definition.module
[(program (moduleName) @name @entry) (library (moduleName) @name @entry)] @definition.block
(declType name: [(identifier) @name (genericTpl entity: (_) @name)] type: (declClass (kRecord))) @definition.struct
((declType name: [(identifier) @name (genericTpl entity: (_) @name)] type: [(declClass) (declHelper)] @_type) @definition.class
  (#match? @_type "[\\s(]"))
((declType name: [(identifier) @name (genericTpl entity: (_) @name)] type: (declIntf) @_type) @definition.interface
  (#match? @_type "[\\s(]"))
(declType name: (identifier) @name type: (type (declEnum))) @definition.enum
(declType name: [(identifier) @name (genericTpl entity: (_) @name)] type: (type)) @definition.type_alias
(defProc
  header: (_ name: [
    (identifier) @name
    (genericTpl entity: (_) @name)
    (genericDot lhs: (_) @owner rhs: [(identifier) @name (genericTpl entity: (_) @name)])])) @definition.function
(declIntf (declProc name: (identifier) @name) @definition.method)
(declProc name: (identifier) @name [(procAttribute (kAbstract)) (procExternal)]) @definition.function
(declConst name: (_) @name) @definition.constant
(declVar name: (identifier) @name) @definition.variable
(declProp name: (_) @name) @definition.variable
(declField name: (identifier) @field)

(defProc header: (_ [(kConstructor) (kDestructor)] name: (genericDot rhs: (_) @entry)))
; A form connects events to these.
((defProc header: (_ name: (genericDot rhs: (_) @entry) args: (_ . (declArg name: (_) @_first)))) (#match? @_first "(?i)^a?sender$"))
(defProc header: (_ (kProcedure) name: (genericDot rhs: (_) @override)) body: (_ (statement (inherited))))

(comment) @comment
(literalString) @string
(declEnumValue name: (_) @ignore)
(declType name: (identifier) @ignore)
; A routine's heading, where its body is elsewhere
(declProc name: [(identifier) @ignore (genericTpl entity: (_) @ignore) (genericDot lhs: (_) @ignore)])
; Directives are blanked, so they have no nodes.
([(root) (ERROR)] @_text
  (#set! scan "'[^'\\n]*'|//.*|(?P<comment>\\{\\$[^{}]*+\\})|\\{[^}]*+"))

; A routine without arguments is called without parentheses.
(exprCall entity: [(identifier) @call (exprDot rhs: (identifier) @call) (exprTpl entity: (identifier) @call) (inherited (identifier) @call)])
(statement . [(identifier) @call (exprDot rhs: (identifier) @call) (inherited (identifier) @call)] .)
((exprDot lhs: (identifier) @call rhs: (identifier) @_create) (#match? @_create "(?i)^create$"))

(declUses (moduleName) @import.all)

(declClass parent: (typeref) @supertype)
(declIntf parent: (typeref) @supertype)

;; only if (?i)\boverride;
; `override` stands only in the class, and the definition is the next body of that name.
((root) @_text
  (#set! scan "(?im)^[ \\t]++(?:class )?(?:procedure|function) (?P<_name>\\w++)(?:\\([^()]*+\\))?[^;\\n]*+; *+override;(?=(?:.*+\\n){1,10000}?(?:class )?(?:procedure|function) [\\w<>,]++\\.(?P<override>(?P=_name))\\b)"))
