; What server/code/src/languages/python reads. Each capture's name is its handler there.

(decorated_definition) @decorated
(function_definition) @function
(lambda) @function
(class_definition) @class
(type_alias_statement) @alias
[(assignment) (augmented_assignment)] @assignment
[(import_statement) (import_from_statement)] @import
(delete_statement) @deleted
(global_statement (identifier) @global)

; What makes the code inside it conditional.
(if_statement) @if
(try_statement) @try

; Names that are bound to values of no known type.
(for_statement left: (_) @binding)
(as_pattern alias: (_) @binding)
(named_expression name: (_) @binding)
(case_pattern (dotted_name . (identifier) @binding .))
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @comprehension

; Where a line may have been left unfinished.
(attribute "." @dangling)
(assignment "=" @dangling)

; Chains of attributes and calls, and the names that are no use of anything.
(call) @call
[(attribute) (identifier)] @chain
(await (call) @awaited)
(expression_statement (call) @discarded)
(keyword_argument name: (_) @label)
(dotted_name (identifier) @label)
(aliased_import alias: (_) @label)
