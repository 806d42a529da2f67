; What Python's nodes are. src/syntax/capture.rs explains the captures.

(comment) @comment
(expression_statement . (string) .) @docstring
; An f-string holds code, so only its plain runs are text.
(string_content) @text @string
[(string_start) (string_end)] @quote
[(string) (integer) (float)] @literal

[(import_statement) (import_from_statement) (future_import_statement)] @import.statement
(import_statement name: (dotted_name) @import)
(import_statement name: (aliased_import name: (_) @import))
; What follows `import` in `from itertools import product` is no module. After `from .` it may be one.
(import_from_statement module_name: (_) @import)
(import_from_statement
  module_name: (relative_import . (import_prefix) .)
  name: [(dotted_name) @import (aliased_import name: (_) @import)])
(import_prefix) @import.relative
(call
  function: [(identifier) @import.dynamic (attribute attribute: (_) @import.dynamic)]
  (#any-of? @import.dynamic "import_module" "__import__" "run_module" "exec"))

(module (expression_statement [(call) (await)] @runs))
(module
  [(if_statement) (for_statement) (while_statement) (try_statement) (with_statement) (match_statement) (raise_statement)
   (ERROR)] @runs)
[(print_statement) (exec_statement)] @obsolete

(class_definition body: (_) @container.body) @container
(class_definition) @type
(function_definition name: (_) @function.name) @function @signature
[(for_statement) (while_statement)] @loop

[(pass_statement) (line_continuation) (type) "->" ":" ";"] @ignored
(assignment left: (_) @binding)
(for_statement left: (_) @binding)
(for_in_clause left: (_) @binding)
(keyword_argument) @reference
