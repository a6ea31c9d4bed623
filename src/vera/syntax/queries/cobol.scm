; The tree is only a list of words. Each pattern scans the file, and first passes over what could mislead it.
; In fixed format, columns 1 to 6 are a sequence number, `*` or `/` in column 7 opens a comment, and columns 73 to 80 are a tag.
((program) @_file
  (#set! scan "(?im)^[\\w ]{6}[*/].*|\\*>.*|(?P<definition_module>\\b(?:PROGRAM|FUNCTION)-ID\\.?(?: +\\w{8}(?<=^.{80})$)?\\s++(?:\\d{6} ++)?[\"']?(?P<name>[\\w-]++))")
  (#set! until "(?i)\\bEND (?:PROGRAM|FUNCTION) .*|\\Z"))
; A section or a paragraph reaches to the next one.
((program) @_file
  (#set! scan "(?im)^(?:[ \\d]{6}|\\w{5}\\d)?[ \\t]*+(?:ENVIRONMENT|DATA|ID|IDENTIFICATION) +DIVISION(?s:.*?)(?:^(?:[ \\d]{6}|\\w{5}\\d)?[ \\t]*+PROCEDURE +DIVISION[^.]*+|\\Z)|^(?:(?:[ \\d]{6}|\\w{5}\\d) {1,4}| {0,4})(?P<definition_function>(?P<name>\\w[\\w-]*+) +SECTION)\\b")
  (#set! until "(?i)(?=(?:\\n(?:[\\w ]{6}[*/].*+|[ \\t]*+\\*>.*+|[ \\d]*+$)){0,40}+\\n(?:(?:(?:[ \\d]{6}|\\w{5}\\d) {1,4}| {0,4})\\w[\\w-]*+ +SECTION\\b|(?:[ \\d]{6}|\\w{5}\\d)?[ \\t]*+(?:END PROGRAM|ID(?:ENTIFICATION)? DIVISION)))|\\Z"))
((program) @_file
  (#set! scan "(?im)^(?:[ \\d]{6}|\\w{5}\\d)?[ \\t]*+(?:ENVIRONMENT|DATA|ID|IDENTIFICATION) +DIVISION(?s:.*?)(?:^(?:[ \\d]{6}|\\w{5}\\d)?[ \\t]*+PROCEDURE +DIVISION[^.]*+|\\Z)|\\b(?:TO|FROM|BY|INTO|USING|GIVING|THRU|PERFORM)\\n.*|^(?:(?:[ \\d]{6}|\\w{5}\\d) {1,4}| {0,4})(?P<definition_function>(?P<name>(?!(?:END-(?:IF|PERFORM|EVALUATE|EXEC|READ|WRITE|REWRITE|CALL|SEARCH|STRING|UNSTRING|COMPUTE|ADD|DISPLAY|ACCEPT)|EXIT|GOBACK|CONTINUE|DECLARATIVES)\\.)\\w[\\w-]*+))\\.(?!\\S)")
  (#set! until "(?i)(?=(?:\\n(?:[\\w ]{6}[*/].*+|[ \\t]*+\\*>.*+|[ \\d]*+$)){0,40}+\\n(?:(?:(?:[ \\d]{6}|\\w{5}\\d) {1,4}| {0,4})(?!(?:END-(?:IF|PERFORM|EVALUATE|EXEC|READ|WRITE|REWRITE|CALL|SEARCH|STRING|UNSTRING|COMPUTE|ADD|DISPLAY|ACCEPT)|EXIT|GOBACK|CONTINUE|DECLARATIVES)\\.)\\w[\\w-]*+(?: +SECTION)?\\.(?!\\S)|(?:[ \\d]{6}|\\w{5}\\d)?[ \\t]*+(?:END PROGRAM|ID(?:ENTIFICATION)? DIVISION)))|\\Z"))
; Data items. A name needs no qualifier, so a record does not own its parts.
((program) @_file
  (#set! scan "(?im)^(?:[ \\d]{6}|\\w{5}\\d)?[ \\t]*+PROCEDURE +DIVISION(?s:.*?)(?:PROGRAM-ID|\\Z)|^(?:[ \\d]{6}|\\w{5}\\d)?[ \\t]*+(?P<definition_constant>[78]8[ \\t]++(?!(?:FILLER|PIC|PICTURE|REDEFINES|VALUES?|TO|TIMES|THRU)\\s)(?P<name>\\d*+-?[A-Z][\\w-]*+)(?:\"[^\"\\n]*+\"|'[^'\\n]*+'|[^.]|\\.(?=\\S)){0,2000}+)"))
((program) @_file
  (#set! scan "(?im)^(?:[ \\d]{6}|\\w{5}\\d)?[ \\t]*+PROCEDURE +DIVISION(?s:.*?)(?:PROGRAM-ID|\\Z)|^(?:[ \\d]{6}|\\w{5}\\d)?[ \\t]*+(?P<definition_variable>(?:[0-4]?\\d|66|77|[FS]D)[ \\t]++(?!(?:FILLER|PIC|PICTURE|REDEFINES|VALUES?|TO|TIMES|THRU)\\s)(?P<name>\\d*+-?[A-Z][\\w-]*+)(?:\"[^\"\\n]*+\"|'[^'\\n]*+'|[^.]|\\.(?=\\S)){0,2000}+)"))

; Where a program starts
((program) @_file
  (#set! scan "(?im)^(?:[ \\d]{6}|\\w{5}\\d)?[ \\t]*+PROCEDURE +DIVISION[^.]*+\\..*+(?:\\n(?:[\\w ]{6}[*/].*+|[ \\t]*+\\*>.*+|[ \\d]*+$))*+(?:\\n(?:(?:[ \\d]{6}|\\w{5}\\d) {1,4}| {0,4})[\\w-]++ +SECTION.*+)?\\n(?:(?:[ \\d]{6}|\\w{5}\\d) {1,4}| {0,4})(?P<entry>[\\w-]++)\\."))
((program) @_file
  (#set! scan "(?im)^(?:[ \\d]{6}|\\w{5}\\d)?[ \\t]*+PROCEDURE +DIVISION[^.]*+\\..*+(?:\\n(?:[\\w ]{6}[*/].*+|[ \\t]*+\\*>.*+|[ \\d]*+$))*+\\n(?:(?:[ \\d]{6}|\\w{5}\\d) {1,4}| {0,4})(?P<entry>[\\w-]++) +SECTION"))

((program) @_file
  (#set! scan "(?im)(?P<comment>^[\\w ]{6}[*/].*|\\*>.*|\\b(?:AUTHOR|INSTALLATION|DATE-WRITTEN|REMARKS)\\..*)|(?P<string>\"[^\"\\n]*+\"?|'[^'\\n]*+'?)|(?P<ignore>\\bEND PROGRAM .*|\\w{8}(?<=^.{71}[ .].{8})$)"))
((program) @_file
  (#set! scan "(?im)^[\\w ]{6}[*/].*|\\*>.*|\"[^\"\\n]*+\"?|'[^'\\n]*+'?|(?<![\\w-])(?:PERFORM|GO(?: +TO)?|THRU|THROUGH)\\s++(?:\\d{6} ++)?(?!(?:UNTIL|VARYING|WITH|TEST|FOREVER|END-PERFORM|MOVE|IF|ADD|DISPLAY)\\s|[\\w-]++ +TIMES\\b|\\d{1,3}[\\s.])(?P<call>[\\w-]++)"))
((program) @_file
  (#set! scan "(?im)^[\\w ]{6}[*/].*|\\*>.*|(?<![\\w-])(?:CALL\\s++|PROGRAM *+\\()[\"'](?P<code>(?P<call>[\\w-]++))[\"']|\"[^\"\\n]*+\"?|'[^'\\n]*+'?"))
((program) @_file
  (#set! scan "(?im)^[\\w ]{6}[*/].*|\\*>.*|(?<![\\w-])(?:COPY|SQL\\s++INCLUDE)\\s++[\"']?(?P<import_all>[\\w/-]++(?:\\.\\w++)?)|\"[^\"\\n]*+\"?|'[^'\\n]*+'?"))
