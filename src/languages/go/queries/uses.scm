; What Go code defines and uses, for `[rules]`. `src/rules/uses/mod.rs` describes the captures.

; Names and expressions
(identifier) @name
(package_identifier) @name.any
(type_identifier) @name.type
(nil) @null
(selector_expression operand: (_) @owner field: (_) @member @value) @same
(selector_expression operand: (identifier) @name.any)
(qualified_type package: (_) @owner name: (_) @member @value) @same
(call_expression function: (_) @callee) @call
[(parenthesized_expression (_) @value) (pointer_type (_) @value) (unary_expression operand: (_) @value)] @same
(generic_type type: (_) @value) @same
(composite_literal type: (_) @type) @instance
(keyed_element . (literal_element (identifier) @ignore))
((func_literal) @keyword (#set! keyword "lambda"))

; Scopes
[(function_declaration) (method_declaration) (func_literal)] @scope.function
(type_spec) @scope.class
[(block) (for_statement) (if_statement) (expression_switch_statement) (type_switch_statement)] @scope

; Definitions
(type_spec name: (_) @define.class)
((function_declaration name: (_) @define.function result: (_)? @type) (#set! hoisted))
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @define.function
  result: (_)? @type)
(method_elem name: (_) @define.variable)
(field_declaration name: (_) @define.variable type: (_) @type)
[
  (parameter_declaration name: (_) @define.variable type: (_) @type)
  (variadic_parameter_declaration name: (_) @define.variable)
  (type_parameter_declaration name: (_) @define.variable)
  (var_spec name: (_) @define.variable type: (_)? @type)
  (const_spec name: (_) @define.variable)
  (short_var_declaration left: (expression_list (identifier) @define.variable))
  (range_clause left: (expression_list (identifier) @define.variable))
]
[(short_var_declaration) (var_spec)] @assignment
(short_var_declaration left: (expression_list . (identifier) @define.variable .) right: (expression_list . (_) @value .))
(var_spec . name: (_) @define.variable . value: (expression_list . (_) @value .))
((source_file [(var_declaration (var_spec name: (_) @define.variable)) (const_declaration (const_spec name: (_) @define.variable))])
  (#set! hoisted))

; Imports
[(import_declaration) (package_clause)] @import.group
(package_clause (package_identifier) @package)
(import_spec name: (package_identifier)? @alias path: (_) @import)
((import_spec name: (dot) path: (_) @import) (#set! binds "all"))
