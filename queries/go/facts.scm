; What server/code/src/languages/go reads. Each capture's name is its handler there.

(package_clause (package_identifier) @package)
(import_spec) @import

[(function_declaration) (method_declaration) (func_literal)] @function
[(type_spec) (type_alias)] @type
[(const_declaration) (var_declaration)] @values

; Where a local's life ends.
[
  (block)
  (if_statement)
  (for_statement)
  (expression_switch_statement)
  (type_switch_statement)
  (expression_case)
  (type_case)
  (default_case)
  (communication_case)
] @scope

[(short_var_declaration) (range_clause) (receive_statement)] @binding
(assignment_statement) @assignment
(expression_statement) @statement

; These declare names, which are no uses.
[(parameter_declaration) (variadic_parameter_declaration) (type_parameter_declaration)] @parameter

; The outermost one takes those that it is chained to.
[
  (call_expression)
  (selector_expression)
  (composite_literal)
  (qualified_type)
  (identifier)
  (type_identifier)
] @chain
