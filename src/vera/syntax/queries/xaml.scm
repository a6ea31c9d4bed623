; An event's handler is a member of the class behind the markup, and a binding's path one of whatever it shows.
((Attribute (Name) @_event (AttValue) @_text)
  (#match? @_event "(Click|[a-z]ed|(Chang|Clos|Open|Sort|Edit|Start|Load)ing|Down|Up|Enter|Leave|Move|Focus|Drop|Over|Wheel|Input|Execute|Tick|Handler)$")
  (#not-match? @_event "^Is[A-Z]") (#set! scan "(?<==).(?!True|False)(?P<code>\\w+).$"))
((AttValue) @_text (#set! scan "\\{(?:x:Bind|Binding) +(?:Path=)?(?P<code>[\\w.]++)(?!=)"))
