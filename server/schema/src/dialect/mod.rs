//! Syntax of another engine, or of a later version of this one. See `docs/dialects.md`.

mod condition;
mod construct;
mod objections;
mod phrases;
mod report;
mod search;
mod shape;
mod source;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock};

use forewarn_base::{Dialect, Safety, Target, TextRange};
use forewarn_sql::ast::{Block, BlockStep, Problem, Statement, StatementKind};
use forewarn_sql::{Concrete, Script, parse_before};
use smol_str::SmolStr;

use self::report::Report;
use self::source::Source;

/// A construct that the target refuses, or runs with a meaning that misleads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Misfit {
    pub range: TextRange,
    pub refused: bool,
    pub message: String,
    /// How the target says the same.
    pub local_form: String,
    /// The misfit is void if the schema defines this.
    pub defined_by_user: Option<UserName>,
    pub fix: Option<Replacement>,
}

/// Those of a whole script. They need no catalog, so many files can be checked at once.
#[derive(Debug, PartialEq, Eq)]
pub struct Misfits {
    target: Target,
    /// By the index of their statement. Most have none.
    found: BTreeMap<usize, Vec<Misfit>>,
}

impl Misfits {
    /// Reads the rules now, and not when the first statement waits for them.
    pub fn prepare() {
        LazyLock::force(&search::CONSTRUCTS);
    }

    /// Statement by statement, with no shortcut. The fuzzer holds `with_script` to it.
    pub fn of(script: &Script, target: Target) -> Self {
        Self::apart_from(&[], script, target)
    }

    /// Parses a script too, as the syntax that is at hand then clears most statements.
    pub fn with_script(text: Arc<str>, range: TextRange, target: Target) -> (Script, Self) {
        let cleared = RefCell::new(Vec::new());
        let screen = |range: TextRange, concrete: Concrete<'_>| {
            let statement = TextRange::new(0, range.end);
            if search::candidates(&Source::of(&text, statement, target, concrete)).is_empty() {
                cleared.borrow_mut().push(range);
            }
        };
        let script = parse_before(Some(&screen), text.clone(), range, Some(target.dialect));
        let mut cleared = cleared.into_inner();
        cleared.sort();
        let misfits = Self::apart_from(&cleared, &script, target);
        (script, misfits)
    }

    fn apart_from(cleared: &[TextRange], script: &Script, target: Target) -> Self {
        let is_doubtful = |it: &Statement| {
            matches!(it.kind, StatementKind::Do(_)) || cleared.binary_search(&it.range).is_err()
        };
        let doubtful = script.statements.iter().enumerate().filter(|it| is_doubtful(it.1));
        let all = doubtful.map(|(index, it)| (index, misfits(&script.text, it, target)));
        Self { target, found: all.filter(|it| !it.1.is_empty()).collect() }
    }

    /// Nothing if they were found for another target.
    pub(crate) fn in_statement(&self, index: usize, target: Target) -> Option<Vec<Misfit>> {
        (self.target == target).then(|| self.found.get(&index).cloned().unwrap_or_default())
    }
}

/// A name in lower case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum UserName {
    Type(SmolStr),
    Function(SmolStr),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Replacement {
    pub title: String,
    pub safety: Safety,
    pub edits: Vec<(TextRange, String)>,
}

/// Whether any version of the engine refuses this word as a name. With no dialect, any engine.
pub(crate) fn is_reserved(word: &str, dialect: Option<Dialect>) -> bool {
    static RESERVED: LazyLock<HashMap<String, Vec<Dialect>>> = LazyLock::new(|| {
        let constructs = search::CONSTRUCTS.iter().filter(|it| it.id == "reserved-word");
        let mut words: HashMap<String, Vec<Dialect>> = HashMap::new();
        for ruling in constructs.flat_map(|it| &it.rulings) {
            for word in &ruling.phrases.all {
                words
                    .entry(word.to_ascii_lowercase())
                    .or_default()
                    .extend(ruling.scopes.iter().map(|it| it.dialect));
            }
        }
        words
    });
    let engines = RESERVED.get(&word.to_ascii_lowercase());
    engines.is_some_and(|engines| dialect.is_none_or(|it| engines.contains(&it)))
}

/// The misfits of the DDL in a block. Its queries may hold syntax of the block's own language.
fn misfits_in(text: &str, block: &Block, target: Target) -> Vec<Misfit> {
    let of_step = |step: &BlockStep| match step {
        BlockStep::Sql(it) if !matches!(it.kind, StatementKind::Query(_)) => {
            misfits(text, it, target)
        }
        BlockStep::Block(inner) => misfits_in(text, inner, target),
        _ => Vec::new(),
    };
    block.steps.iter().filter(|_| block.catches.is_empty()).flat_map(of_step).collect()
}

/// The misfits of one statement of the file `text`, in the order of their places.
pub(crate) fn misfits(text: &str, statement: &Statement, target: Target) -> Vec<Misfit> {
    if matches!(&statement.kind, StatementKind::Unreadable(it) if it.problem == Problem::TooDeep) {
        return Vec::new();
    }
    if let (StatementKind::Do(block), Dialect::Postgres) = (&statement.kind, target.dialect) {
        return misfits_in(text, block, target);
    }
    let Some(source) = Source::new(text, statement.range, target) else { return Vec::new() };
    let candidates = search::candidates(&source);
    let Some(tree) = candidates.first().and_then(|_| source.concrete.tree()) else {
        return Vec::new();
    };
    let mut by_start = BTreeMap::new();
    // Parts that must be written anew, each with the start of the misfit that says so.
    let mut condemned = Vec::new();
    for construct in candidates {
        for hit in search::hits(construct, &tree, &source) {
            let report = Report { hit: &hit, source: &source };
            let Some(misfit) = report.misfit() else { continue };
            let start = misfit.range.start;
            by_start.entry(start).or_insert_with(|| {
                condemned.extend(report.range("whole").map(|whole| (whole, start)));
                misfit
            });
        }
    }
    for (whole, cause) in condemned {
        if by_start.contains_key(&cause) {
            by_start.extract_if(whole.start..whole.end, |start, _| *start != cause).for_each(drop);
        }
    }
    by_start.into_values().collect()
}
