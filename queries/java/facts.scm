; What server/code/src/languages/java reads. Each capture's name is its handler there.

(package_declaration) @package
(import_declaration) @import

[
  (class_declaration)
  (interface_declaration)
  (enum_declaration)
  (record_declaration)
  (annotation_type_declaration)
] @type
(object_creation_expression (class_body) @anonymous)
(enum_constant (class_body) @anonymous)

[
  (method_declaration)
  (constructor_declaration)
  (annotation_type_element_declaration)
] @method
[(field_declaration) (constant_declaration)] @field
(enum_constant) @variant

[
  (block)
  (constructor_body)
  (switch_block)
  (switch_rule)
  (for_statement)
  (enhanced_for_statement)
  (catch_clause)
  (try_with_resources_statement)
  (lambda_expression)
] @scope

[
  (local_variable_declaration)
  (formal_parameter)
  (spread_parameter)
  (catch_formal_parameter)
  (resource)
  (instanceof_expression)
  (type_pattern)
  (record_pattern_component)
] @local

; Names that mean nothing in the file's scope.
(element_value_pair key: (_) @label)
(switch_label (identifier) @label)
(compact_constructor_declaration name: (_) @label)
(module_declaration) @module

; Every link of a chain. The outermost one reads it all.
[
  (identifier)
  (type_identifier)
  (scoped_identifier)
  (scoped_type_identifier)
  (field_access)
  (method_invocation)
  (method_reference)
  (object_creation_expression)
  (explicit_constructor_invocation)
] @link
(expression_statement (method_invocation) @discarded)
