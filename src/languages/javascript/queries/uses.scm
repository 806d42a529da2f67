; What JavaScript code defines and uses, for `[rules]`. `src/rules/uses/mod.rs` describes the captures.

; Names and expressions
[(identifier) (shorthand_property_identifier)] @name
(this) @this
(super) @super
[(null) (undefined)] @null
(member_expression object: (_) @owner property: (_) @member @value) @same
(subscript_expression object: (_) @owner index: (string . (string_fragment) @member @value .)) @same
(call_expression function: (_) @callee) @call
[(parenthesized_expression (_) @value) (await_expression (_) @value)] @same
([(arrow_function) (function_expression)] @keyword (#set! keyword "lambda"))

; Values whose type is plain to see
(new_expression constructor: (_) @type) @instance
([(array)] @instance (#set! type "globalThis.Array"))
([(string) (template_string)] @instance (#set! type "globalThis.String"))
((number) @instance (#set! type "globalThis.Number"))

; Scopes. A block is none, so a variable counts in the whole of its function.
[
  (function_declaration) (generator_function_declaration) (function_expression) (generator_function) (arrow_function)
  (method_definition)
] @scope.function
[(class_declaration) (class) (object)] @scope.class
(class_heritage (_) @base @outside)
[(for_statement) (for_in_statement) (while_statement) (do_statement)] @loop
(program (if_statement condition: (_) @_test (#match? @_test "require[.]main|import[.]meta")) @main)

; Definitions
([
  (function_declaration name: (_) @define.function)
  (generator_function_declaration name: (_) @define.function)
] (#set! hoisted))
(function_expression name: (_) @define.variable)
(method_definition name: (property_identifier) @define.function)
[(class_declaration name: (_) @define.class) (class name: (_) @define.class)]
(variable_declarator) @assignment
(variable_declarator name: (identifier) @define.variable value: (_)? @value)
(field_definition property: (_) @define.variable value: (_)? @value)
(pair key: (property_identifier) @define.variable value: (_) @value)
((assignment_expression left: (member_expression object: (this) property: (_) @define.variable) right: (_) @value)
  (#set! in "class"))
[
  (formal_parameters (identifier) @define.variable)
  (arrow_function parameter: (_) @define.variable)
  (assignment_pattern left: (identifier) @define.variable)
  (rest_pattern (identifier) @define.variable)
  (array_pattern (identifier) @define.variable)
  (pair_pattern value: (identifier) @define.variable)
  (shorthand_property_identifier_pattern) @define.variable
  (for_in_statement left: (identifier) @define.variable)
  (catch_clause parameter: (identifier) @define.variable)
]
; `const {max: m} = Math` uses Math.max.
(variable_declarator name: (object_pattern (pair_pattern key: (_) @member)) value: (_) @owner)

; Imports. The `node:` before a module's name is taken off before the code is parsed.
(import_statement) @import.group
((import_statement source: (string (string_fragment) @import)) (#set! binds "nothing"))
(import_statement
  (import_clause [(identifier) @alias (namespace_import (identifier) @alias)])
  source: (string (string_fragment) @import)
  (#set! binds "last"))
((import_statement (import_clause (named_imports)) source: (string) @prefix) @import.group)
(import_specifier name: (identifier) @import alias: (_)? @alias)
((export_statement source: (string (string_fragment) @import)) (#set! binds "nothing"))
((call_expression function: (identifier) @callee arguments: (arguments . (string (string_fragment) @import @value))) @call
  (#set! through "require")
  (#set! binds "nothing"))
((call_expression function: (import) arguments: (arguments . (string (string_fragment) @import @value))) @same
  (#set! binds "nothing"))
