; What Rust code defines and uses, for `[rules]`. `src/rules/uses/mod.rs` describes the captures.

; Names and expressions
(identifier) @name
[(type_identifier) (primitive_type)] @name.type
([(identifier) (type_identifier)] @this (#eq? @this "Self"))
(field_expression value: (self) @this)
[(mutable_specifier) (self) (super) (crate)] @keyword
((type_identifier) @ignore (#eq? @ignore "_"))
((closure_expression) @keyword (#set! keyword "lambda"))
[(impl_item "for" @ignore) (for_lifetimes "for" @ignore)]
[(lifetime) (label) (token_tree_pattern) (inner_attribute_item) (visibility_modifier (_))] @skip
(type_binding name: (_) @ignore)
(field_expression value: (_) @owner field: (field_identifier) @member.value @value) @same
(_ path: (_) @owner name: (_) @member @value) @same
(_ path: (_) @qualifier)
(_ path: [(identifier) (self) (super) (crate)] @name.type)
(scoped_identifier !path name: (_) @name.type @value) @same
(call_expression function: (_) @callee) @call
(macro_invocation macro: [(identifier) @name.macro (scoped_identifier name: (_) @name.macro)])
[
  (generic_type type: (_) @value)
  (generic_type_with_turbofish type: (_) @value)
  (generic_function function: (_) @value)
  (reference_type type: (_) @value)
  (reference_expression value: (_) @value)
  (dynamic_type trait: (_) @value)
  (abstract_type trait: (_) @value)
  (bracketed_type (_) @value)
] @same

; A smart pointer counts as what it points to.
((generic_type type: (_) @_name type_arguments: (type_arguments . (_) @value)) @same (#any-of? @_name "Arc" "Box" "Rc"))

; Values whose type is plain to see
(struct_expression name: (_) @type) @instance
((call_expression function: (scoped_identifier path: (_) @type name: (_) @_name)) @instance
  (#any-of? @_name "new" "with_capacity" "from" "from_iter"))
((macro_invocation macro: (_) @_name) @instance (#eq? @_name "vec") (#set! type "std.vec.Vec"))
([(array_type) (array_expression)] @instance (#set! type "std.slice"))
((string_literal) @instance (#set! type "std.str"))

; A macro's arguments and body are only tokens.
(token_tree (self) @this)
("." @_dot . (identifier) @member.value (#adjacent? @_dot @member.value))
([(identifier) (self)] @owner . "." @_dot . (identifier) @member.value (#adjacent? @owner @_dot @member.value))
(token_tree
  [(identifier) (primitive_type) (crate) (super)] @owner . "::" @_colons . (identifier) @member
  (#adjacent? @owner @_colons @member))
(token_tree ">" @_close . "::" @_colons . (identifier) @member (#adjacent? @_close @_colons @member))
(token_tree
  [(identifier) (crate) (super)] @name.type @qualifier . "::" @_colons . (identifier) @_name
  (#adjacent? @qualifier @_colons @_name))
(token_repetition (identifier) @owner . "::" @_colons . (identifier) @member (#adjacent? @owner @_colons @member))
(token_repetition (identifier) @name.type @qualifier . "::" @_colons (#adjacent? @qualifier @_colons))
(token_tree (identifier) @name.any (#match? @name.any "^[A-Z]"))
((identifier) @call @callee . (token_tree . "(") @_arguments (#adjacent? @call @_arguments))
(token_tree (identifier) @call @callee . "::" @_colons . "<" @_open (#adjacent? @call @_colons @_open))
((identifier) @name.macro . "!" @_mark . (token_tree) @_tokens (#adjacent? @name.macro @_mark @_tokens))
(token_tree (identifier) @ignore . ["=" ":"] @_sign (#adjacent? @ignore @_sign))
(token_tree ["let" "for" "|" (mutable_specifier)] @_start . (identifier) @define.variable . ["=" ":" "|" "," (identifier)] @_end
  (#adjacent? @_start @define.variable @_end)
  (#match? @_end "^([=:|,]|in)$")
  (#set! as "value"))

((token_tree "fn" . (identifier) @define.function) (#set! in "class"))

; Scopes
[(function_item) (function_signature_item) (closure_expression)] @scope.function
[(struct_item) (enum_item) (union_item) (trait_item)] @scope.class
(impl_item type: (_) @owner) @scope.class
[(impl_item trait: (_) @base) (trait_item bounds: (trait_bounds (_) @base))]
(mod_item body: (_)) @scope.module
(macro_definition) @scope.macro
[(block) (match_arm) (for_expression) (if_expression) (while_expression)] @scope
(macro_invocation (token_tree) @scope)
[(for_expression value: (_) @outside) (if_expression alternative: (_) @outside)]

; Items
([
  (struct_item name: (_) @define.class)
  (enum_item name: (_) @define.class)
  (union_item name: (_) @define.class)
  (trait_item name: (_) @define.class)
  (type_item name: (_) @define.alias type: (_) @type)
  (associated_type name: (_) @define.alias)
  (const_item name: (_) @define.variable type: (_) @type)
  (static_item name: (_) @define.variable type: (_) @type)
  (function_item name: (_) @define.function return_type: (_)? @type)
  (function_signature_item name: (_) @define.function return_type: (_)? @type)
] (#set! hoisted))
((mod_item name: (_) @define.module body: (_)) (#set! as "type") (#set! hoisted))
((macro_definition name: (_) @define.macro) (#set! as "macro") (#set! in "program") (#set! hoisted))
((type_parameter name: (_) @define.variable bounds: (trait_bounds . (_) @type)?) (#set! as "type"))
((const_parameter name: (_) @define.variable) (#set! as "value type"))
((enum_variant name: (_) @define.alias) (#set! as "value call"))
((field_declaration name: (_) @define.variable type: (_) @type) (#set! as "value"))

; Variables. In a pattern, a name with a capital is a constant or a variant.
[(let_declaration) (let_condition)] @assignment
(let_declaration pattern: (identifier) @define.variable type: (_)? @type value: (_)? @value)
(parameter pattern: (identifier) @define.variable type: (_) @type)
([
  (_ pattern: (identifier) @define.variable)
  (closure_parameters (identifier) @define.variable)
  (match_pattern . (identifier) @define.variable)
  (tuple_pattern (identifier) @define.variable)
  (tuple_struct_pattern type: (_) (identifier) @define.variable)
  (slice_pattern (identifier) @define.variable)
  (or_pattern (identifier) @define.variable)
  (mut_pattern (identifier) @define.variable)
  (ref_pattern (identifier) @define.variable)
  (reference_pattern (identifier) @define.variable)
  (captured_pattern (identifier) @define.variable)
  (shorthand_field_identifier) @define.variable
] (#not-match? @define.variable "^[A-Z]"))

; Imports
[(use_declaration) (extern_crate_declaration)] @import.group
(scoped_use_list path: (_) @prefix) @import.group
([
  (use_declaration argument: [(identifier) (scoped_identifier)] @import)
  (use_list [(identifier) (scoped_identifier) (self)] @import)
  (use_as_clause path: (_) @import alias: (_) @alias)
  (extern_crate_declaration name: (_) @import alias: (_)? @alias)
] (#set! hoisted))
((use_wildcard) @import (#set! binds "all"))
((mod_item name: (_) @import !body) (#set! own) (#set! as "type") (#set! hoisted))

; Tests are not built, and of other attributes only `derive` names anything.
(attribute_item) @attribute
((attribute_item) @skip (#not-match? @skip "^#\\[derive"))
(attribute (identifier) @ignore)
((attribute_item) @skip.next (#match? @skip.next "^#\\[\\s*(test|cfg\\(\\s*(all\\(\\s*)?test\\b.*)\\s*\\]$"))
((_ (inner_attribute_item) @_attribute) @skip (#eq? @_attribute "#![cfg(test)]"))
(mod_item name: (_) @file !body) @module
