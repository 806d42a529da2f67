; What JavaScript's nodes are. src/syntax/capture.rs explains the captures.

[(comment) (hash_bang_line)] @comment
; A template may hold code, so only its plain runs are text.
(string_fragment) @text @string
(regex) @text
["\"" "'" "`"] @quote
[(string) (template_string) (number) (regex)] @literal

(import_statement) @import.statement
((lexical_declaration (variable_declarator value: (call_expression function: (identifier) @_require))) @import.statement
  (#eq? @_require "require"))
; A path that does not start with a dot names a package, and no file of the student's.
([(import_statement source: (string (string_fragment) @import.path))
  (export_statement source: (string (string_fragment) @import.path))]
  (#match? @import.path "^[.]"))
(call_expression
  function: [(identifier) (import)] @_require
  arguments: (arguments . (string (string_fragment) @import.path))
  (#any-of? @_require "require" "import")
  (#match? @import.path "^[.]"))
; A path that is put together, as with `__dirname`, may name any file whose name is in a string.
((call_expression
   function: [(identifier) (import)] @_require
   arguments: (arguments . [(binary_expression) (call_expression) (identifier) (template_string)])) @import.dynamic
  (#any-of? @_require "require" "import"))

(program (expression_statement [(call_expression) (await_expression) (new_expression)] @runs))
(program [(if_statement) (for_statement) (for_in_statement) (while_statement) (do_statement) (try_statement) (ERROR)] @runs)

(class_declaration) @type
[(function_declaration name: (_) @function.name)
 (generator_function_declaration name: (_) @function.name)
 (method_definition name: (_) @function.name)] @function @signature
(variable_declarator name: (identifier) @function.name value: [(arrow_function) (function_expression)]) @function
[(for_statement) (for_in_statement) (while_statement) (do_statement)] @loop

((method_definition name: (_) @_name) @implicit
  (#any-of? @_name "constructor" "toString" "valueOf" "toJSON" "next" "[Symbol.iterator]"))
; Which of these a student writes is a matter of taste.
[";" "export" "const" "let" "var"] @ignored
(arrow_function parameter: (_) @binding)
(for_in_statement left: (_) @binding)

((expression_statement
   (call_expression function: (identifier) @_group arguments: (arguments (_ body: (statement_block) @container.body)))) @container
  (#any-of? @_group "describe" "suite"))
((expression_statement
   (call_expression function: (identifier) @_test arguments: (arguments . (string) @test.name))) @test
  (#any-of? @_test "test" "it"))
