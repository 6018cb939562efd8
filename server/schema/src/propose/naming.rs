//! Names for what a batch leaves unnamed, made the way that the existing ones were.

use forewarn_base::{Location, capitalised};
use forewarn_sql::ast::IndexKind;

use super::writer::Writer;
use crate::catalog::{Catalog, Id, Relation};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Named {
    PrimaryKey,
    Index,
    Unique,
    ForeignKey,
}

#[derive(Clone, Debug)]
pub(super) struct Pattern {
    /// With `{table}`, `{columns}`, `{parent}` and `{key}`.
    pub template: String,
    pub joiner: Option<&'static str>,
}

/// What a name is made of. Only a foreign key has a parent, and the key that it points at.
#[derive(Clone, Copy, Default)]
pub(super) struct Subject<'a> {
    pub table: &'a str,
    pub columns: &'a [String],
    pub parent: &'a str,
    pub key: &'a [String],
}

const JOINERS: [&str; 2] = ["_", "_and_"];
const AFFIXES: [&str; 20] = [
    "idx", "ix", "index", "on", "key", "keys", "unique", "uniq", "uq", "ux", "uk", "udx", "uidx",
    "fk", "fkey", "foreign", "pk", "pkey", "primary", "rails",
];

impl Named {
    pub fn topic(self) -> &'static str {
        ["primary-key-name", "index-name", "unique-name", "foreign-key-name"][self as usize]
    }

    /// PostgreSQL's own choice.
    pub fn default_template(self) -> &'static str {
        ["{table}_pkey", "{table}_{columns}_idx", "{table}_{columns}_key", "{table}_{columns}_fkey"]
            [self as usize]
    }
}

impl Subject<'_> {
    fn parts(&self, joiner: &str) -> [(&'static str, String); 4] {
        [
            ("{table}", self.table.to_owned()),
            ("{columns}", self.columns.join(joiner)),
            ("{parent}", self.parent.to_owned()),
            ("{key}", self.key.join(joiner)),
        ]
    }

    /// The pattern that `name` follows, if all of it is parts and the usual affixes.
    fn pattern_of(&self, name: &str) -> Option<Pattern> {
        JOINERS.into_iter().find_map(|joiner| {
            let (mut parts, mut rest, mut words) = (self.parts(joiner).to_vec(), name, Vec::new());
            while !rest.is_empty() {
                let after = |it: &str| {
                    let after = rest.strip_prefix(it).filter(|_| !it.is_empty())?;
                    after.strip_prefix('_').or(after.is_empty().then_some(after))
                };
                let word = rest.split('_').next()?;
                let (word, next) = match parts.iter().position(|it| after(&it.1).is_some()) {
                    Some(at) => (parts[at].0, after(&parts.remove(at).1)?),
                    None if AFFIXES.contains(&&*word.to_lowercase()) => (word, after(word)?),
                    None => return None,
                };
                words.push(word);
                rest = next;
            }
            let joiner = (self.columns.len() > 1).then_some(joiner);
            words
                .iter()
                .any(|it| it.starts_with('{'))
                .then(|| Pattern { template: words.join("_"), joiner })
        })
    }

    fn name(&self, template: &str, joiner: &str) -> String {
        let parts = self.parts(joiner);
        let word = |word: &'_ str| {
            parts.iter().find(|it| it.0 == word).map_or(word.to_owned(), |it| it.1.clone())
        };
        template.split('_').map(word).collect::<Vec<_>>().join("_")
    }
}

pub(super) fn names_of(table: &Relation, columns: &[Id]) -> Vec<String> {
    columns.iter().map(|&it| table.column_name(it).to_owned()).collect()
}

/// The patterns that a table's indexes and foreign keys are named by.
pub(super) fn patterns(catalog: &Catalog, table: &Relation) -> Vec<(Named, Pattern, Location)> {
    let indexes = table.indexes.iter().filter(|it| it.made_for.is_none()).filter_map(|index| {
        let kind = match index.kind {
            IndexKind::Primary => Named::PrimaryKey,
            IndexKind::Unique => Named::Unique,
            _ => Named::Index,
        };
        let columns = &names_of(table, &index.columns()?);
        let subject = Subject { table: &table.name, columns, ..Subject::default() };
        Some((kind, subject.pattern_of(&index.name)?, index.at.clone()))
    });
    let keys = table.foreign_keys().filter_map(|(constraint, key)| {
        let parent = catalog.get(key.table)?;
        let (columns, key) = (&names_of(table, &key.columns), &names_of(parent, &key.referenced));
        let subject = Subject { table: &table.name, columns, parent: &parent.name, key };
        Some((Named::ForeignKey, subject.pattern_of(&constraint.name)?, constraint.at.clone()))
    });
    // MySQL names an unnamed index for its first column, which is nobody's habit.
    indexes.chain(keys).filter(|it| it.1.template.contains('_')).collect()
}

pub(super) fn is_camel(name: &str) -> bool {
    name.as_bytes().windows(2).any(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase())
}

/// English plurals, as far as table names go.
pub(super) fn singular(name: &str) -> String {
    const ENDINGS: [(&str, &str); 13] = [
        ("people", "person"),
        ("children", "child"),
        ("movies", "movie"),
        ("statuses", "status"),
        ("ies", "y"),
        ("sses", "ss"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("xes", "x"),
        ("ss", "ss"),
        ("us", "us"),
        ("is", "is"),
        ("s", ""),
    ];
    let changed = ENDINGS.iter().find_map(|it| Some(name.strip_suffix(it.0)?.to_owned() + it.1));
    changed.filter(|it| !it.is_empty()).unwrap_or_else(|| name.to_owned())
}

/// A key's name with `{table}` for the table's. Nothing for a natural key, such as `code`.
pub(super) fn key_template(table: &str, column: &str) -> Option<String> {
    let rest = column.strip_prefix(&singular(table));
    let is_id = |it: &str| ["id", "uuid", "pk"].contains(&&*it.trim_matches('_').to_lowercase());
    match rest.filter(|it| is_id(it)) {
        Some(rest) => Some(format!("{{table}}{rest}")),
        None => is_id(column).then(|| column.to_owned()),
    }
}

impl Writer<'_> {
    pub(super) fn template(&self, kind: Named) -> &str {
        self.conventions.patterns.get(&kind).map_or(kind.default_template(), |it| &it.template)
    }

    /// A name that follows the pattern, fits the engine and is not taken.
    pub(super) fn derive_name(&mut self, kind: Named, subject: Subject<'_>) -> String {
        let joiner = self.conventions.patterns.get(&kind).and_then(|it| it.joiner);
        let usual = if self.template(kind).contains("_on_") { "_and_" } else { "_" };
        let whole = subject.name(self.template(kind), joiner.unwrap_or(usual));
        let (stem, ending) = whole
            .split_at(whole.rfind('_').filter(|it| whole.len() - it < 9).unwrap_or(whole.len()));
        let fitted = |number: usize| {
            let (mut stem, number) =
                (stem.to_owned(), if number == 0 { String::new() } else { number.to_string() });
            while !self.catalog.fits_name(&format!("{stem}{ending}{number}"))
                && stem.pop().is_some()
            {}
            format!("{stem}{ending}{number}")
        };
        let name = (0..).map(fitted).find(|it| !self.is_taken(it)).unwrap_or_default();
        self.reserved.push(name.clone());
        name
    }

    /// Anywhere in the database, which is stricter than some engines are.
    fn is_taken(&self, name: &str) -> bool {
        let catalog = self.catalog;
        self.reserved.iter().any(|it| catalog.same_name(it, name))
            || catalog.relations().any(|it| {
                it.same_name(&it.name, name) || it.index(name).is_some() || it.has_constraint(name)
            })
    }

    /// Words as the name of a column: `created_at` or `createdAt`.
    pub(super) fn compound(&self, words: &[&str]) -> String {
        let mut name = String::new();
        let mut follows_lower = false;
        for character in words.join("_").chars() {
            name.extend((follows_lower && character.is_uppercase()).then_some('_'));
            name.extend(character.to_lowercase());
            follows_lower = character.is_lowercase();
        }
        if !self.conventions.camel_columns {
            return name;
        }
        let mut words = name.split('_');
        let first = words.next().unwrap_or_default().to_owned();
        words.fold(first, |name, word| name + &capitalised(word))
    }
}
