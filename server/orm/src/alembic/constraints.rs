//! Keys, checks and exclusions, whether a table, a column or an operation declares them.

use forewarn_base::TextRange;
use forewarn_code::{Call, Node};

use super::Session;
use super::arguments::{Arguments, Read, construct, names_in, unread};
use super::naming::Subject;
use super::tables::Table;
use super::types::Type;
use crate::sql::Sql;

#[derive(Clone)]
pub(super) struct Constraint {
    pub at: TextRange,
    /// Its key in a naming convention: `pk`, `fk`, `uq` or `ck`. Exclusions have `ex`.
    pub kind: &'static str,
    pub name: Option<String>,
    pub columns: Vec<String>,
    /// What follows its name.
    pub body: Sql,
    pub referent: Option<Referent>,
    /// `use_alter`, for which `create_table` leaves it out.
    pub is_left_out: bool,
    /// It comes with a `Boolean` or an `Enum`.
    pub is_of_type: bool,
}

#[derive(Clone)]
pub(super) struct Referent {
    pub table: Table,
    pub columns: Vec<String>,
    /// From REFERENCES on.
    pub sql: String,
}

impl Constraint {
    fn new(at: TextRange, kind: &'static str, name: Option<String>, body: Sql) -> Self {
        let (columns, referent) = (Vec::new(), None);
        Self { at, kind, name, columns, body, referent, is_left_out: false, is_of_type: false }
    }
}

/// The table and columns of `["schema.table.column", ...]`.
fn targets(paths: &[String]) -> Read<(Table, Vec<String>)> {
    let parts: Option<Vec<_>> = paths.iter().map(|it| it.rsplit_once('.')).collect();
    let parts = parts.filter(|it| !it.is_empty()).ok_or_else(|| unread("what it refers to"))?;
    let table = match parts[0].0.rsplit_once('.') {
        Some((schema, name)) => Table { schema: Some(schema.to_owned()), name: name.to_owned() },
        None => Table { schema: None, name: parts[0].0.to_owned() },
    };
    Ok((table, parts.iter().map(|it| it.1.to_owned()).collect()))
}

fn timing(arguments: &Arguments) -> Read<String> {
    let mut sql = String::new();
    sql.extend(
        arguments
            .choice("deferrable")?
            .map(|it| if it { " DEFERRABLE" } else { " NOT DEFERRABLE" }),
    );
    sql.extend(arguments.text("initially")?.map(|it| format!(" INITIALLY {it}")));
    Ok(sql)
}

impl Session<'_> {
    /// As a part of CREATE TABLE.
    pub fn element(&self, constraint: &Constraint) -> Sql {
        let name = constraint.name.as_ref().map(|it| format!("CONSTRAINT {} ", self.out.name(it)));
        Sql::from(name.unwrap_or_default()).then(constraint.body.clone())
    }

    /// Nothing if it is no constraint, or a key without columns.
    pub fn constraint(&self, table: &Table, node: &Node) -> Read<Option<Constraint>> {
        let Some((class, call)) = construct(node) else { return Ok(None) };
        let parameters: &[&str] = match class {
            "ForeignKeyConstraint" => &["columns", "refcolumns", "name", "onupdate", "ondelete"],
            "CheckConstraint" => &["sqltext", "name"],
            _ => &[],
        };
        let arguments = Arguments::of(call, parameters)?;
        let (at, name) = (node.range, arguments.get("name"));
        Ok(Some(match class {
            "PrimaryKeyConstraint" | "UniqueConstraint" if !arguments.rest.is_empty() => {
                let columns = names_in(&arguments.rest).ok_or_else(|| unread("a key's column"))?;
                let kind = if class == "UniqueConstraint" { "uq" } else { "pk" };
                self.with_key_options(
                    self.key_constraint(at, table, kind, name, &columns)?,
                    &arguments,
                )?
            }
            "ForeignKeyConstraint" => {
                let (columns, target) =
                    (arguments.names("columns")?, targets(&arguments.names("refcolumns")?)?);
                self.foreign_key(at, (table, columns), target, name, &arguments)?
            }
            "CheckConstraint" => {
                self.check(at, table, name, arguments.required("sqltext")?, &arguments)?
            }
            "ExcludeConstraint" => self.exclusion(at, table, name, &arguments)?,
            _ => return Ok(None),
        }))
    }

    pub fn key_constraint(
        &self,
        at: TextRange,
        table: &Table,
        kind: &'static str,
        name: Option<&Node>,
        columns: &[String],
    ) -> Read<Constraint> {
        let name = self.final_name(name, Subject::new(kind, table, columns))?;
        let words = if kind == "pk" { "PRIMARY KEY" } else { "UNIQUE" };
        let body = format!("{words} ({})", self.out.names(columns)).into();
        Ok(Constraint { columns: columns.to_vec(), ..Constraint::new(at, kind, name, body) })
    }

    pub fn with_key_options(&self, mut key: Constraint, arguments: &Arguments) -> Read<Constraint> {
        let known = ["nulls_not_distinct", "include", "on_conflict"];
        let own = arguments.for_engine(self.out.dialect()).limited_to(&known)?;
        if own.flag("nulls_not_distinct")? {
            key.body = key.body.text.replacen("UNIQUE", "UNIQUE NULLS NOT DISTINCT", 1).into();
        }
        key.body.push(self.included(&own)?);
        key.body.push(
            own.text("on_conflict")?.map(|it| format!(" ON CONFLICT {it}")).unwrap_or_default(),
        );
        key.body.push(timing(arguments)?);
        Ok(key)
    }

    /// `ForeignKey("table.column")` in a column.
    pub fn key_of_column(
        &self,
        at: TextRange,
        table: &Table,
        column: &str,
        call: &Call,
    ) -> Read<Constraint> {
        let arguments = Arguments::of(call, &["column"])?;
        let target = targets(&[arguments.name("column")?.to_owned()])?;
        self.foreign_key(
            at,
            (table, vec![column.to_owned()]),
            target,
            arguments.get("name"),
            &arguments,
        )
    }

    pub fn foreign_key(
        &self,
        at: TextRange,
        (table, columns): (&Table, Vec<String>),
        (parent, referred): (Table, Vec<String>),
        name: Option<&Node>,
        arguments: &Arguments,
    ) -> Read<Constraint> {
        let subject = Subject {
            referred: Some((&parent.name, &referred)),
            ..Subject::new("fk", table, &columns)
        };
        let name = self.final_name(name, subject)?;
        let mut sql = format!("REFERENCES {} ({})", self.path(&parent), self.out.names(&referred));
        for (keyword, words) in
            [("match", "MATCH"), ("ondelete", "ON DELETE"), ("onupdate", "ON UPDATE")]
        {
            sql.extend(arguments.text(keyword)?.map(|it| format!(" {words} {it}")));
        }
        sql += &timing(arguments)?;
        let body = format!(
            "FOREIGN KEY ({}) {sql}{}",
            self.out.names(&columns),
            self.validity(arguments)?
        );
        Ok(Constraint {
            columns,
            referent: Some(Referent { table: parent, columns: referred, sql }),
            is_left_out: arguments.flag("use_alter")? && !self.is_sqlite(),
            ..Constraint::new(at, "fk", name, body.into())
        })
    }

    pub fn check(
        &self,
        at: TextRange,
        table: &Table,
        name: Option<&Node>,
        condition: &Node,
        arguments: &Arguments,
    ) -> Read<Constraint> {
        let is_column = |it: &&Node| matches!(construct(it), Some(("column", _)));
        let columns: Vec<Node> = condition.descendants().filter(is_column).cloned().collect();
        let columns = names_in(&columns).unwrap_or_default();
        let name = self.final_name(name, Subject::new("ck", table, &columns))?;
        let body = Sql::from("CHECK (").then(self.condition(condition)).then(")");
        Ok(Constraint::new(at, "ck", name, body.then(self.validity(arguments)?)))
    }

    pub fn check_of_type(
        &self,
        at: TextRange,
        table: &Table,
        column: &str,
        ty: &Type,
    ) -> Read<Option<Constraint>> {
        let Some((name, values)) = &ty.check else { return Ok(None) };
        let name =
            self.final_name(name.as_ref(), Subject::new("ck", table, &[column.to_owned()]))?;
        let body = format!("CHECK ({} IN ({values}))", self.out.name(column));
        Ok(Some(Constraint { is_of_type: true, ..Constraint::new(at, "ck", name, body.into()) }))
    }

    pub fn exclusion(
        &self,
        at: TextRange,
        table: &Table,
        name: Option<&Node>,
        arguments: &Arguments,
    ) -> Read<Constraint> {
        let pair = |element: &Node| {
            let [key, operator] = element.as_list()? else { return None };
            Some(self.key(key).then(" WITH ").then(operator.as_str()?))
        };
        let pairs: Option<Vec<Sql>> = arguments.rest.iter().map(pair).collect();
        let pairs = Sql::joined(pairs.ok_or_else(|| unread("what it excludes"))?, ", ");
        let method = arguments.text("using")?.unwrap_or("gist");
        let mut body = Sql::from(format!("EXCLUDE USING {method} (")).then(pairs).then(")");
        if let Some(condition) = arguments.get("where") {
            body = body.then(" WHERE (").then(self.condition(condition)).then(")");
        }
        let name = self.final_name(name, Subject::new("ex", table, &[]))?;
        Ok(Constraint::new(at, "ex", name, body.then(timing(arguments)?)))
    }

    fn validity(&self, arguments: &Arguments) -> Read<&'static str> {
        arguments
            .for_engine(self.out.dialect())
            .limited_to(&["not_valid"])?
            .words("not_valid", " NOT VALID")
    }
}
