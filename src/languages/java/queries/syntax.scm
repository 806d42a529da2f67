; What Java's nodes are. src/syntax/capture.rs explains the captures.

[(line_comment) (block_comment)] @comment
(string_literal) @text @string @literal
(character_literal) @text @literal
[(decimal_integer_literal) (hex_integer_literal) (octal_integer_literal) (binary_integer_literal)
 (decimal_floating_point_literal) (hex_floating_point_literal) (class_literal)] @literal

[(import_declaration) (package_declaration)] @import.statement
(package_declaration [(identifier) (scoped_identifier)] @package)
(import_declaration
  (scoped_identifier scope: (_) @_package name: (_) @import.library)
  (#match? @_package "^java"))

[(class_declaration) (interface_declaration) (enum_declaration) (record_declaration)] @type
(class_declaration body: (_) @container.body) @container
(method_declaration name: (_) @function.name) @function @signature
(constructor_declaration) @constructor
[(for_statement) (enhanced_for_statement) (while_statement) (do_statement)] @loop

((method_declaration name: (_) @_name) @implicit
  (#any-of? @_name "run" "call" "compare" "compareTo" "equals" "hashCode" "toString" "iterator"))
((method_declaration (modifiers) @_modifiers) @implicit
  (#match? @_modifiers "^@Override"))
[(modifiers) (throws)] @ignored
[(method_invocation) (scoped_identifier) (scoped_type_identifier)] @reference
