; Bash's grammar often loses its way in Zsh and runs functions together, so the margin decides where one ends.
([(program) (ERROR)] @_text
  (#set! scan "(?m)<<-? *[\"']?(?P<_closer>[A-Z]\\w*)(?s:.*?)(?:^\\t*(?P=_closer)$|\\Z)|^(?P<definition_function>(?:function +|(?=[\\w:.+-]+ *\\(\\)))(?P<name>[\\w:.+-]+)(?: *\\(\\))?\\s*\\{$)")
  (#set! until "(?:(?s:.{0,20000}?)^\\})?"))
