//! Django and SQLAlchemy. One walk serves both, since `User(name=…)` and `user.name` do not show
//! whose model they name.

mod django;
mod names;
mod sqlalchemy;
mod syntax;
mod walk;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use forewarn_base::TextRange;
use forewarn_code::inflect::plural;
use forewarn_code::{Grammar, Parsed};
use smol_str::format_smolstr;
use syntax::{Call, entries};
use tree_sitter::Node;

use super::reading::{self, Given, Holds, Trail, Variables, Word};
use super::{Facts, Model, Orm};
use crate::data::orm::reading::Walk;

struct Reader<'a, 'f> {
    source: &'a str,
    path: &'a Path,
    facts: &'f mut Facts,
    /// Those that the file may concern.
    orms: Vec<Orm>,
    /// The module that each imported name is from.
    imports: HashMap<&'a str, &'a str>,
    /// The file's classes that are no models.
    plain_classes: HashSet<&'a str>,
    /// The model of each of Django's managers, if only one has it.
    managers: Variables<'a>,
    /// What the file's functions are annotated to give.
    results: Variables<'a>,
    variables: Variables<'a>,
    /// What `self.x` holds in a class that is no model.
    members: Variables<'a>,
    /// The rows that `Q` and `F` speak of here.
    subject: Option<Trail>,
    depth: usize,
}

pub(super) fn read(file: &Parsed<'_>, facts: &mut Facts) {
    if file.grammar != Grammar::Python {
        return;
    }
    let source: &str = file.text;
    let has = |words: &[&str]| words.iter().any(|it| source.contains(it));
    let orms = match (has(&["django", ".objects"]), has(&["sqlalchemy", "sqlmodel", "db.session"]))
    {
        (true, false) => vec![Orm::Django],
        (false, true) => vec![Orm::SqlAlchemy],
        (false, false) if !has(&["model", "Model", "query", "session", "Column", "db"]) => return,
        _ => vec![Orm::Django, Orm::SqlAlchemy],
    };
    let mut reader = Reader {
        source,
        path: file.path,
        facts,
        orms,
        imports: HashMap::new(),
        plain_classes: HashSet::new(),
        managers: Variables::default(),
        results: Variables::default(),
        variables: Variables::default(),
        members: Variables::default(),
        subject: None,
        depth: 0,
    };
    reader.survey(file.tree.root_node());
    reader.value(file.tree.root_node());
}

/// Declares the way back along a relation. The model at its far end is in another file, so the
/// way is a model of its own, named `Author.books`.
fn way_back(facts: &mut Facts, model: &Model, target: &str, name: &str) {
    let back = reading::model(model.orm, &format!("{target}.{name}"), model.range);
    facts.models.push(Model { bases: vec![model.name.clone()], ..back });
}

impl<'a> Reader<'a, '_> {
    fn word(&self, node: Node<'_>) -> Word<'a> {
        Word::of(self.source, node)
    }

    fn text(&self, node: Node<'_>) -> &'a str {
        self.word(node).text
    }

    fn note(&mut self, trail: &Trail, range: TextRange) {
        let back = trail.steps.split_first().filter(|it| !it.1.is_empty()).map(|(first, rest)| {
            let model = format_smolstr!("{}.{first}", trail.model);
            Trail { model, steps: rest.to_vec(), ..trail.clone() }
        });
        // SQLAlchemy's classes are often named in the plural.
        if !trail.is_certain && self.orms.contains(&Orm::SqlAlchemy) {
            let several = Trail { model: plural(&trail.model).into(), ..trail.clone() };
            reading::note(self.facts, Orm::SqlAlchemy, &several, range);
        }
        for orm in &self.orms {
            back.iter().chain([trail]).for_each(|it| reading::note(self.facts, *orm, it, range));
        }
    }

    fn field(&mut self, owner: &Trail, name: Word<'_>) -> Option<Trail> {
        let next = owner.step(name.text, Holds::Row).filter(|_| name.is_name())?;
        self.note(&next, name.range);
        Some(next)
    }

    /// Notes the fields that a call's keywords and dictionaries set.
    fn given(&mut self, rows: &Trail, call: &Call<'a>) -> Given {
        let mut names = Vec::from_iter(call.keywords.iter().map(|it| it.0));
        let mut is_open = !call.spreads.is_empty();
        for argument in call.arguments.iter().flat_map(|it| syntax::items(*it)) {
            let (found, is_whole) = entries(self.source, argument);
            names.extend(found.iter().map(|it| it.0));
            is_open |= !is_whole;
        }
        names.iter().for_each(|it| drop(self.field(rows, *it)));
        Given { fields: names.iter().map(|it| it.text.into()).collect(), is_open }
    }

    fn note_creation(&mut self, rows: &Trail, given: &Given, call: &Call<'a>) {
        for orm in &self.orms {
            reading::note_creation(self.facts, *orm, rows, given.clone(), call.name.range);
        }
    }
}
