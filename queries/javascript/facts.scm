; What server/code/src/languages/javascript reads at any depth, in JavaScript and TypeScript alike.
; Each capture's name is its handler there. A file's own definitions are read from its top down.

[(statement_block) (for_statement) (switch_body)] @block
[
  (function_declaration) (generator_function_declaration) (function_expression)
  (generator_function) (arrow_function) (method_definition)
] @function
[(class_declaration) (class)] @class
[(for_in_statement) (catch_clause)] @binder
[(lexical_declaration) (variable_declaration)] @variables

; A value may be of a narrower type after one of these.
(binary_expression left: (identifier) @narrowed operator: "instanceof")
(binary_expression operator: "in" right: (identifier) @narrowed)

(await_expression (call_expression) @awaited)
(expression_statement (call_expression) @discarded)

(call_expression) @call
[(member_expression) (new_expression)] @chain
[(identifier) (shorthand_property_identifier)] @name

; The names in these are no uses.
[(import_statement) (export_clause) (namespace_export)] @silent
