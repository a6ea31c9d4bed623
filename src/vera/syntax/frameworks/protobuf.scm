;; only if google\.api\.http
; Each binding of a method is a route.
((rpc (rpc_name) @handler) @_text
  (#set! scan "\\b(?P<route>(?P<method>get|post|put|patch|delete))\\s*[:=]\\s*(?P<path>\"/[^\"]*\")"))
