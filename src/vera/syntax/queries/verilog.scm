; The grammar loses a whole class or file over one call that it rejects, so most of this scans the text.
; Each scan first passes over comments and strings.
([(source_file) (ERROR)] @_text
  (#set! scan "(?m)//.*|/\\*(?s:.*?)(?:\\*/|\\Z)|\"(?:\\\\.|[^\"\\\\\\n])*+\"|(?P<definition_module>\\b(?:(?:macro)?module|package|program|primitive)\\s++(?:(?:automatic|static)\\s++)?(?P<name>\\w++))(?=\\s*+(?:[#(;`/]|import\\b))")
  (#set! until "(?:[^/\"e]++|//.*|/\\*(?s:.*?)(?:\\*/|\\Z)|\"(?:\\\\.|[^\"\\\\\\n])*+\"|(?!\\bend(?:module|package|program|primitive)\\b).)*+\\w*"))
([(source_file) (ERROR)] @_text
  (#set! scan "(?m)//.*|/\\*(?s:.*?)(?:\\*/|\\Z)|\"(?:\\\\.|[^\"\\\\\\n])*+\"|\\b(?:virtual|typedef)\\s++(?:interface\\s++)?(?:class\\s++\\w++\\s*+;|(?!class)\\w)|[(,]\\s*+interface\\b|(?P<definition_interface>\\binterface\\s++(?:class\\s++)?(?:(?:automatic|static)\\s++)?(?P<name>\\w++))(?=\\s*+(?:[#(;]|import\\b|extends\\b))")
  (#set! until "(?:[^/\"e]++|//.*|/\\*(?s:.*?)(?:\\*/|\\Z)|\"(?:\\\\.|[^\"\\\\\\n])*+\"|(?!\\bend(?:interface|class)\\b).)*+\\w*"))
([(source_file) (ERROR)] @_text
  (#set! scan "(?m)//.*|/\\*(?s:.*?)(?:\\*/|\\Z)|\"(?:\\\\.|[^\"\\\\\\n])*+\"|\\btypedef\\s++(?:interface\\s++)?class\\b|(?P<definition_class>\\bclass\\s++(?P<name>\\w++))")
  (#set! until "(?:[^/\"e]++|//.*|/\\*(?s:.*?)(?:\\*/|\\Z)|\"(?:\\\\.|[^\"\\\\\\n])*+\"|(?!\\bendclass\\b).)*+\\w*"))
([(source_file) (ERROR)] @_text
  (#set! scan "(?m)//.*|/\\*(?s:.*?)(?:\\*/|\\Z)|\"(?:\\\\.|[^\"\\\\\\n])*+\"|\\b(?:extern|pure|import|export|with)\\b[^;\\n]*?\\b(?:function|task)\\b|(?P<definition_function>\\b(?:function|task)\\b(?:\\[[^\\]]{0,200}+\\]|#\\s*+\\([^()]*+\\)|[^;(\\[]){0,200}?\\b(?:(?P<owner>\\w++)::)?(?P<name>(?P<entry>new)|(?P<override>\\w+_phase|body|do_(?:copy|compare|print))|[\\w$]++))(?=\\s*+[(;])")
  (#set! until "(?:[^/\"e]++|//.*|/\\*(?s:.*?)(?:\\*/|\\Z)|\"(?:\\\\.|[^\"\\\\\\n])*+\"|(?!\\bend(?:function|task)\\b).)*+\\w*"))
([(source_file) (ERROR)] @_text
  (#set! scan "(?m)//.*|/\\*(?s:.*?)(?:\\*/|\\Z)|\"(?:\\\\.|[^\"\\\\\\n])*+\"|(?P<definition_function>\\bpure\\s++virtual\\s[\\w \\t]*?(?:function|task)\\b(?:\\[[^\\]]{0,200}+\\]|#\\s*+\\([^()]*+\\)|[^;(\\[]){0,200}?\\b(?P<name>\\w++)\\s*+[(;])"))
([(source_file) (ERROR)] @_text
  (#set! scan "(?m)//.*|/\\*(?s:.*?)(?:\\*/|\\Z)|\"(?:\\\\.|[^\"\\\\\\n])*+\"|(?P<definition_function>`define[ \\t]++(?P<name>\\w++)\\((?:\\\\\\n|.)*+)"))
([(source_file) (ERROR)] @_text
  (#set! scan "(?m)//.*|/\\*(?s:.*?)(?:\\*/|\\Z)|\"(?:\\\\.|[^\"\\\\\\n])*+\"|(?P<definition_constant>`define[ \\t]++(?P<name>\\w++)(?:\\\\\\n|.)*+)"))
(type_declaration (data_type (struct_union)) . (simple_identifier) @name) @definition.struct
(type_declaration (data_type (enum_name_declaration)) . (simple_identifier) @name) @definition.enum
(type_declaration (data_type) . (simple_identifier) @name) @definition.type_alias
(param_assignment (parameter_identifier) @name) @definition.constant
(class_property (data_declaration (list_of_variable_decl_assignments (variable_decl_assignment . (simple_identifier) @field))))
(struct_union_member (list_of_variable_decl_assignments (variable_decl_assignment . (simple_identifier) @field)))

([(source_file) (ERROR)] @_text
  (#set! scan "(?P<comment>//.*|/\\*(?s:.*?)(?:\\*/|\\Z))|(?P<string>\"(?:\\\\.|[^\"\\\\\\n])*+\")"))
; Labels and prototypes
([(source_file) (ERROR)] @_text
  (#set! scan "(?m)//.*|/\\*(?s:.*?)(?:\\*/|\\Z)|\"(?:\\\\.|[^\"\\\\\\n])*+\"|(?:\\b(?:end[a-z]*+|begin|fork|join\\w*+)[ \\t]*+:\\s*+|\\bextern\\s[\\w \\t]*?(?:function|task)\\b(?:\\[[^\\]]{0,200}+\\]|#\\s*+\\([^()]*+\\)|[^;(\\[]){0,200}?\\b(?=\\w++\\s*+[(;]))(?P<ignore>\\w++)"))

; An instance calls its module.
([(source_file) (ERROR)] @_text
  (#set! scan "(?m)//.*|/\\*(?s:.*?)(?:\\*/|\\Z)|\"(?:\\\\.|[^\"\\\\\\n])*+\"|\\b(?:function|task|module|interface|program|class|modport|covergroup|property|sequence)\\b[^;(\\n]*+|^[ \\t]*+(?!(?:if|else|for|foreach|while|repeat|forever|case[xz]?|begin|end\\w*+|fork|join\\w*+|always\\w*+|initial|final|assign|assert|assume|cover|property|return|break|continue|wait|disable|iff|inside|with|posedge|negedge|generate|and|or|not|xor|nand|nor|xnor|buf|wire|reg|logic|int|void|new|default|do|unique|priority|function|task|module|interface|program|class|modport|input|output|inout)\\b)(?P<call>[A-Za-z_]\\w*+)(?:\\s*+#|\\s++\\w++\\s*+(?:\\[[^\\]\\n]*+\\]\\s*+)?\\()"))
; Calls, but for instances' names and their ports
([(source_file) (ERROR)] @_text
  (#set! scan "(?m)//.*|/\\*(?s:.*?)(?:\\*/|\\Z)|\"(?:\\\\.|[^\"\\\\\\n])*+\"|\\b(?:function|task|modport)\\b[^;(\\n]*+|^[ \\t]*+(?!(?:if|else|for|foreach|while|repeat|forever|case[xz]?|begin|end\\w*+|fork|join\\w*+|always\\w*+|initial|final|assign|assert|assume|cover|property|return|break|continue|wait|disable|iff|inside|with|posedge|negedge|generate|and|or|not|xor|nand|nor|xnor|buf|wire|reg|logic|int|void|new|default|do|unique|priority|function|task|module|interface|program|class|modport|input|output|inout)\\b)\\w++\\s++\\w++\\s*+\\(|#\\s*+\\([^()]*+\\)\\s*+\\w++|\\)\\s*+\\w++(?=\\s*+\\(\\s*+\\.)|(?<![\\w)\\]])\\.\\w++|(?<![\\w$])(?!(?:if|else|for|foreach|while|repeat|forever|case[xz]?|begin|end\\w*+|fork|join\\w*+|always\\w*+|initial|final|assign|assert|assume|cover|property|return|break|continue|wait|disable|iff|inside|with|posedge|negedge|generate|and|or|not|xor|nand|nor|xnor|buf|wire|reg|logic|int|void|new|default|do|unique|priority|function|task|module|interface|program|class|modport|input|output|inout)\\b)(?P<call>[A-Za-z_][\\w$]*+)(?=\\s*+\\()"))
; A task without arguments
([(source_file) (ERROR)] @_text
  (#set! scan "(?m)//.*|/\\*(?s:.*?)(?:\\*/|\\Z)|\"(?:\\\\.|[^\"\\\\\\n])*+\"|;\\s*+(?!(?:if|else|for|foreach|while|repeat|forever|case[xz]?|begin|end\\w*+|fork|join\\w*+|always\\w*+|initial|final|assign|assert|assume|cover|property|return|break|continue|wait|disable|iff|inside|with|posedge|negedge|generate|and|or|not|xor|nand|nor|xnor|buf|wire|reg|logic|int|void|new|default|do|unique|priority|function|task|module|interface|program|class|modport|input|output|inout)\\b)(?P<call>[A-Za-z_]\\w*+)(?=;)"))

([(source_file) (ERROR)] @_text
  (#set! scan "(?m)//.*|/\\*(?s:.*?)(?:\\*/|\\Z)|\"(?:\\\\.|[^\"\\\\\\n])*+\"|`include\\s*+\"(?P<import_all>[^\"\\n]++)\""))
(package_import_item (package_identifier) @module (simple_identifier) @import)
(package_import_item (package_identifier) @import.all "*")

([(source_file) (ERROR)] @_text
  (#set! scan "(?m)//.*|/\\*(?s:.*?)(?:\\*/|\\Z)|\"(?:\\\\.|[^\"\\\\\\n])*+\"|\\b(?:extends|implements)\\s++(?:\\w++::)?(?P<supertype>\\w++)"))
