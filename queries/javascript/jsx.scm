; Added to facts.scm for the grammars that have JSX.

[(jsx_element) (jsx_self_closing_element)] @element
(jsx_closing_element) @silent
