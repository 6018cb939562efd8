//! Columns that are read by name from the rows of a known query.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use forewarn_base::TextRange;
use forewarn_code::facts::DefinitionKind;
use forewarn_code::{File, Found, Index, Symbol};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::Facts;
use super::matching::{Statement, Trust};
use super::read::{Mention, Origin};
use super::words::first_word;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Rows {
    pub reads: Vec<Read>,
    pub mappers: Vec<Mapper>,
    pub ties: Vec<Tie>,
}

/// By its position in the file's facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Giver {
    Query(usize),
    Mapper(usize),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Read {
    pub giver: Giver,
    /// The column's name, or the dotted name of a constant that holds it.
    pub key: SmolStr,
    pub is_constant: bool,
    pub range: TextRange,
}

/// A class, method or constant that takes its rows from queries elsewhere.
#[derive(Debug, Serialize, Deserialize)]
pub struct Mapper {
    pub name: TextRange,
    /// The `T` of `RowMapper<T>`.
    pub makes: Option<SmolStr>,
}

/// A query whose rows go to what a dotted name stands for, if that is a mapper.
#[derive(Debug, Serialize, Deserialize)]
pub struct Tie {
    pub query: usize,
    /// Nothing for one that is registered out of sight.
    pub mapper: Option<SmolStr>,
    pub range: TextRange,
    /// It holds only if the mapper makes this type.
    pub wants: Option<SmolStr>,
}

/// With the position of its file.
type Placed = (usize, Giver);

struct Mappers<'a> {
    index: &'a Index,
    by_place: HashMap<(&'a Path, TextRange), (Placed, &'a Mapper)>,
    /// By the project's own type that they make.
    by_type: HashMap<(&'a Path, usize), Vec<Placed>>,
}

impl<'a> Mappers<'a> {
    fn of(index: &'a Index, files: &[(&'a Arc<Path>, &'a Facts)]) -> Self {
        let mut all = Self { index, by_place: HashMap::new(), by_type: HashMap::new() };
        for (number, &(path, facts)) in files.iter().enumerate() {
            for (at, it) in facts.rows.mappers.iter().enumerate() {
                let placed = (number, Giver::Mapper(at));
                all.by_place.insert((path, it.name), (placed, it));
                if let Some((file, makes)) = index.file(path).zip(it.makes.as_ref())
                    && let Some(made) = symbol(index, file, makes, it.name)
                {
                    all.by_type.entry(made.id()).or_default().push(placed);
                }
            }
        }
        all
    }

    /// Those that a query's ties name, or else the only one that makes the type it wants.
    fn tied(&self, file: &'a File, ties: &[Tie]) -> Vec<Placed> {
        let named = |tie: &Tie| {
            let it = symbol(self.index, file, tie.mapper.as_ref()?, tie.range)?;
            let (placed, mapper) =
                self.by_place.get(&(&*it.file.path, it.definition().name_range))?;
            (tie.wants.is_none() || tie.wants == mapper.makes).then_some(*placed)
        };
        let only = |tie: &Tie| {
            let wanted = symbol(self.index, file, tie.wants.as_ref()?, tie.range)?;
            self.by_type.get(&wanted.id()).filter(|it| it.len() == 1).map(|it| it[0])
        };
        let all = Vec::from_iter(ties.iter().filter_map(named));
        if !all.is_empty() {
            return all;
        }
        ties.iter().filter(|it| it.mapper.is_none()).filter_map(only).collect()
    }
}

/// What a dotted name stands for at a place, if that is one thing.
fn symbol<'a>(index: &'a Index, file: &'a File, name: &str, at: TextRange) -> Option<Symbol<'a>> {
    let (mut names, definitions) = (name.split('.'), &file.facts.definitions);
    let first = names.next()?;
    let holders = std::iter::successors(file.facts.holder(at), |&it| definitions[it].parent);
    let is_type = |it: &usize| {
        matches!(definitions[*it].kind, DefinitionKind::Class | DefinitionKind::Interface)
    };
    let start = holders
        .filter(is_type)
        .map(|it| index.member(&Found::of(Symbol { file, index: it }), first))
        .find(|it| it.symbols().any(|it| it.definition().kind != DefinitionKind::Constructor))
        .unwrap_or_else(|| index.in_scope(file, first));
    let found = names.fold(start, |owner, name| index.member(&owner, name));
    let mut all = found.symbols();
    all.next().filter(|_| all.next().is_none())
}

/// The word in `NAME = "word"`.
fn value<'a>(constant: Symbol<'a>) -> Option<&'a str> {
    let definition = constant.definition();
    let rest = constant.file.text.get(definition.name_range.end..)?;
    let rest = rest[rest.find(['=', ';', ',', '(', '\n'])?..].strip_prefix('=')?;
    let quoted = rest.trim_start().strip_prefix(['"', '\''])?;
    let word = first_word(quoted);
    let after = quoted[word.len()..].strip_prefix(['"', '\''])?.trim_start_matches(' ');
    let ends = [";", ",", "\n", "\r", "}", "#", "//", "as const", ".freeze"];
    (after.is_empty() || ends.iter().any(|it| after.starts_with(it))).then_some(word)
}

/// Of several columns with one name, drivers differ in which they give.
fn origins<'a>(statement: &Statement<'a>, name: &str) -> Vec<Origin<'a>> {
    let found = statement.reading.result.find(name);
    let table = |it: &Option<Origin<'a>>| it.map(|it| &it.table.name);
    let is_sure = statement.trust == Trust::Certain
        && found.windows(2).all(|it| table(&it[0]) == table(&it[1]));
    let as_sure = |it: Origin<'a>| Origin { is_certain: it.is_certain && is_sure, ..it };
    found.into_iter().flatten().map(as_sure).collect()
}

/// For each file, with their ranges in it.
pub fn mentions<'a>(
    index: &Index,
    files: &[(&Arc<Path>, &Facts)],
    statements: &[Vec<Statement<'a>>],
) -> Vec<Vec<Mention<'a>>> {
    let mut given: HashMap<(usize, Giver), Vec<&Statement<'a>>> = HashMap::new();
    for (number, statements) in statements.iter().enumerate() {
        let has_rows = |it: &&Statement<'a>| {
            let result = &it.reading.result;
            it.trust > Trust::Foreign && !(result.named.is_empty() && result.whole.is_empty())
        };
        for it in statements.iter().filter(has_rows) {
            given.entry((number, Giver::Query(it.position))).or_default().push(it);
        }
    }
    // Drivers differ too in which statement's rows they give.
    given.retain(|_, it| it.len() == 1);
    let mappers = Mappers::of(index, files);
    for (number, (path, facts)) in files.iter().enumerate() {
        let Some(file) = index.file(path) else { continue };
        for ties in facts.rows.ties.chunk_by(|a, b| a.query == b.query) {
            if let Some(statement) =
                given.get(&(number, Giver::Query(ties[0].query))).map(|it| it[0])
            {
                for mapper in mappers.tied(file, ties) {
                    given.entry(mapper).or_default().push(statement);
                }
            }
        }
    }
    let of_read = |number: usize, read: &Read| {
        let statements = given.get(&(number, read.giver))?;
        let name = if read.is_constant {
            value(symbol(index, index.file(files[number].0)?, &read.key, read.range)?)?
        } else {
            &read.key
        };
        let all = statements.iter().flat_map(|it| origins(it, name));
        Some(Vec::from_iter(all.map(|it| Mention::of_column(it, read.range))))
    };
    let of_file = |number: usize| {
        files[number].1.rows.reads.iter().filter_map(|it| of_read(number, it)).flatten().collect()
    };
    (0..files.len()).map(of_file).collect()
}
