//! Active Record, and the database drivers of Ruby.

use std::collections::HashSet;
use std::sync::OnceLock;

use forewarn_code::{Grammar, Index, field};

use super::{Access, Queries, Site};
use crate::data::sql::words::{Words, first_word};
use crate::optimize::syntax::Chain;

static BUILDERS: Words = Words::new(
    "where not order joins includes preload limit offset select group distinct all unscoped lock",
);
static RUNNERS: Words = Words::new(
    "find find_by find_by! first first! last take count exists? pluck pick sum maximum minimum \
     average create create! update_all delete_all destroy_all find_or_create_by find_or_create_by! \
     find_or_initialize_by to_a each map any? empty? size ids",
);
/// They ask the database even when an association's rows are loaded.
static NEVER_CACHED: Words = Words::new("count exists? find_by find_by! maximum minimum");

/// A project's models and associations, found when first asked for.
#[derive(Default)]
pub(in crate::optimize) struct Records(OnceLock<Known>);

#[derive(Default)]
struct Known {
    models: HashSet<String>,
    associations: HashSet<String>,
}

impl Records {
    fn known(&self, index: &Index) -> &Known {
        self.0.get_or_init(|| {
            let mut known = Known::default();
            let files = index.files().filter(|it| it.grammar == Grammar::Ruby);
            let files: Vec<_> = files.collect();
            // Each round finds the heirs of the last one's.
            for _ in 0..3 {
                for class in files.iter().flat_map(|it| &it.facts.definitions) {
                    let is_model = class.bases.iter().any(|base| match &base[..] {
                        [module, _] if module == "ActiveRecord" => base[1] == "Base",
                        [.., name] => name == "ApplicationRecord" || known.models.contains(&**name),
                        [] => false,
                    });
                    known.models.extend(is_model.then(|| class.name.to_string()));
                }
            }
            let declared = files.iter().flat_map(|it| it.text.split("has_many :").skip(1));
            known.associations.extend(declared.map(|it| first_word(it).to_owned()));
            known
        })
    }
}

impl<'t> Queries<'_, 't> {
    pub(super) fn in_ruby(&self, chain: &Chain<'t>, site: Site<'_, 't>) -> Option<Access> {
        let (last, before) = (chain.last(), chain.before());
        if let Some(access) = self.sql_given(&last) {
            let runs = ["exec", "select_", "query", "find_by_sql"]
                .iter()
                .any(|it| last.name.starts_with(it));
            return runs.then_some(access);
        }
        if !RUNNERS.has(last.name) && !last.name.starts_with("find_by_") {
            return None;
        }
        let known = self.records.known(self.index);
        let built = before.iter().rev().take_while(|it| BUILDERS.has(it.name)).count();
        let (source, builders) = before.split_at(before.len() - built);
        let is_narrowed = builders.iter().any(|it| it.name == "where");
        let has_block = field(site.node, "block").is_some()
            || last.given().iter().any(|it| it.kind() == "block_argument");
        let source = source.last()?;
        // A relation in a variable keeps its rows once it has loaded them.
        let is_kept = chain.borrowed == before.len();
        let is_uncached = NEVER_CACHED.has(last.name) && !has_block;
        let runs = match is_kept {
            true => is_uncached && (is_narrowed || known.models.contains(source.name)),
            false if known.models.contains(source.name) || is_narrowed => true,
            false => source.is_call && known.associations.contains(source.name) && is_uncached,
        };
        runs.then(|| Access::of_verb(last.name))
    }
}
