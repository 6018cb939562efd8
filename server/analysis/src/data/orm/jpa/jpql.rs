//! The entities and properties in a JPQL query.

use std::collections::HashMap;

use tree_sitter::Node;

use super::syntax::pieces;
use super::{ORM, Reader};
use crate::data::orm::reading::naming::is_capitalised;
use crate::data::orm::reading::{Holds, Trail, Word, fragment, is_in, note};

const CLAUSES: &str =
    "cross fetch group having inner join left on order outer right set where with";

impl<'a> Reader<'a, '_> {
    pub(super) fn jpql(&mut self, query: Node<'a>) {
        let tokens =
            Vec::from_iter(pieces(self.source, query).into_iter().flat_map(fragment::tokens));
        let lower = Vec::from_iter(tokens.iter().map(|it| it.text.to_lowercase()));
        let (mut aliases, mut entities) = (HashMap::<String, Option<Trail>>::new(), Vec::new());
        let mut is_in_from = false;
        for (at, token) in tokens.iter().enumerate().skip(1) {
            let before = lower[at - 1].as_str();
            is_in_from =
                before == "from" || (is_in_from && !is_in(before, "select where group order set"));
            if !(is_in(before, "from join fetch update") || (is_in_from && before == ","))
                || lower[at] == "fetch"
            {
                continue;
            }
            let rows = match token.text.rsplit('.').next().filter(|it| is_capitalised(it)) {
                Some(name) => {
                    entities.push(Trail::new(name, Holds::Row));
                    note(self.facts, ORM, &entities[entities.len() - 1], token.range);
                    entities.last().cloned()
                }
                None => self.path(&aliases, *token),
            };
            let alias =
                lower.get(at + 1 + usize::from(lower.get(at + 1).is_some_and(|it| it == "as")));
            if let Some(alias) =
                alias.filter(|it| it.starts_with(char::is_alphabetic) && !is_in(it, CLAUSES))
            {
                // Two subqueries may give one alias to different entities.
                let differs = aliases.get(alias).is_some_and(|it| *it != rows);
                aliases.insert(alias.clone(), rows.filter(|_| !differs));
            }
        }
        for (at, token) in tokens.iter().enumerate() {
            let is_bare = token.is_name()
                && !is_capitalised(token.text)
                && !aliases.contains_key(&lower[at])
                && aliases.len() <= 1
                && lower[..at].last().is_some_and(|it| it != "as")
                && !is_in(&lower[at], CLAUSES)
                && lower.get(at + 1).is_none_or(|it| it != "(");
            match &entities[..] {
                [only] if is_bare => drop(self.field(only, token.text, token.range)),
                _ => drop(self.path(&aliases, *token)),
            }
        }
    }

    fn path(&mut self, aliases: &HashMap<String, Option<Trail>>, path: Word<'a>) -> Option<Trail> {
        let mut names = path.split(".");
        let start = aliases.get(&names.next()?.text.to_lowercase())?.clone()?;
        names.try_fold(start, |owner, it| self.field(&owner, it.text, it.range))
    }
}
