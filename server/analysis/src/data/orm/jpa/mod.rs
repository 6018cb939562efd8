//! JPA's entities, JPQL, and Spring Data's repositories.

mod derived;
mod entities;
mod jpql;
mod syntax;
mod walk;

use std::collections::HashSet;

use forewarn_base::TextRange;
use forewarn_code::{Grammar, Parsed, parts};
use tree_sitter::Node;

use super::reading::naming::is_capitalised;
use super::reading::{Holds, Trail, Variables, Walk, Word, is_in, note};
use super::{Facts, Orm};

const ORM: Orm = Orm::Jpa;
const LISTS: &str = "ArrayList Collection HashSet Iterable LinkedHashSet LinkedList List Optional \
    Page Set Slice SortedSet Stream TreeSet TypedQuery";
/// These stand for a row in a criteria query.
const PATHS: &str = "From Join Path Root";
const BUILT_IN: &str =
    "Boolean Class Double Exception Integer Long Object String StringBuilder Thread";

struct Reader<'a, 'f> {
    source: &'a str,
    facts: &'f mut Facts,
    /// The types that it imports from libraries.
    foreign: HashSet<&'a str>,
    /// The fields of the classes around the code.
    members: Variables<'a>,
    variables: Variables<'a>,
    /// The entity that `this` is.
    this: Option<Trail>,
    depth: usize,
}

pub(super) fn read(file: &Parsed<'_>, facts: &mut Facts) {
    if file.grammar != Grammar::Java {
        return;
    }
    let (source, root): (&str, _) = (file.text, file.tree.root_node());
    let tops = parts(root);
    let named = |kind: &'static str| {
        let all = tops.iter().filter(move |it| it.kind() == kind);
        all.filter_map(|it| parts(*it).pop()).map(|it| Word::of(source, it).text)
    };
    let package = named("package_declaration").next().unwrap_or_default();
    // A project's packages share their start, as `com.example`.
    let is_foreign = |import: &&str| {
        let shared = if package.split('.').count() > 2 { 2 } else { 1 };
        let is_apart = package.split('.').zip(import.split('.')).take(shared).any(|(a, b)| a != b);
        (is_apart && !package.is_empty())
            || import.starts_with("java.")
            || import.starts_with("org.springframework.security")
    };
    let foreign =
        named("import_declaration").filter(is_foreign).filter_map(|it| it.rsplit('.').next());
    let (members, variables) = Default::default();
    Reader { source, facts, foreign: foreign.collect(), members, variables, this: None, depth: 0 }
        .value(root);
}

impl<'a> Reader<'a, '_> {
    fn text(&self, node: Node<'_>) -> &'a str {
        Word::of(self.source, node).text
    }

    fn class_named(&self, name: &str) -> Option<Trail> {
        let is_class = is_capitalised(name) && name.chars().all(char::is_alphanumeric);
        (is_class && !self.foreign.contains(name) && !is_in(name, BUILT_IN))
            .then(|| Trail::new(name, Holds::Class))
    }

    /// `User`, `List<User>`, `User[]` or `Root<User>`.
    fn typed(&self, node: Node<'_>) -> Option<Trail> {
        let text = self.text(node);
        let (name, holds) = match text.strip_suffix('>').and_then(|it| it.split_once('<')) {
            Some((outer, inner)) if is_in(outer, LISTS) => (inner, Holds::Rows),
            Some((outer, inner)) if is_in(outer, PATHS) => {
                (inner.rsplit(',').next()?, Holds::Member)
            }
            Some(_) => return None,
            None => text.strip_suffix("[]").map_or((text, Holds::Row), |it| (it, Holds::Rows)),
        };
        Some(self.class_named(name.trim().trim_start_matches("? extends "))?.holding(holds))
    }

    fn field(&mut self, owner: &Trail, name: &str, range: TextRange) -> Option<Trail> {
        let next = owner.step(name, Holds::Row)?;
        note(self.facts, ORM, &next, range);
        Some(next)
    }
}
