//! Creating, renaming and dropping tables, and the table that joins two.

use forewarn_base::{Dialect, capitalised};

use super::columns::Defined;
use super::conventions::{Generation, Key};
use super::naming::{self, Named, Subject};
use super::operations::{
    CreateTable, DropTable, KeyAction, ManyToMany, NewColumn, Reference, RenameTable,
};
use super::types::{Family, Typed};
use super::writer::{Piece, Writer};
use crate::catalog::{DEFAULT_SCHEMA, DataType, Relation};

impl Writer<'_> {
    pub(super) fn create_table(&mut self, create: &CreateTable, at: &str) -> Option<Vec<Piece>> {
        let table = self.new_table(&create.table, DEFAULT_SCHEMA, &format!("{at}.table"));
        let paths = (0..).map(|index| format!("{at}.columns[{index}]"));
        let columns = create.columns.iter().cloned().zip(paths).collect();
        // Under a bad name, the columns are still worth checking.
        self.build_table(table.unwrap_or_default(), columns, create, at)
    }

    /// Each column comes with its path.
    fn build_table(
        &mut self,
        mut table: Relation,
        mut columns: Vec<(NewColumn, String)>,
        create: &CreateTable,
        at: &str,
    ) -> Option<Vec<Piece>> {
        if self.conventions.table_options == "STRICT" {
            table.set_option("strict", "");
        }
        let key = self.choose_key(&table, &mut columns, create, at);
        let mut defined = self.define_all(&mut table, &columns, &key)?;
        defined.extend(self.timestamps(&table, create.timestamps));
        if defined.is_empty() {
            return self.conflict("a table with no key needs a column", &format!("{at}.columns"));
        }
        self.columns(&table, &key, &format!("{at}.primaryKey"))?;
        let mut elements: Vec<String> = defined.iter().map(|it| it.sql.clone()).collect();
        if !key.is_empty() && !defined.iter().any(|it| it.states_key) {
            let subject = Subject { table: &table.name, columns: &key, ..Subject::default() };
            let name =
                match self.template(Named::PrimaryKey) == Named::PrimaryKey.default_template() {
                    true => String::new(),
                    false => format!(
                        "CONSTRAINT {} ",
                        self.catalog.quote(&self.derive_name(Named::PrimaryKey, subject))
                    ),
                };
            elements.push(format!("{name}PRIMARY KEY ({})", self.list(&key)));
        }
        let mut indexes = Vec::new();
        for (column, path) in &columns {
            let names = [column.name.clone()];
            if column.unique && key != names {
                match self.conventions.unique_by_index {
                    true => indexes.push(self.index(&table, &names, Named::Unique, None)),
                    false => elements.push(self.unique_constraint(&table, &names, None)),
                }
            }
            let Some(reference) = &column.references else { continue };
            let Some(link) = self.link(&table, &names, reference, &key, path) else { continue };
            if self.wants_index(reference) && !column.unique && key.first() != Some(&column.name) {
                indexes.push(self.index(&table, &names, Named::Index, None));
            }
            elements.push(link.table_constraint);
        }
        let (name, options) = (self.name_of(&table), &self.conventions.table_options);
        let sql = format!("CREATE TABLE {name} (\n  {}\n) {options}", elements.join(",\n  "));
        let statements = [vec![sql.trim_end().to_owned()], indexes].concat();
        Some(vec![Piece { statements, ..String::new().into() }])
    }

    /// The key's columns. If the batch names none, the usual one is put first.
    fn choose_key(
        &mut self,
        table: &Relation,
        columns: &mut Vec<(NewColumn, String)>,
        create: &CreateTable,
        at: &str,
    ) -> Vec<String> {
        let marked: Vec<String> =
            columns.iter().filter(|it| it.0.primary_key).map(|it| it.0.name.clone()).collect();
        match &create.primary_key {
            Some(listed) if marked.is_empty() || marked == *listed => listed.clone(),
            Some(_) => {
                let message =
                    "`primaryKey` lists other columns than those that are marked as the key";
                self.conflict(message, &format!("{at}.primaryKey")).unwrap_or(marked)
            }
            None if !marked.is_empty() => marked,
            None => {
                let name = self.usual_key().name.replace("{table}", &naming::singular(&table.name));
                let given = columns.iter().find(|it| it.0.name.eq_ignore_ascii_case(&name));
                vec![given.map(|it| it.0.name.clone()).unwrap_or_else(|| {
                    let column = NewColumn { name: name.clone(), ..NewColumn::default() };
                    columns.insert(0, (column, at.to_owned()));
                    name
                })]
            }
        }
    }

    /// Adds the columns to `table`. The key goes first, since another may take its type.
    fn define_all(
        &mut self,
        table: &mut Relation,
        columns: &[(NewColumn, String)],
        key: &[String],
    ) -> Option<Vec<Defined>> {
        let mut order: Vec<usize> = (0..columns.len()).collect();
        order.sort_by_key(|&at| {
            (
                !key.contains(&columns[at].0.name),
                columns[at].0.ty.is_none() && columns[at].0.references.is_some(),
            )
        });
        let mut defined = vec![None; columns.len()];
        for at in order {
            let (column, path) = &columns[at];
            defined[at] = self.define(table, column, key, path);
            let ty = defined[at].as_ref().map(|it: &Defined| it.ty.clone()).unwrap_or_default();
            let name = column.name.as_str().into();
            table.columns.push(crate::catalog::Column { name, ty, ..Default::default() });
        }
        defined.into_iter().collect()
    }

    pub(super) fn usual_key(&self) -> Key {
        let (sql, generation) = match self.catalog.dialect() {
            Some(Dialect::Postgres) => ("bigint", Generation::Identity { always: false }),
            Some(Dialect::Sqlite) => ("integer", Generation::RowId),
            _ => ("bigint", Generation::AutoIncrement),
        };
        let typed = Typed { sql: sql.into(), ty: DataType::named(sql) };
        self.conventions.key.clone().unwrap_or(Key { name: "id".into(), typed, generation })
    }

    /// Those that the batch does not define itself.
    fn timestamps(&mut self, table: &Relation, wanted: Option<bool>) -> Vec<Defined> {
        let letters = |it: &str| it.to_lowercase().replace('_', "");
        let lacks = |name: &str| table.columns.iter().all(|it| letters(&it.name) != letters(name));
        let (catalog, usual) = (self.catalog, &self.conventions.timestamps);
        match wanted {
            Some(false) => Vec::new(),
            Some(true) if usual.is_empty() => {
                let names = ["created", "updated"].map(|it| self.compound(&[it, "at"]));
                let define = |name: String| {
                    let (ty, default_expression) = (Some("timestamp".into()), Some("now".into()));
                    let nullable = Some(false);
                    let column =
                        NewColumn { name, ty, nullable, default_expression, ..Default::default() };
                    self.define(table, &column, &[], "")
                };
                names.into_iter().filter(|it| lacks(it)).filter_map(define).collect()
            }
            _ => {
                let copy = |it: &crate::catalog::Column| Defined {
                    sql: format!("{} {}", catalog.quote(&it.name), catalog.restated(it)),
                    ty: it.ty.clone(),
                    states_key: false,
                };
                usual.iter().filter(|it| lacks(&it.name)).map(copy).collect()
            }
        }
    }

    pub(super) fn rename_table(&mut self, rename: &RenameTable, at: &str) -> Option<Vec<Piece>> {
        let (table, path) =
            (self.table(&rename.table, &format!("{at}.table"))?, format!("{at}.to"));
        let new = self.new_table(&rename.to, &table.schema, &path)?;
        if new.schema != table.schema {
            let help = "give the new name without a schema";
            return self.unsupported("a rename cannot move a table to another schema", help, &path);
        }
        Some(vec![self.alter(&table, &format!("RENAME TO {}", self.catalog.quote(&new.name)))])
    }

    pub(super) fn drop_table(&mut self, drop: &DropTable, at: &str) -> Option<Vec<Piece>> {
        let table = self.table(&drop.table, &format!("{at}.table"))?;
        Some(vec![format!("DROP TABLE {}", self.name_of(&table)).into()])
    }

    pub(super) fn many_to_many(&mut self, join: &ManyToMany, at: &str) -> Option<Vec<Piece>> {
        let paths = [format!("{at}.table"), format!("{at}.to")];
        let ends = [self.table(&join.table, &paths[0]), self.table(&join.to, &paths[1])];
        let [Some(left), Some(right)] = &ends else { return None };
        let keys = [self.lone_key(left, &paths[0]), self.lone_key(right, &paths[1])];
        let [Some(left_key), Some(right_key)] = &keys else { return None };
        let stem = naming::singular(&left.name);
        let usual = match naming::is_camel(&left.name) || left.name.starts_with(char::is_uppercase)
        {
            true => stem + &capitalised(&right.name),
            false => format!("{stem}_{}", right.name),
        };
        let name = join.through.as_ref().unwrap_or(&usual);
        let table = self.new_table(name, &left.schema, &format!("{at}.through"))?;
        let related = if left.id == right.id { "related" } else { "" };
        let names = join.columns.clone().unwrap_or_else(|| {
            vec![
                self.pointer_name("", left, left_key),
                self.pointer_name(related, right, right_key),
            ]
        });
        let column = |(index, (name, end)): (usize, (&String, &&std::sync::Arc<Relation>))| {
            // The key's index serves the first column, and the second needs its own.
            let (on_delete, index_wanted) = (Some(KeyAction::Cascade), Some(true));
            let to = Reference {
                table: end.label(),
                on_delete,
                index: index_wanted,
                ..Default::default()
            };
            let column =
                NewColumn { name: name.clone(), references: Some(to), ..Default::default() };
            (column, format!("{at}.columns[{index}]"))
        };
        let columns = names.iter().zip(&[left, right]).enumerate().map(column).collect();
        let create = CreateTable {
            table: table.label(),
            columns: Vec::new(),
            primary_key: Some(names.clone()),
            timestamps: Some(false),
            accept: Vec::new(),
        };
        let (count, pieces) = (self.problems.len(), self.build_table(table, columns, &create, at));
        // The names of its columns are strings in the batch, and have no fields.
        for problem in &mut self.problems[count..] {
            problem.path.truncate(problem.path.trim_end_matches(".name").len());
        }
        pieces
    }

    fn lone_key(&mut self, table: &Relation, path: &str) -> Option<String> {
        match &self.key_names(table)[..] {
            [key] => Some(key.clone()),
            _ => {
                let message = format!("`{}` has no primary key of one column", table.label());
                self.unsupported(&message, "make the joining table with `createTable`", path)
            }
        }
    }

    /// The name of a column that points at `table`: `user_id`.
    fn pointer_name(&self, prefix: &str, table: &Relation, key: &str) -> String {
        let stem = naming::singular(&table.name);
        let has_stem = key.to_lowercase().starts_with(&stem.to_lowercase());
        let words = [prefix, if has_stem { "" } else { &stem }, key];
        self.compound(&words.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>())
    }

    /// How a key of this type is numbered, if it can be.
    pub(super) fn counter(&self, ty: &DataType) -> Option<Generation> {
        let generation = match (self.catalog.dialect()?, self.usual_key().generation) {
            (Dialect::Postgres, it @ (Generation::Serial | Generation::Identity { .. })) => it,
            (Dialect::Postgres, _) => Generation::Identity { always: false },
            (Dialect::Sqlite, it) if it != Generation::AutoIncrement => Generation::RowId,
            _ => Generation::AutoIncrement,
        };
        (self.catalog.family_of(ty) == Family::Integer).then_some(generation)
    }
}
