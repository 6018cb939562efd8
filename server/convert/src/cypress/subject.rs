//! What one command hands to the next.

use tree_sitter::Node;

use super::tables::{ACTIONS, PAGE, QUERIES};
use crate::syntax::{self, Link};
use crate::table::Filling;
use crate::writer::Writer;

/// Links that pass their subject on.
const PASSING: &[&str] = &["as", "should", "and", "then", "each", "within", "type"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Nothing,
    /// A locator.
    Elements,
    Value,
    Route,
    Window,
    Document,
}

#[derive(Clone)]
pub struct Subject {
    pub kind: Kind,
    pub code: String,
    /// At most one element matches.
    pub is_single: bool,
    /// Its code reads the page, so an assertion can try again.
    pub is_live: bool,
    /// Something has waited for the elements.
    pub is_found: bool,
    /// It is a command's, and not an argument of chai's `expect`.
    pub is_command: bool,
    pub(super) timeout: Option<String>,
}

impl Subject {
    pub fn new(kind: Kind, code: String) -> Self {
        Self {
            kind,
            code,
            is_single: false,
            is_live: false,
            is_found: true,
            is_command: true,
            timeout: None,
        }
    }

    pub(super) fn nothing() -> Self {
        Self::new(Kind::Nothing, String::new())
    }

    /// A value that is worked out from this one.
    pub fn with(&self, code: String) -> Self {
        Self { kind: Kind::Value, code, ..self.clone() }
    }

    /// A value that is read from the page.
    pub fn read(&self, code: String) -> Self {
        Self { is_live: true, ..self.with(code) }
    }

    pub fn filling(&self) -> Filling {
        let options = self.timeout.iter().map(|it| format!("timeout: {it}")).collect();
        Filling {
            subject: self.code.clone(),
            is_single: self.is_single,
            options,
            ..Filling::default()
        }
    }
}

impl<'a> Writer<'a> {
    /// Cypress waits for every query to match, unless an assertion says otherwise.
    pub fn found(&mut self, subject: &mut Subject) -> Option<String> {
        let was_found = std::mem::replace(&mut subject.is_found, true);
        (subject.kind == Kind::Elements && !was_found)
            .then(|| self.fill("await expect($f).toBeAttached($o)", &subject.filling()))
    }

    /// Works the subject out once, into a constant.
    pub(super) fn named(&mut self, subject: &mut Subject) -> Option<String> {
        subject.is_live = false;
        if syntax::is_name(&subject.code) && subject.code.starts_with("subject") {
            return None;
        }
        let name = self.fresh("subject");
        Some(format!("const {name} = {}", std::mem::replace(&mut subject.code, name.clone())))
    }

    /// What a chain yields, without rewriting it. `hops` counts the names that led here.
    pub(super) fn kind_of(&self, node: Node<'a>, hops: usize) -> Kind {
        let chain = self.chain(node);
        let through = |next: Option<Node<'a>>| match next {
            Some(next) if hops < 8 => self.kind_of(next, hops + 1),
            _ => Kind::Nothing,
        };
        let returned = |it: &Link<'a>| {
            it.args.last().filter(|_| it.name == "then").and_then(|it| self.outcome(*it))
        };
        let decides = |it: &&Link<'a>| !PASSING.contains(&it.name) || returned(it).is_some();
        let Some(last) = chain.links.iter().rfind(decides).filter(|_| self.is_command(node)) else {
            return match self.outline.helpers.get(chain.head(self.source)) {
                Some(helper) => through(syntax::result(*helper)),
                None => self.context.variables.get(self.text(node)).copied().unwrap_or(Kind::Value),
            };
        };
        let first = last.args.first().copied();
        let alias = first.and_then(|it| syntax::literal(it, self.source)?.strip_prefix('@'));
        match (last.name, alias) {
            ("then", _) => through(returned(last)),
            ("get", Some(alias)) => through(self.outline.aliases.get(alias).copied()),
            ("wrap", _) => through(first),
            ("intercept", _) => Kind::Route,
            ("window", _) => Kind::Window,
            ("document", _) => Kind::Document,
            ("wait", Some(_)) => Kind::Value,
            ("get" | "root" | "focused", _) => Kind::Elements,
            ("wait", _) if first.is_some_and(|it| it.kind() != "number") => Kind::Value,
            (name, _) if QUERIES.has(name) || ACTIONS.has(name) => Kind::Elements,
            (name, _) if PAGE.has(name) => Kind::Nothing,
            _ => Kind::Value,
        }
    }
}
