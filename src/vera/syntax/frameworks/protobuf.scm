;; only if google\.api\.http
; Each binding of a method is a route.
((rpc (rpc_name) @handler) @_text
  (#set! scan "//.*|/\\*(?s:.*?)\\*/|\\b(?P<route>(?P<method>get|post|put|patch|delete|kind: *\"\\w+\"))(?:[\\s,]*path)?\\s*[:=]\\s*(?P<path>[\"']/[^\"']*[\"'])"))
