; What server/code/src/languages/rust reads. Each capture's name is its handler there.

(attribute_item) @attribute
(inner_attribute_item) @inner_attribute
[(use_declaration) (extern_crate_declaration)] @use
(mod_item) @module
(macro_definition) @macro_rules
(macro_invocation) @macro

[(function_item) (function_signature_item)] @function
[(struct_item) (union_item) (enum_item) (trait_item)] @type
(impl_item) @impl
[(const_item) (static_item) (type_item) (associated_type)] @value
(enum_variant) @variant
(field_declaration) @field

; Where a local's life ends, and what binds one.
(block) @block
[(if_expression) (while_expression) (match_expression)] @scope
[(let_declaration) (let_condition) (for_expression) (match_arm) (closure_expression)] @binding
(expression_statement) @statement

; Nothing in these is a use.
[(lifetime) (label) (visibility_modifier)] @skip
[(type_binding) (const_parameter) (type_parameter)] @named

; The outermost one takes those that it is chained to.
[
  (call_expression)
  (field_expression)
  (await_expression)
  (try_expression)
  (scoped_identifier)
  (scoped_type_identifier)
  (identifier)
  (type_identifier)
] @chain
[(struct_expression) (struct_pattern) (tuple_struct_pattern)] @built
