; What the nodes of C are, and those that C++ shares with it. src/syntax/capture.rs explains the captures.

(comment) @comment
(string_literal) @text @string @literal
[(char_literal) (system_lib_string)] @text
[(char_literal) (number_literal)] @literal
(preproc_arg) @unparsed
((preproc_arg) @string (#match? @string "\""))

(preproc_include path: (_) @import.path) @import.statement
[(preproc_if) (preproc_ifdef)] @conditional
[(preproc_def) (preproc_function_def)] @macro

(struct_specifier body: (_)) @type
(function_definition) @function @linked
(function_declarator) @declarator @signature @function.name
[(pointer_declarator) (array_declarator) (parenthesized_declarator) (attributed_declarator) (init_declarator)] @declarator
[(for_statement) (while_statement) (do_statement)] @loop

(declaration) @linked
(declaration (storage_class_specifier)) @private
((function_definition (storage_class_specifier) @_storage) @private (#not-eq? @_storage "extern"))
[(compound_statement) (field_declaration_list) (parameter_list)] @local

[(type_qualifier) (storage_class_specifier) (preproc_call)] @ignored
