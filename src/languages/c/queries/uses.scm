; What C code defines and uses, for `[rules]`. `src/rules/uses/mod.rs` describes the captures.
; The query for C++ starts with this one. Both read what `rules/preprocessor.rs` makes of a file.

; Names. The grammar often takes a variable for a type, so a type's name may find a variable.
[(identifier) (type_identifier)] @name
((type_identifier) @ignore (#eq? @ignore "__macro"))
[(primitive_type) (true) (false)] @keyword
(attribute_specifier) @skip
(call_expression function: (_) @callee arguments: (_) @arguments) @call
(parenthesized_expression (_) @value) @same
(type_descriptor type: (_) @value) @same
(preproc_include path: [(string_literal) (system_lib_string)] @include)

; Scopes
(function_definition) @scope.function
[(compound_statement) (for_statement)] @scope
(parameter_list) @signature
[(struct_specifier body: (_)) (union_specifier body: (_))] @scope.class

; Tags have names of their own.
(struct_specifier name: (type_identifier) @name.type @value) @same
[(union_specifier name: (type_identifier) @name.type) (enum_specifier name: (type_identifier) @name.type)]
([
  (struct_specifier name: (type_identifier) @define.class body: (_))
  (union_specifier name: (type_identifier) @define.class body: (_))
  (enum_specifier name: (type_identifier) @define.alias body: (_))
] (#set! as "type"))
(translation_unit (struct_specifier name: (_) @ignore !body))

; Definitions
[
  (declaration type: (_) @type)
  (field_declaration type: (_) @type)
  (parameter_declaration type: (_) @type)
  (function_definition type: (_) @type)
  (type_definition type: (_) @type)
] @declaration
(_ declarator: [(identifier) (field_identifier)] @define.variable)
(_ declarator: (type_identifier) @define.alias)
(parenthesized_declarator (identifier) @define.variable)
(init_declarator declarator: (identifier) @define.variable value: (_) @value)
((enumerator name: (_) @define.variable) (#set! as "value"))
(function_declarator declarator: (identifier) @define.function)
((function_definition
  (storage_class_specifier) @_class
  declarator: [
    (function_declarator declarator: (identifier) @define.function)
    (pointer_declarator declarator: (function_declarator declarator: (identifier) @define.function))
  ])
  (#eq? @_class "static")
  (#set! in "file"))

; A macro is read as a function of the type `__macro`. One that is only a name is an alias of it.
((function_definition
  type: (type_identifier) @_type
  declarator: (function_declarator declarator: (identifier) @define.macro)) @scope.macro
  (#eq? @_type "__macro"))
((function_definition
  type: (type_identifier) @_type
  declarator: (function_declarator declarator: (identifier) @define.macro parameters: (_) @_parameters)
  body: (compound_statement . (expression_statement (_) @value) .))
  (#eq? @_type "__macro")
  (#eq? @_parameters "()"))
