; What server/code/src/languages/ruby reads. Each capture's name is its handler there.

[(class) (module)] @namespace
(singleton_class) @singleton
[(method) (singleton_method)] @method
[(block) (do_block) (lambda)] @block
[(assignment) (operator_assignment)] @assignment
(alias) @alias

; Names that are bound to values of no known type.
(for pattern: (_) @binding)
(exception_variable (_) @binding)
(in_clause pattern: (_) @binding)
(match_pattern pattern: (_) @binding)
(test_pattern pattern: (_) @binding)

; Every link of a chain. The outermost one reads it all.
(call) @call
(identifier) @word
[(constant) (scope_resolution)] @link
