; What Rust's nodes are. src/syntax/capture.rs explains the captures.

[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal)] @text @string @literal
(char_literal) @text @literal
[(integer_literal) (float_literal) (boolean_literal)] @literal

[(use_declaration) (extern_crate_declaration) (inner_attribute_item)] @import.statement
(mod_item name: (_) @import !body) @import.statement
((attribute_item) @import (#match? @import "^#.path"))
((macro_invocation macro: (_) @_name) @import (#eq? @_name "include"))

[(struct_item) (enum_item)] @type
(impl_item) @members
(mod_item body: (_) @container.body) @container @namespace
(function_item name: (_) @function.name) @function @signature
(function_signature_item name: (_) @function.name)
(macro_definition) @macro
[(for_expression) (while_expression) (loop_expression)] @loop

(impl_item trait: (_) body: (_ (function_item) @implicit))
(attribute_item) @attribute @ignored
[(visibility_modifier) (mutable_specifier)] @ignored
[(scoped_identifier) (scoped_type_identifier)] @reference
