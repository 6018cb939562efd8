//! The schema where the migrations that are replayed do not show all of it.

use std::path::Path;
use std::sync::Arc;

use forewarn_analysis::Codebase;
use forewarn_analysis::data::supposed_tables;
use forewarn_analysis::discover::{self, Sketch, Tree};
use forewarn_base::{Direction, Execution};
use forewarn_schema::{Catalog, Environment, Step};

use super::schema::{History, Schema, Source, Table, tables};
use crate::error::guard;
use crate::pools::in_pool;

impl Schema {
    /// A `db/schema.rb` stands for the histories beside it, unless they are whole.
    pub(super) fn add_rails_dump(&mut self, tree: &Tree<'_>, dump: &Path) {
        let Some(folder) = dump.parent() else { return };
        let (path, main) = (tree.spell(dump), tree.spell(&folder.join("migrate")));
        let folder = tree.spell(folder);
        let is_beside = |dir: &str| Path::new(dir).parent() == Some(Path::new(&folder));
        let is_own = |it: &Table| it.history.as_deref().is_some_and(is_beside);
        let mut beside = self.histories.iter().filter(|it| is_beside(&it.dir)).peekable();
        let is_whole = beside.peek().is_some()
            && beside.all(|it| it.complete)
            && self.tables.iter().all(|it| it.certain || !is_own(it));
        let dumped = discover::rails_tables(tree, dump);
        if is_whole || dumped.is_empty() {
            return;
        }
        self.tables.retain(|it| !is_own(it));
        self.histories.retain(|it| it.dir == main || !is_beside(&it.dir));
        let dir = match self.histories.iter_mut().find(|it| it.dir == main) {
            Some(history) => {
                history.complete = true;
                main
            }
            None => {
                self.histories.push(History {
                    dir: path.clone(),
                    summary: "rails".into(),
                    migrations: 1,
                    path: path.clone(),
                    complete: true,
                    not_analysed: None,
                });
                path
            }
        };
        let table = |it| Table { certain: true, history: Some(dir.clone()), ..sketched(it) };
        self.tables.extend(dumped.into_iter().map(table));
    }

    /// For a project with no table yet: the first of these that shows any.
    pub(super) fn suppose(
        &mut self,
        tree: &Tree<'_>,
        code: &Codebase,
        is_code: &(dyn Fn(&Path) -> bool + Sync),
    ) {
        for source in [Source::Liquibase, Source::Models, Source::Strings] {
            self.tables = match source {
                Source::Liquibase => {
                    discover::liquibase_tables(tree).into_iter().map(sketched).collect()
                }
                Source::Models => of_models(tree, code, is_code),
                Source::Strings => guard(|| of_strings(tree, code)).unwrap_or_default(),
            };
            if !self.tables.is_empty() {
                self.supposed_from = Some(source);
                return;
            }
        }
    }
}

fn sketched(Sketch { name, columns, references, place }: Sketch) -> Table {
    let references = references.into_iter().collect();
    Table { name, columns, references, certain: false, view: false, history: None, place }
}

fn of_models(
    tree: &Tree<'_>,
    code: &Codebase,
    is_code: &(dyn Fn(&Path) -> bool + Sync),
) -> Vec<Table> {
    let supposed = in_pool(|| supposed_tables(code, is_code)).into_iter();
    let sketches = supposed.map(|(table, at)| Sketch {
        name: table.name.into(),
        columns: table.columns.into_iter().map(Into::into).collect(),
        references: Default::default(),
        place: tree.locate(&at),
    });
    sketches.map(sketched).collect()
}

fn of_strings(tree: &Tree<'_>, code: &Codebase) -> Vec<Table> {
    let mut catalog = Catalog::new(&Environment::default());
    let (execution, direction) = (Execution::default(), Direction::Up);
    for (path, text, scripts) in discover::embedded_sql(tree, code) {
        let path = &Arc::<Path>::from(path);
        for range in scripts {
            let script = &forewarn_sql::parse(text.clone(), range, None);
            catalog.advance(Step { path, script, execution, direction, translation: None });
        }
    }
    let mut all = tables(tree, None, &catalog);
    all.retain(|it| !it.columns.is_empty());
    all.into_iter().map(|it| Table { certain: false, ..it }).collect()
}
