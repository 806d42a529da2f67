; What Java code defines and uses, for `[rules]`. `src/rules/uses/mod.rs` describes the captures.

; Names and expressions
(identifier) @name
(type_identifier) @name.type
((type_identifier) @ignore (#eq? @ignore "var"))
(this) @this @keyword
(super) @super @keyword
[(boolean_type) (void_type) (true) (false)] @keyword
((lambda_expression) @keyword (#set! keyword "lambda"))
(field_access object: (_) @owner field: (identifier) @member @value) @same
(method_invocation object: (_) @owner name: (identifier) @member)
(method_invocation name: (identifier) @callee arguments: (_) @arguments) @call
(method_reference . (_) @owner (identifier) @member @call @callee .)
(scoped_type_identifier . (_) @owner (type_identifier) @member @value .) @same
(scoped_identifier scope: (_) @owner name: (identifier) @member @value) @same
[(_ object: (_) @qualifier) (scoped_identifier scope: (_) @qualifier)]
[(method_reference . (_) @qualifier) (scoped_type_identifier . (_) @qualifier)]
([(_ object: (identifier) @name.any) (method_reference . (identifier) @name.any)] (#match? @name.any "^[A-Z]"))
[(annotation name: (identifier) @name.type) (marker_annotation name: (identifier) @name.type)]
(record_pattern . (identifier) @name.type)
(element_value_pair key: (_) @ignore)
[(labeled_statement (identifier) @ignore) (break_statement (identifier) @ignore) (continue_statement (identifier) @ignore)]
(switch_label (identifier) @ignore)

; An array counts as its element.
(array_type element: (_) @value) @same
(array_access array: (_) @value) @same
(generic_type . (_) @value) @same
(parenthesized_expression (_) @value) @same

; Values whose type is plain to see
(object_creation_expression type: (_) @type) @instance
(cast_expression type: (_) @type) @instance
([(integral_type) (floating_point_type) (boolean_type)] @instance (#set! type "primitive"))
((string_literal) @instance (#set! type "java.lang.String"))
((method_invocation name: (identifier) @_name) @instance
  (#any-of? @_name "nextLine" "nextToken" "readLine" "toLowerCase" "toString" "toUpperCase" "trim")
  (#set! type "java.lang.String"))

; By custom, a static method with one of these names makes an object of its class.
((method_invocation object: (identifier) @type name: (identifier) @_name) @instance
  (#match? @type "^[A-Z].*[a-z]")
  (#any-of? @_name "compile" "getInstance" "of" "valueOf"))

; Scopes
[
  (class_declaration) (interface_declaration) (enum_declaration) (record_declaration) (annotation_type_declaration)
] @scope.class
(object_creation_expression type: (_) @type (class_body) @scope.class)
(enum_constant (class_body) @scope.class)
[(method_declaration) (constructor_declaration) (lambda_expression)] @scope.function
[
  (block) (switch_block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement)
] @scope
[(superclass (_) @base) (super_interfaces (type_list (_) @base)) (extends_interfaces (type_list (_) @base))]

; Definitions. Types, methods and variables each have their own names.
([
  (class_declaration name: (_) @define.class)
  (interface_declaration name: (_) @define.class)
  (enum_declaration name: (_) @define.class)
  (record_declaration name: (_) @define.class)
  (annotation_type_declaration name: (_) @define.class)
] (#set! as "type"))
((type_parameter (type_identifier) @define.variable (type_bound . (_) @type)?) (#set! as "type"))
((method_declaration type: (_) @type name: (_) @define.function parameters: (_) @parameters)
  (#set! as "call")
  (#set! hoisted))
[(constructor_declaration name: (_) @ignore) (compact_constructor_declaration name: (_) @ignore)]
(annotation_type_element_declaration name: (_) @define.variable)
(spread_parameter) @rest
[
  (local_variable_declaration type: (_) @type)
  (field_declaration type: (_) @type)
  (constant_declaration type: (_) @type)
] @declaration
([
  (variable_declarator name: (_) @define.variable value: (_)? @value)
  (formal_parameter type: (_) @type name: (_) @define.variable)
  (enhanced_for_statement type: (_) @type name: (_) @define.variable)
  (resource type: (_) @type name: (_) @define.variable)
  (instanceof_expression right: (_) @type name: (_) @define.variable)
  (type_pattern (_) @type (identifier) @define.variable)
  (record_pattern_component (identifier) @define.variable .)
  (catch_formal_parameter name: (_) @define.variable)
  (lambda_expression parameters: (identifier) @define.variable)
  (inferred_parameters (identifier) @define.variable)
  (enum_constant name: (_) @define.variable)
] (#set! as "value"))
((record_declaration parameters: (formal_parameters (formal_parameter name: (_) @define.variable)))
  (#set! as "value call"))

; Imports
[(import_declaration) (package_declaration)] @import.group
(package_declaration [(identifier) (scoped_identifier)] @package)
(import_declaration [(identifier) (scoped_identifier)] @import)
((import_declaration [(identifier) (scoped_identifier)] @import (asterisk)) (#set! binds "all") (#set! as "type"))
((import_declaration "static" (_) @import (asterisk)) (#set! as "value call type"))

; A compact source file, one with a method outside any class, imports `java.base` unasked.
(program (method_declaration)) @bundle
