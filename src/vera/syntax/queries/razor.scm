; Directives and tags, which the parser does not see
((compilation_unit) @_page (#set! scan "(?m)^@(?P<local>model) +(?P<type>.+)") (#set! local "Model"))
((compilation_unit) @_page (#set! scan "(?s)@\\*.*?(?:\\*@|\\Z)|(?<!\\w)<(?:\\w+\\.)*(?P<call>[A-Z]\\w*)[\\s/>]"))
