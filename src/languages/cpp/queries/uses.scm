; What C++ code defines and uses, for `[rules]`. `src/rules/uses/mod.rs` describes the captures.
; It follows the query for C, and has only what C lacks.

; Names and expressions
(namespace_identifier) @name.type
(this) @this @keyword
(auto) @keyword
((lambda_expression) @keyword (#set! keyword "lambda"))
(delete_method_clause) @skip
(attribute_declaration) @skip
(template_type name: (_) @name.type @value) @same
[(template_function name: (_) @value) (template_method name: (_) @value)] @same
(pointer_expression argument: (_) @value) @same
(new_expression type: (_) @type) @instance
(field_expression argument: (_) @owner field: [(field_identifier) @member.value (template_method name: (_) @member.value)])
(field_expression field: (_) @value) @same
((field_expression argument: (_) @_stream field: (field_identifier) @member) (#match? @_stream "^(std::)?c(in|out|err)$"))

; In `a::b::c` the grammar nests to the right, so `b` is the scope of an inner name.
(qualified_identifier name: (_) @value) @same
(qualified_identifier
  scope: (_) @owner
  name: [
    (identifier) @member
    (type_identifier) @member
    (template_function name: (_) @member)
    (template_type name: (_) @member)
    (qualified_identifier scope: [(namespace_identifier) @member (template_type name: (_) @member)])
  ])

; A smart pointer counts as what it points to.
((template_type name: (_) @_name arguments: (template_argument_list . (_) @value)) @same
  (#any-of? @_name "unique_ptr" "shared_ptr"))
((call_expression
  function: [
    (template_function name: (_) @_name arguments: (template_argument_list . (_) @type))
    (qualified_identifier name: (template_function name: (_) @_name arguments: (template_argument_list . (_) @type)))
  ]) @instance
  (#any-of? @_name "make_unique" "make_shared"))

; Scopes
[(lambda_expression) (catch_clause)] @scope.function
(class_specifier body: (_)) @scope.class
(template_declaration) @scope.generic
[(for_range_loop) (if_statement) (while_statement) (switch_statement)] @scope
((namespace_definition name: (_) @define.module) @scope.module (#not-eq? @define.module "std"))
((namespace_definition name: (namespace_identifier) @ignore) @scope (#eq? @ignore "std"))
(namespace_definition name: (nested_namespace_specifier (_) @skip))
(base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base)

; Definitions
([
  (class_specifier name: (type_identifier) @define.class body: (_))
  (struct_specifier name: (type_identifier) @define.class body: (_))
  (union_specifier name: (type_identifier) @define.class body: (_))
  (enum_specifier name: (type_identifier) @define.alias body: (_))
] (#set! as "value call type"))
(class_specifier name: (type_identifier) @ignore !body)
(template_declaration (struct_specifier name: (type_identifier) @ignore !body))
(alias_declaration name: (_) @define.alias type: (_) @type)
([
  (type_parameter_declaration (type_identifier) @define.variable)
  (variadic_type_parameter_declaration (type_identifier) @define.variable)
  (optional_type_parameter_declaration name: (_) @define.variable)
] (#set! as "value call type"))
[(optional_parameter_declaration type: (_) @type) (for_range_loop type: (_) @type)] @declaration
[
  (reference_declarator [(identifier) (field_identifier)] @define.variable)
  (structured_binding_declarator (identifier) @define.variable)
  (variadic_declarator (identifier) @define.variable)
  (lambda_capture_initializer left: (_) @define.variable)
]
((field_declaration type: [(primitive_type) (sized_type_specifier)] declarator: (field_identifier) @define.variable)
  (#set! as "value"))
(function_declarator
  declarator: [(identifier) (field_identifier)] @define.function @maybe_variable
  parameters: (_) @parameters)
(function_declarator
  declarator: [
    (qualified_identifier scope: (_) @owner name: [(identifier) (destructor_name) (operator_name)] @define.function)
    (qualified_identifier
      name: (qualified_identifier scope: (_) @owner name: [(identifier) (destructor_name) (operator_name)] @define.function))
  ]
  parameters: (_) @parameters)
(function_definition declarator: (qualified_identifier scope: (_) @owner name: (operator_cast) @define.function))
((friend_declaration (function_definition declarator: (function_declarator declarator: (_) @define.function)))
  (#set! in "module"))
((friend_declaration (declaration declarator: (function_declarator declarator: (identifier) @define.function)))
  (#set! in "module"))

; Overloads are told apart by the number of arguments, and by whether they start with a range.
(optional_parameter_declaration) @optional
((parameter_declaration) @optional (#eq? @optional "void"))
[(variadic_parameter_declaration) (parameter_pack_expansion) (parameter_list "...")] @rest
((call_expression arguments: (argument_list . (identifier) @_start . (binary_expression left: (identifier) @_base))) @call
  (#eq? @_start @_base)
  (#set! range "pointers"))
((call_expression arguments: (argument_list) @_arguments) @call
  (#match? @_arguments "^\\(\\s*(__part,|[^,]*begin\\([^,]*,[^,]*(begin|end)\\()")
  (#set! range "iterators"))
((parameter_list
  . (parameter_declaration declarator: [(pointer_declarator) (abstract_pointer_declarator)])
  . (parameter_declaration declarator: [(pointer_declarator) (abstract_pointer_declarator)])) @signature
  (#set! range "pointers"))
((parameter_list
  . (parameter_declaration type: (_) @_first declarator: [(identifier) (reference_declarator)])
  . (parameter_declaration type: (_) @_second declarator: [(identifier) (reference_declarator)])) @signature
  (#eq? @_first @_second)
  (#set! range "pointers iterators"))

; Imports
[(using_declaration) (namespace_alias_definition)] @import.group
(using_declaration (_) @import)
((using_declaration "namespace" (_) @import) (#set! binds "all"))
(namespace_alias_definition name: (_) @alias (_) @import)
