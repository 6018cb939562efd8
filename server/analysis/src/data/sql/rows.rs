//! Columns that are read by name from the rows of a known query.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use forewarn_base::TextRange;
use forewarn_code::facts::DefinitionKind;
use forewarn_code::{File, Found, Index, Symbol};
use smol_str::SmolStr;

use super::Facts;
use super::matching::{Statement, Trust};
use super::read::{Mention, Origin};
use super::words::first_word;

#[derive(Debug, Default)]
pub struct Rows {
    pub reads: Vec<Read>,
    pub mappers: Vec<Mapper>,
    pub ties: Vec<Tie>,
}

/// By its position in the file's facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Giver {
    Query(usize),
    Mapper(usize),
}

#[derive(Debug)]
pub struct Read {
    pub giver: Giver,
    /// The column's name, or the dotted name of a constant that holds it.
    pub key: SmolStr,
    pub is_constant: bool,
    pub range: TextRange,
}

/// A class, method or constant that takes its rows from queries elsewhere.
#[derive(Debug)]
pub struct Mapper {
    pub name: TextRange,
    /// The `T` of `RowMapper<T>`.
    pub makes: Option<SmolStr>,
}

/// A query whose rows go to what a dotted name stands for, if that is a mapper.
#[derive(Debug)]
pub struct Tie {
    pub query: usize,
    pub mapper: SmolStr,
    pub range: TextRange,
    /// It holds only if the mapper makes this type.
    pub wants: Option<SmolStr>,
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
    let mut mappers = HashMap::new();
    for (number, (path, facts)) in files.iter().enumerate() {
        for (at, it) in facts.rows.mappers.iter().enumerate() {
            mappers.insert((*path, it.name), ((number, Giver::Mapper(at)), &it.makes));
        }
        let has_rows = |it: &&Statement<'a>| {
            let result = &it.reading.result;
            it.trust > Trust::Foreign && !(result.named.is_empty() && result.whole.is_empty())
        };
        for it in statements[number].iter().filter(has_rows) {
            given.entry((number, Giver::Query(it.position))).or_default().push(it);
        }
    }
    // Drivers differ too in which statement's rows they give.
    given.retain(|_, it| it.len() == 1);
    for (number, (path, facts)) in files.iter().enumerate() {
        let tied = |tie: &Tie| {
            let named = symbol(index, index.file(path)?, &tie.mapper, tie.range)?;
            let (giver, makes) = mappers.get(&(&named.file.path, named.definition().name_range))?;
            (tie.wants.is_none() || tie.wants == **makes).then_some(*giver)
        };
        for tie in &facts.rows.ties {
            if let Some(statement) = given.get(&(number, Giver::Query(tie.query))).map(|it| it[0])
                && let Some(mapper) = tied(tie)
            {
                given.entry(mapper).or_default().push(statement);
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
