; Added to ../javascript/facts.scm for TypeScript.

[
  (function_signature) (method_signature) (abstract_method_signature) (call_signature)
  (construct_signature) (function_type) (constructor_type)
] @function
(abstract_class_declaration) @class
[(interface_declaration) (type_alias_declaration) (enum_declaration)] @type
[(conditional_type) (index_signature)] @block
[(type_parameter) (mapped_type_clause) (infer_type)] @type_variable

[(nested_type_identifier) (nested_identifier)] @chain
(type_identifier) @name

(index_signature name: (identifier) @silent)
(required_parameter name: (identifier) @silent)
(optional_parameter name: (identifier) @silent)
