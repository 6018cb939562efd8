//! The grammars of programming languages. Internal to Forewarn.
