; The nodes that C++ has beside those of C. src/syntax/capture.rs explains the captures.

(raw_string_literal) @text @string @literal
(user_defined_literal) @literal
(using_declaration) @import.statement

(class_specifier body: (_)) @type
(namespace_definition body: (_) @container.body) @container @namespace
[(reference_declarator) (structured_binding_declarator)] @declarator
(for_range_loop) @loop

[(access_specifier) (namespace_identifier)] @ignored
[(qualified_identifier) (template_function) (template_type) (template_method)] @reference

; GoogleTest's TEST(Calc, Adds) { … } reads as a function.
((function_definition
   declarator: (function_declarator declarator: (identifier) @_macro parameters: (parameter_list (_) @test.name .))) @test
  (#match? @_macro "^TEST"))
; Catch2's TEST_CASE("adds") { … } reads as a call, and then a block.
((expression_statement
   (call_expression function: (identifier) @_macro arguments: (argument_list (string_literal) @test.name))) @test
  (#match? @_macro "^TEST"))
(compound_statement) @test.body
