; What server/code/src/languages/python reads. Each capture's name is its handler there.

(function_definition) @function
(lambda) @lambda
(class_definition) @class
(assignment) @assignment
(type_alias_statement) @alias

[(import_statement) (import_from_statement)] @import

; Names that are bound to values of no known type.
(for_statement left: (_) @binding)
(for_in_clause left: (_) @binding)
(as_pattern alias: (_) @binding)
(named_expression name: (_) @binding)

; The start of every chain of attributes and calls.
(identifier) @name
(attribute object: (_) @receiver)
