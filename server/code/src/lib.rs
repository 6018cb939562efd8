//! The grammars of programming languages. Internal to Forewarn.
//!
//! [`Program`] is a file as one small tree that Python, Ruby, JavaScript and TypeScript share. It
//! keeps what a migration is written with: literals, calls, functions and control flow.
//!
//! [`facts`] are what a file defines, imports and uses. The [`Index`] links them across a project,
//! and [`api`] compares two indexes.

pub mod api;
pub mod facts;
mod grammar;
mod index;
pub mod inflect;
mod language;
mod languages;
mod lower;
pub mod manifests;
mod node;
mod query;
mod text;

use std::sync::Arc;

use forewarn_base::TextRange;
pub use grammar::{Grammar, Parsed, field, parts, range};
pub use index::{
    File, Found, Graph, Index, MAX_SOURCE_BYTES, Meaning, Source, Symbol, is_generated, is_vendored,
};
pub use language::Language;
pub use languages::{Calling, Implicit, Package, Surroundings, Target};
pub use node::{Call, Class, Entry, Function, Kind, Node, Parameter, Takes};
pub use query::Query;
pub use text::{Escapes, Text};

#[derive(Debug)]
pub struct Program {
    pub language: Language,
    pub text: Arc<str>,
    pub body: Vec<Node>,
    pub comments: Vec<TextRange>,
    /// The first place that the grammar could not read.
    pub error: Option<TextRange>,
}

impl Program {
    pub fn parse(language: Language, text: Arc<str>) -> Self {
        lower::program(language, text)
    }

    /// The last value that the top level assigns to a name.
    pub fn assigned(&self, name: &str) -> Option<&Node> {
        Node::assigned(&self.body, name)
    }
}
