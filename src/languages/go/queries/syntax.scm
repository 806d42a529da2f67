; What Go's nodes are. src/syntax/capture.rs explains the captures.

(comment) @comment
[(interpreted_string_literal) (raw_string_literal)] @text @string @literal
(rune_literal) @text @literal
[(int_literal) (float_literal) (imaginary_literal)] @literal

[(package_clause) (import_declaration)] @import.statement
(package_clause (package_identifier) @package)
((comment) @excluded (#match? @excluded "^//(go:build| [+]build) ignore"))
(import_spec path: (_) @import.path)

(type_spec) @type
[(function_declaration name: (_) @function.name) (method_declaration name: (_) @function.name)] @function @signature
(for_statement) @loop

; The runtime calls `init`, and the standard library calls the others through its interfaces.
([(function_declaration name: (_) @_name) (method_declaration name: (_) @_name)] @implicit
  (#any-of? @_name "init" "String" "Error" "Len" "Less" "Swap" "Push" "Pop" "Read" "Write"))
";" @ignored
(short_var_declaration left: (_) @binding)
(range_clause left: (_) @binding)
(qualified_type) @reference
