; What Python code defines and uses, for `[rules]`. `src/rules/uses/mod.rs` describes the captures.

; Names and expressions
(identifier) @name
((identifier) @this (#any-of? @this "self" "cls"))
(call function: (identifier) @_name (#eq? @_name "super")) @super
(none) @null
(attribute object: (_) @owner attribute: (identifier) @member @value) @same
(call function: (_) @callee) @call
(parenthesized_expression (_) @value) @same
(keyword_argument name: (identifier) @ignore)
(keyword_pattern . (identifier) @ignore)
(dotted_name (identifier) @owner . (identifier) @member)

; Annotations give types, but are no uses.
(type) @quiet
(type (_) @value) @same
(type (string) @skip)
(generic_type . (identifier) @value) @same

; Values whose type is plain to see
([(list) (list_comprehension)] @instance (#set! type "builtins.list"))
([(dictionary) (dictionary_comprehension)] @instance (#set! type "builtins.dict"))
([(set) (set_comprehension)] @instance (#set! type "builtins.set"))
([(string) (concatenated_string)] @instance (#set! type "builtins.str"))
((tuple) @instance (#set! type "builtins.tuple"))
([(integer) (true) (false)] @instance (#set! type "builtins.int"))
((call function: [(identifier) @_name (attribute attribute: (identifier) @_name)]) @instance
  (#any-of? @_name "input" "readline" "strip" "lstrip" "rstrip" "lower" "upper")
  (#set! type "builtins.str"))

; Scopes
[(function_definition) (lambda)] @scope.function
(class_definition) @scope.class
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
(_ body: (_) . (for_in_clause right: (_) @outside))
(default_parameter value: (_) @outside)
(typed_default_parameter value: (_) @outside)
(class_definition superclasses: (_) @outside)
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript) (call)] @base))
[(for_statement) (while_statement)] @loop
(if_statement consequence: (_) @branch)
[(elif_clause) (else_clause) (except_clause)] @branch
(module (if_statement condition: (_) @_test (#match? @_test "^__name__")) @main)

; Definitions
(function_definition name: (identifier) @define.function return_type: (_)? @type)
(class_definition name: (identifier) @define.class)
(parameters (identifier) @define.variable)
(lambda_parameters (identifier) @define.variable)
(default_parameter name: (identifier) @define.variable)
(typed_parameter . (identifier) @define.variable type: (_) @type)
(typed_default_parameter name: (identifier) @define.variable type: (_) @type)
[(assignment) (named_expression)] @assignment
(assignment left: (identifier) @define.variable type: (_)? @type right: (_)? @value)
(named_expression name: (identifier) @define.variable value: (_) @value)
((assignment
  left: (attribute object: (identifier) @_object attribute: (identifier) @define.variable)
  type: (_)? @type
  right: (_)? @value)
  (#any-of? @_object "self" "cls")
  (#set! in "class"))
((pattern_list (attribute object: (identifier) @_object attribute: (identifier) @define.variable))
  (#any-of? @_object "self" "cls")
  (#set! in "class"))
(assignment left: (pattern_list . (identifier) @define.variable) right: (expression_list . (_) @value))
(assignment left: (pattern_list (identifier) @define.variable .) right: (expression_list (_) @value .))
(for_statement left: (identifier) @define.variable)
((for_in_clause left: [(identifier) @define.variable (_ (identifier) @define.variable)]) (#set! hoisted))
((for_in_clause left: (_ (_ (identifier) @define.variable))) (#set! hoisted))
[
  (pattern_list (identifier) @define.variable)
  (tuple_pattern (identifier) @define.variable)
  (list_pattern (identifier) @define.variable)
  (list_splat_pattern (identifier) @define.variable)
  (dictionary_splat_pattern (identifier) @define.variable)
  (splat_pattern (identifier) @define.variable)
]
(as_pattern_target [(identifier) @define.variable (tuple (identifier) @define.variable) (list (identifier) @define.variable)])
(as_pattern (case_pattern) (identifier) @define.variable)
(case_pattern (dotted_name . (identifier) @define.variable .))
(keyword_pattern (dotted_name . (identifier) @define.variable .))
((global_statement (identifier) @define.variable) (#set! in "module"))
(nonlocal_statement (identifier) @ignore)

; Imports
(future_import_statement) @skip
(import_statement) @import.group
(import_from_statement module_name: (_) @prefix) @import.group
((import_statement name: (dotted_name) @import) (#set! binds "first"))
(import_from_statement name: (dotted_name) @import)
(aliased_import name: (_) @import alias: (_) @alias)
((wildcard_import) @import (#set! binds "all"))

; Names in plain strings
((call
  function: (_) @callee
  arguments: (argument_list . [
    (string . (string_start) . (string_content) @import @value . (string_end))
    (keyword_argument value: (string . (string_start) . (string_content) @import @value . (string_end)))
  ])) @call
  (#set! through "__import__ import_module")
  (#set! binds "nothing"))
((call
  function: (_) @callee
  arguments: (argument_list . (_) @owner . (string . (string_start) . (string_content) @member @value . (string_end)))) @call
  (#set! through "getattr"))
