//! A table's builder. Whatever the order of its calls, Knex first adds columns, then alters columns,
//! and then does the rest.

use forewarn_base::TextRange;
use forewarn_code::{Kind, Node};
use forewarn_schema::Reach;

use super::calls::{Chain, Handle, Link, Operation, is_false, is_true};
use super::column::{self, Column};
use super::spelling::Spelling;
use super::step::{Action, Step};
use super::{advice, keys, refusals, sqlite};
use crate::sql::Sql;

pub(super) struct Table<'a> {
    pub spelling: Spelling,
    pub schema: Option<&'a str>,
    /// As the code spells it, which is what generated names start with.
    pub name: &'a str,
    /// Quoted, with its schema.
    pub sql: String,
    /// As the catalog has it.
    pub stored: String,
    /// CREATE TABLE takes its keys and checks.
    pub is_new: bool,
    pub columns: Vec<Column>,
    /// The calls that are not columns, with those that modifiers such as `unique` stand for.
    pub calls: Vec<Chain>,
    call: &'a Link,
    /// What cannot be modelled.
    gaps: Vec<Step>,
    refused: Vec<Step>,
}

impl<'a> Table<'a> {
    pub fn new(
        spelling: Spelling,
        schema: Option<&'a str>,
        name: &'a str,
        operation: &'a Operation,
    ) -> Self {
        let path = schema.map_or_else(|| name.to_owned(), |schema| format!("{schema}.{name}"));
        let mut table = Self {
            spelling,
            schema,
            name,
            sql: spelling.name(&path),
            stored: spelling.stored(&path),
            is_new: matches!(
                operation.link.name.as_str(),
                "createTable" | "createTableIfNotExists"
            ),
            columns: Vec::new(),
            calls: Vec::new(),
            call: &operation.link,
            gaps: Vec::new(),
            refused: Vec::new(),
        };
        let known = operation.chains.iter().filter_map(|it| table.known_part(it));
        let mut columns = Vec::new();
        for chain in known.collect::<Vec<_>>().into_iter().flat_map(timestamps) {
            if column::is_type(&chain.first.name) {
                table.calls.extend(keys::implied(&chain));
                columns.push(chain);
            } else {
                table.calls.push(chain);
            }
        }
        let has_key = table.calls.iter().any(|it| it.first.name == "primary");
        for chain in columns {
            match Column::read(spelling, schema, &chain, has_key) {
                Some(column) => table.columns.push(column),
                None => table.gaps.push(table.not_modelled(&chain)),
            }
        }
        table
    }

    pub fn gap(&self, range: TextRange, reason: String) -> Step {
        Step::unknown(range, reason, Reach::Tables(vec![self.stored.clone()]))
    }

    fn not_modelled(&self, chain: &Chain) -> Step {
        self.gap(chain.range, format!("this use of `{}` is not modelled", chain.first.name))
    }

    /// A column is kept without the modifiers that are not known. Anything else is kept whole or not at all.
    fn known_part(&mut self, chain: &Chain) -> Option<Chain> {
        let creates = self.call.name.starts_with("create");
        if let Some(reason) = refusals::of_chain(self.spelling, chain, creates) {
            self.refused.push(Step::new(chain.range, Action::Refuse(reason)));
            let is_column = column::is_type(&chain.first.name);
            return is_column.then(|| Chain { rest: Vec::new(), ..chain.clone() });
        }
        let fault = |link: &Link, is_modifier: bool| match &link.name {
            name if link.is_conditional => {
                Some(format!("whether `{name}` is called is decided at run time"))
            }
            name if is_modifier && !column::is_modifier(name) => {
                Some(format!("`{name}` is not modelled"))
            }
            name if name == "comment" || link.is_known() => None,
            name => Some(format!("what `{name}` does is known only at run time")),
        };
        let first = fault(&chain.first, false);
        let Some(reason) =
            first.clone().or_else(|| chain.rest.iter().find_map(|it| fault(it, true)))
        else {
            return Some(chain.clone());
        };
        self.gaps.push(self.gap(chain.range, reason));
        let (mut rest, left): (Vec<_>, Vec<_>) =
            chain.rest.iter().cloned().partition(|it| fault(it, true).is_none());
        // Without its default, a required column would seem to fail.
        if left.iter().any(column::is_default) {
            rest.retain(|it| !it.name.starts_with("notNull"));
        }
        let is_kept = first.is_none()
            && column::is_type(&chain.first.name)
            && chain.last(&["alter"]).is_none();
        is_kept.then(|| Chain { rest, ..chain.clone() })
    }

    /// `like` is the table that `createTableLike` copies.
    pub fn steps(mut self, like: Option<&str>) -> Vec<Step> {
        let (altered, added): (Vec<&Column>, Vec<&Column>) =
            self.columns.iter().partition(|it| it.alter.is_some());
        let new_types =
            self.columns.iter().filter_map(|it| Some(Step::send(it.range, it.new_type.clone()?)));
        let mut steps: Vec<Step> = self.refused.drain(..).chain(new_types).collect();
        let mut later = Vec::new();
        match like {
            Some(source) if self.spelling.is_postgres() => {
                let like = Sql::from(format!("LIKE {} INCLUDING ALL", self.spelling.name(source)));
                steps.push(self.create(
                    [like].into_iter().chain(added.iter().map(|it| self.element("", it))).collect(),
                ));
            }
            Some(source) => {
                let (table, source) = (&self.sql, self.spelling.name(source));
                steps.push(Step::send(
                    self.call.range,
                    match self.spelling.is_mysql() {
                        true => format!("CREATE TABLE {table} LIKE {source}"),
                        false => {
                            format!("CREATE TABLE {table} AS SELECT * FROM {source} WHERE 0 = 1")
                        }
                    },
                ));
                later = self.add(&added);
            }
            None if self.is_new && added.is_empty() && !self.gaps.is_empty() => {}
            None if self.is_new => {
                // A key may name a column that is not known.
                let keys =
                    if self.gaps.is_empty() { self.inline_constraints() } else { Vec::new() };
                steps.push(
                    self.create(added.iter().map(|it| self.element("", it)).chain(keys).collect()),
                );
            }
            None => later = self.add(&added),
        }
        later.extend(self.alter(&altered));
        later.extend(self.columns.iter().flat_map(|it| self.afterwards(it)));
        later.extend(
            self.calls
                .iter()
                .flat_map(|it| self.change(it).unwrap_or_else(|| vec![self.not_modelled(it)])),
        );
        steps.append(&mut self.gaps);
        steps.extend(later);
        steps
    }

    fn element(&self, words: &str, column: &Column) -> Sql {
        Sql::from(format!("{words}{} {}", self.spelling.name(&column.name), column.definition))
            .caused_by(column.range)
    }

    fn create(&self, elements: Vec<Sql>) -> Step {
        let condition = if self.call.name.ends_with("IfNotExists") { "IF NOT EXISTS " } else { "" };
        let mut sql = Sql::from(format!("CREATE TABLE {condition}{} (", self.sql))
            .then(Sql::joined(elements, ", "))
            .then(")");
        let setting =
            |name: &str| self.calls.iter().rev().find(|it| it.first.name == name)?.first.text(0);
        if self.spelling.is_mysql() {
            for (name, words) in [
                ("charset", "DEFAULT CHARACTER SET"),
                ("collate", "COLLATE"),
                ("engine", "ENGINE ="),
            ] {
                sql.push(setting(name).map(|it| format!(" {words} {it}")).unwrap_or_default());
            }
            sql.push(
                setting("comment")
                    .map(|it| format!(" COMMENT = {}", self.spelling.string(it)))
                    .unwrap_or_default(),
            );
        }
        sql.push(
            setting("inherits")
                .map(|it| format!(" INHERITS ({})", self.spelling.name(it)))
                .unwrap_or_default(),
        );
        Step::send(self.call.range, sql)
    }

    pub fn altering(&self, range: TextRange, change: impl Into<Sql>) -> Step {
        Step::send(range, Sql::from(format!("ALTER TABLE {} ", self.sql)).then(change))
    }

    /// The place of a statement about these columns, which a helper may have defined elsewhere.
    fn around(&self, columns: &[&Column]) -> TextRange {
        let all = columns.iter().map(|it| it.range).reduce(TextRange::cover);
        all.filter(|it| columns.len() == 1 || self.call.range.contains(*it))
            .unwrap_or(self.call.range)
    }

    /// One statement for them all.
    fn together(&self, words: &str, columns: &[&Column]) -> Option<Step> {
        let range = self.around(columns);
        let changes = Sql::joined(columns.iter().map(|it| self.element(words, it)), ", ");
        (!columns.is_empty()).then(|| self.altering(range, changes))
    }

    fn add(&self, columns: &[&Column]) -> Vec<Step> {
        let size = if self.spelling.is_sqlite() { 1 } else { columns.len().max(1) };
        columns
            .chunks(size)
            .filter_map(|it| self.together("ADD COLUMN ", it))
            .map(|it| it.advised(advice::ADD_COLUMN))
            .collect()
    }

    fn alter(&self, columns: &[&Column]) -> Vec<Step> {
        if columns.is_empty() {
            return Vec::new();
        }
        if self.spelling.is_postgres() {
            return columns.iter().flat_map(|it| self.alter_on_postgres(it)).collect();
        }
        if self.spelling.is_mysql() {
            return self
                .together("MODIFY ", columns)
                .map(|it| it.advised(advice::MODIFY))
                .into_iter()
                .collect();
        }
        let definition = |it: &&Column| (self.spelling.stored(&it.name), sqlite::definition(it));
        let edit = sqlite::Edit::Alter(columns.iter().map(definition).collect());
        let range = self.around(columns);
        vec![Step::new(range, Action::Rebuild(self.stored.clone(), edit))]
    }

    /// What is not said again is gone: the default, and NOT NULL.
    fn alter_on_postgres(&self, column: &Column) -> Vec<Step> {
        let changes = |option| !is_false(column.alter.as_ref().and_then(|it| it.option(0, option)));
        if changes("alterType") && (column.allowed.is_some() || column.is_counter) {
            let reason = "Knex sends invalid SQL to `alter` a column into an `enu` or `increments`: use `knex.raw`";
            return vec![Step::new(column.range, Action::Refuse(reason.to_owned()))];
        }
        let (name, ty) = (self.spelling.name(&column.name), &column.ty);
        let through = if ty.starts_with('"') { "::text" } else { "" };
        let sql = |change: &str| {
            Sql::from(format!("ALTER TABLE {} ALTER COLUMN {name} {change}", self.sql))
        };
        let stored = || (self.stored.clone(), self.spelling.stored(&column.name));
        let is_required = changes("alterNullable") && column.not_null;
        let actions = [
            Some(match column.default {
                Some(_) => Action::Incidental(sql("DROP DEFAULT")),
                None => Action::Send(sql("DROP DEFAULT")),
            }),
            changes("alterNullable").then(|| match is_required {
                true => Action::Release(sql("DROP NOT NULL"), stored()),
                false => Action::Send(sql("DROP NOT NULL")),
            }),
            changes("alterType")
                .then(|| Action::Send(sql(&format!("TYPE {ty} USING ({name}{through}::{ty})")))),
            column.default.as_ref().map(|it| Action::Send(sql(&format!("SET DEFAULT {it}")))),
            is_required.then(|| Action::RequireAgain(sql("SET NOT NULL"), stored())),
        ];
        actions.into_iter().flatten().map(|it| Step::new(column.range, it)).collect()
    }

    /// What a column needs statements of its own for.
    fn afterwards(&self, column: &Column) -> Vec<Step> {
        let name = self.spelling.name(&column.name);
        let comment = column
            .comment
            .iter()
            .map(|it| format!("COMMENT ON COLUMN {}.{name} IS {it}", self.sql));
        let mut steps: Vec<Step> =
            comment.map(|it| Step::new(column.range, Action::Incidental(it.into()))).collect();
        let mut unnamed = 0;
        for (name, test) in column.checks.iter().filter(|_| column.alter.is_some()) {
            unnamed += usize::from(name.is_none());
            let name =
                name.clone().unwrap_or_else(|| format!("{}_{}_{unnamed}", self.name, column.name));
            steps.push(
                self.altering(column.range, format!("ADD CONSTRAINT {name} CHECK ({test})"))
                    .advised(advice::CONSTRAINT),
            );
        }
        steps
    }
}

/// The two columns that `timestamps` stands for, and any other chain as it is.
fn timestamps(chain: Chain) -> Vec<Chain> {
    let (call, range) = (&chain.first, chain.range);
    if call.name != "timestamps" {
        return vec![chain];
    }
    let is_on = |at, key| is_true(call.option(0, key).or(call.argument(at)));
    let link = |name: &str, arguments| Link {
        name: name.to_owned(),
        arguments,
        range,
        is_conditional: false,
    };
    let now = Handle::Raw(0).node(range, Some(Node::of_str(range, "CURRENT_TIMESTAMP")));
    let not_null = link("nullable", vec![Node::new(range, Kind::Bool(false))]);
    let rest = if is_on(1, "defaultToNow") {
        vec![not_null, link("defaultTo", vec![now])]
    } else {
        Vec::new()
    };
    let method = if is_on(0, "useTimestamps") { "timestamp" } else { "datetime" };
    let column = |name| Chain {
        first: link(method, vec![Node::of_str(range, name)]),
        rest: rest.clone(),
        range,
    };
    timestamp_names(is_on(2, "useCamelCase")).map(column).into()
}

pub(super) fn timestamp_names(in_camel_case: bool) -> [&'static str; 2] {
    if in_camel_case { ["createdAt", "updatedAt"] } else { ["created_at", "updated_at"] }
}
