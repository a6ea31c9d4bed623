;; only if (?:Raw|sql)<
; The grammar can't parse a tagged template with type arguments.
((program) @_text (#set! scan "(?m)^(?![ \t]*(?://|\\*))[^`\n]*?(?P<site>\\bsql|\\$(?:query|execute)Raw)<[^`]{1,400}>(?P<sql>`[^`]*`)"))

;; only if : (?:FastifyInstance|Express|Hono|express\.|Router|Application)
(required_parameter pattern: (identifier) @route.router type: (_ (_) @_router)
  (#match? @_router "^(FastifyInstance|Express|Hono|(express\\.)?(Router|Application))\\b"))
