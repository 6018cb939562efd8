//! `Column`: what it declares, and its definition on each engine.

use forewarn_base::TextRange;
use forewarn_code::{Call, Kind, Node};

use super::Session;
use super::arguments::{Arguments, Read, construct, name_in, refused, unread};
use super::constraints::Constraint;
use super::indexes::Index;
use super::tables::Table;
use super::types::Type;
use crate::sql::Sql;

pub(super) struct Column {
    pub at: TextRange,
    pub name: String,
    /// None if it is to be that of the column that it refers to.
    pub ty: Option<Type>,
    pub nullable: Option<bool>,
    pub is_primary: bool,
    /// Whether it counts up if it is the primary key. None leaves that to the rest of it.
    pub counts: Option<bool>,
    pub has_python_default: bool,
    pub default: Option<Node>,
    pub computed: Option<Sql>,
    pub identity: Option<String>,
    pub comment: Option<String>,
    /// Those that are written into its definition.
    pub checks: Vec<Constraint>,
    /// Those that it adds to its table.
    pub constraints: Vec<Constraint>,
    pub index: Option<Index>,
}

impl Column {
    pub fn is_nullable(&self) -> bool {
        self.nullable.unwrap_or(!self.is_primary && self.identity.is_none())
    }

    /// Whether it would count up as the only column of a primary key.
    pub fn may_count(&self, is_foreign: bool) -> bool {
        let is_free = !is_foreign && self.default.is_none() && !self.has_python_default;
        self.ty.as_ref().is_some_and(Type::is_integer) && self.counts.unwrap_or(is_free)
    }
}

impl Session<'_> {
    pub fn column(&self, table: &Table, node: &Node) -> Read<Column> {
        let Some(("Column", call)) = construct(node) else { return Err(unread("a column")) };
        let arguments = Arguments::of(call, &[])?;
        let (name, parts) = match (arguments.get("name"), &arguments.rest[..]) {
            (Some(name), parts) | (None, [name, parts @ ..]) => (name_in(name), parts),
            _ => (None, &[][..]),
        };
        let name = name.ok_or_else(|| unread("a column's name"))?;
        let mut column = Column {
            at: node.range,
            name: name.to_owned(),
            ty: arguments.get("type_").map(|it| self.column_type(it)).transpose()?,
            nullable: arguments.choice("nullable")?,
            is_primary: arguments.flag("primary_key")?,
            counts: match arguments.get("autoincrement").and_then(Node::as_str) {
                Some("auto") => None,
                _ => arguments.choice("autoincrement")?,
            },
            has_python_default: arguments.get("default").is_some(),
            default: None,
            computed: None,
            identity: None,
            comment: arguments.get("comment").and_then(Node::as_str).map(str::to_owned),
            checks: Vec::new(),
            constraints: Vec::new(),
            index: None,
        };
        let (own, is_unique) = ([name.to_owned()], arguments.flag("unique")?);
        if arguments.flag("index")? {
            column.index = Some(self.index_of_column(node.range, table, name, is_unique)?);
        } else if is_unique {
            column.constraints.push(self.key_constraint(node.range, table, "uq", None, &own)?);
        }
        for part in parts.iter().filter(|it| !it.is_null()) {
            if !self.add_part(table, &mut column, part)? {
                if column.ty.is_some() {
                    return Err(unread(&format!("a part of `{name}`")));
                }
                column.ty = Some(self.column_type(part)?);
            }
        }
        if let Some(default) = arguments.get("server_default")
            && !self.add_part(table, &mut column, default)?
        {
            check_default(default)?;
            column.default = Some(default.clone());
        }
        let check = column.ty.as_ref().map(|ty| self.check_of_type(node.range, table, name, ty));
        column.constraints.extend(check.transpose()?.flatten());
        Ok(column)
    }

    /// False for anything else, such as a type.
    fn add_part(&self, table: &Table, column: &mut Column, part: &Node) -> Read<bool> {
        match construct(part) {
            Some(("ForeignKey", call)) => {
                column.constraints.push(self.key_of_column(
                    part.range,
                    table,
                    &column.name,
                    call,
                )?);
            }
            Some(("CheckConstraint", _)) => column.checks.extend(self.constraint(table, part)?),
            Some(("Computed", call)) => column.computed = Some(self.computed(call)?),
            Some(("Identity", call)) => column.identity = Some(identity(call)?),
            // Alembic makes no sequence for it, and SQLAlchemy asks for each value itself.
            Some(("Sequence", _)) => column.has_python_default |= self.is_postgres(),
            Some(("DefaultClause", _)) => column.default = Some(part.clone()),
            Some(("FetchedValue", _)) => column.counts = column.counts.or(Some(false)),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn computed(&self, call: &Call) -> Read<Sql> {
        let arguments = Arguments::of(call, &["sqltext", "persisted"])?;
        let lacks_virtual =
            self.is_postgres() && self.out.target().is_none_or(|it| it.version.0 < 18);
        let storage = match arguments.choice("persisted")? {
            Some(true) => " STORED",
            Some(false) => " VIRTUAL",
            None if lacks_virtual => " STORED",
            None => "",
        };
        let value = self.condition(arguments.required("sqltext")?);
        Ok(Sql::from(" GENERATED ALWAYS AS (").then(value).then(")").then(storage))
    }

    /// All that follows its name. `counts` is for the table's one column that counts up.
    pub fn definition(&self, column: &Column, counts: bool) -> Sql {
        let ty = column.ty.clone().unwrap_or_else(Type::unknown).sql;
        let is_serial = counts && self.is_postgres() && column.identity.is_none();
        let mut sql = Sql::from(match ty.as_str() {
            "BIGINT" if is_serial => "BIGSERIAL",
            "SMALLINT" if is_serial => "SMALLSERIAL",
            _ if is_serial => "SERIAL",
            ty => ty,
        });
        sql.push(column.computed.clone().unwrap_or_default());
        if let Some(identity) = column.identity.as_ref().filter(|_| self.is_postgres()) {
            sql.push(format!(" {identity}"));
        }
        if !column.is_nullable() {
            sql.push(" NOT NULL");
        } else if self.is_mysql() && ty.starts_with("TIMESTAMP") {
            sql.push(" NULL");
        }
        match &column.default {
            Some(value) if !is_serial => {
                sql.push(Sql::from(" DEFAULT ").then(self.default_in_definition(value)))
            }
            None if counts && self.is_mysql() => sql.push(" AUTO_INCREMENT"),
            _ => {}
        }
        if let Some(comment) = column.comment.as_ref().filter(|_| self.is_mysql()) {
            sql.push(format!(" COMMENT {}", self.out.string(comment)));
        }
        column.checks.iter().fold(sql, |sql, check| sql.then(" ").then(self.element(check)))
    }

    /// PostgreSQL takes a comment in a statement of its own.
    pub fn comment_on_column(&self, table: &Table, column: &str, comment: Option<&str>) -> String {
        let comment = comment.map_or("NULL".to_owned(), |it| self.out.string(it));
        format!("COMMENT ON COLUMN {}.{} IS {comment}", self.path(table), self.out.name(column))
    }
}

pub(super) fn check_default(default: &Node) -> Read<()> {
    match default.kind {
        Kind::Bool(_) | Kind::Number(_) => refused(
            "SQLAlchemy takes only a string or an expression as `server_default`",
            "write it as in `\"0\"`, `sa.false()` or `sa.text(\"0\")`",
        ),
        _ => Ok(()),
    }
}

pub(super) fn identity(call: &Call) -> Read<String> {
    let arguments = Arguments::of(call, &["always"])?;
    let when = if arguments.flag("always")? { "ALWAYS" } else { "BY DEFAULT" };
    let options = counting(&arguments)?;
    let options = if options.is_empty() { options } else { format!(" ({})", options.trim_start()) };
    Ok(format!("GENERATED {when} AS IDENTITY{options}"))
}

/// The options that identities and sequences share.
pub(super) fn counting(arguments: &Arguments) -> Read<String> {
    let options = [
        ("increment", "INCREMENT BY"),
        ("start", "START WITH"),
        ("minvalue", "MINVALUE"),
        ("maxvalue", "MAXVALUE"),
        ("cache", "CACHE"),
    ];
    let mut sql = String::new();
    for (keyword, words) in options {
        sql.extend(arguments.number(keyword)?.map(|it| format!(" {words} {it}")));
    }
    Ok(sql + arguments.words("cycle", " CYCLE")?)
}
