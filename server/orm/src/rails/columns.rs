//! Adding, removing and changing columns.

use forewarn_code::{Kind, Node};
use forewarn_schema::ColumnOutline;
use forewarn_sql::{TokenKind, lex};

use super::Version;
use super::defaults::EXPRESSION;
use super::operation::{Gap, Known, Operation, refused, symbol, truth};
use super::sender::Sender;

pub(super) fn no_comments() -> Gap {
    refused("Rails cannot change a comment on SQLite", "remove the call")
}

pub(super) fn missing(message: String) -> Gap {
    refused(message, "check the name against the migrations before this one")
}

impl Sender<'_> {
    /// The column that an operation names second. None if it may exist unseen.
    pub(super) fn existing_column(&mut self, it: &Operation) -> Known<Option<ColumnOutline>> {
        let (table, name) = (it.word(0)?, it.word(1)?);
        match self.out.table(table) {
            Some(outline) if outline.is_certain && outline.column(name).is_none() => {
                Err(missing(format!("`{table}` has no column `{name}`")))
            }
            None if self.out.schema().is_complete() => {
                Err(missing(format!("there is no table `{table}`")))
            }
            outline => {
                Ok(outline.and_then(|it| it.column(name).cloned()).filter(|it| !it.ty.is_empty()))
            }
        }
    }

    /// Empty if it is not known.
    fn type_of(&mut self, it: &Operation) -> String {
        self.existing_column(it).ok().flatten().map(|it| it.ty).unwrap_or_default()
    }

    pub(super) fn add_column(&mut self, it: &Operation) -> Known {
        let (table, name) = (it.word(0)?, it.word(1)?);
        let definition = self.definition(it)?;
        let lacks_value = it.is_off("null")? && it.given("default").is_none_or(Node::is_null);
        if self.is_sqlite()
            && (lacks_value || definition.contains("PRIMARY KEY") || it.flag("stored")?)
        {
            return self.copy_adding(it, definition);
        }
        let clause =
            format!("ADD COLUMN {} {definition}{}", self.out.name(name), self.position(it)?);
        self.alter_together(it.at, table, clause);
        self.comment_on_column(it)
    }

    fn comment_on_column(&mut self, it: &Operation) -> Known {
        if it.has("comment") && self.is_postgres() {
            let column = format!("{}.{}", self.path(it.word(0)?), self.out.name(it.word(1)?));
            let comment = self.comment(it).unwrap_or_else(|| "NULL".to_owned());
            self.send_comment(it.at, format!("COMMENT ON COLUMN {column} IS {comment}"));
        }
        Ok(())
    }

    pub(super) fn remove_column(&mut self, it: &Operation) -> Known {
        let (table, name) = (it.word(0)?, it.word(1)?);
        if self.is_sqlite() && self.certain_table(table).is_some() {
            return self.copy_without(it);
        }
        if self.is_mysql() && !self.is_bulk() {
            let keys = self.out.table(table).into_iter().flat_map(|it| it.constraints);
            if let Some(key) =
                keys.into_iter().find(|it| it.references.is_some() && it.columns == [name])
            {
                let sql = format!(
                    "ALTER TABLE {} DROP FOREIGN KEY {}",
                    self.path(table),
                    self.out.name(&key.name)
                );
                self.out.send_incidental(it.at, sql);
            }
        }
        self.alter_together(it.at, table, format!("DROP COLUMN {}", self.out.name(name)));
        Ok(())
    }

    pub(super) fn rename_column(&mut self, it: &Operation) -> Known {
        let (table, old, new) = (it.word(0)?, it.word(1)?, it.word(2)?);
        let clause = format!("RENAME COLUMN {} TO {}", self.out.name(old), self.out.name(new));
        if self.is_mysql() && self.is_bulk() {
            self.alter_together(it.at, table, clause);
            return Ok(());
        }
        self.flush();
        let before = self.out.table(table);
        self.alter(it.at, table, clause);
        let Some(before) = before.filter(|it| it.column(old).is_some()) else { return Ok(()) };
        if self.is_sqlite() && before.is_certain {
            self.copy(it, |_, _| Ok(()))?;
        }
        self.follow_with_indexes(it.at, &before, (table, table), |it| {
            if it == old { new } else { it }.to_owned()
        })
    }

    pub(super) fn change_column(&mut self, it: &Operation) -> Known {
        let (table, name) = (it.word(0)?, self.out.name(it.word(1)?));
        if !self.is_postgres() {
            return self.restate(it, Some(it.word(2)?));
        }
        let ty = self.column_type(it, it.word(2)?)?;
        let mut retype = vec![format!("TYPE {ty}")];
        retype.extend(self.collation(it)?);
        if let Some(expression) = it.string("using")? {
            retype.push(format!("USING {expression}"));
        } else if let Some(cast) = it.string("cast_as")? {
            retype.push(format!("USING CAST({name} AS {})", self.column_type(it, cast)?));
        }
        let mut changes = vec![retype.join(" ")];
        // Before 5.2 the rest are statements of their own, and NULLs get the default.
        let is_apart = self.version < Version(5, 2) && !self.is_bulk();
        changes.extend(
            it.given("default").map(|value| self.default_change(it, value, &ty)).transpose()?,
        );
        if it.has("null") && !is_apart {
            changes.push(null_change(it.flag("null")?).to_owned());
        }
        let clauses: Vec<String> =
            changes.iter().map(|it| format!("ALTER COLUMN {name} {it}")).collect();
        for together in clauses.chunks(if is_apart { 1 } else { clauses.len() }) {
            self.alter_together(it.at, table, together.join(", "));
        }
        if let Some(allows) = it.given("null").filter(|_| is_apart) {
            let mut step =
                it.becomes("change_column_null", &[table, it.word(1)?]).and(allows.clone());
            step.arguments.extend(it.given("default").cloned());
            self.change_column_null(&step)?;
        }
        self.comment_on_column(it)
    }

    fn default_change(&self, it: &Operation, value: &Node, ty: &str) -> Known<String> {
        Ok(match value.is_null() {
            true => "DROP DEFAULT".to_owned(),
            false => format!("SET DEFAULT {}", self.literal(it, value, ty)?),
        })
    }

    pub(super) fn change_column_default(&mut self, it: &Operation) -> Known {
        let (value, ty) = (it.new_value(2), self.type_of(it));
        if self.is_sqlite() || (self.is_mysql() && self.release < Version(7, 1) && !ty.is_empty()) {
            self.flush();
            return self.restate(&only(it, "default", value.kind), None);
        }
        let clause = format!(
            "ALTER COLUMN {} {}",
            self.out.name(it.word(1)?),
            self.default_change(it, &value, &ty)?
        );
        self.alter_together(it.at, it.word(0)?, clause);
        Ok(())
    }

    pub(super) fn change_column_null(&mut self, it: &Operation) -> Known {
        let (table, name) = (it.word(0)?, self.out.name(it.word(1)?));
        let allows = it.arguments.get(2).and_then(truth).ok_or_else(|| it.unknown("argument"))?;
        if let Some(value) = it.argument(3).filter(|_| !allows) {
            self.flush();
            let ty = self.type_of(it);
            match self.literal(it, value, &ty) {
                Ok(value) => self.send(
                    it.at,
                    format!(
                        "UPDATE {} SET {name} = {value} WHERE {name} IS NULL",
                        self.path(table)
                    ),
                ),
                Err(_) => self.out.unknown(
                    it.at,
                    "its value is known only at run time",
                    forewarn_schema::Reach::Rows,
                ),
            }
        }
        if !self.is_postgres() {
            self.flush();
            return self.restate(&only(it, "null", Kind::Bool(allows)), None);
        }
        self.alter_together(it.at, table, format!("ALTER COLUMN {name} {}", null_change(allows)));
        Ok(())
    }

    pub(super) fn change_column_comment(&mut self, it: &Operation) -> Known {
        let change = only(it, "comment", it.new_value(2).kind);
        match () {
            () if self.is_sqlite() => Err(no_comments()),
            () if self.is_mysql() => self.restate(&change, None),
            () => self.comment_on_column(&change),
        }
    }

    /// MySQL and SQLite take a whole new definition. Rails fills in some of what is not given.
    fn restate(&mut self, it: &Operation, ty: Option<&str>) -> Known {
        let (table, name) = (it.word(0)?, it.word(1)?);
        let old = self.existing_column(it)?;
        let column =
            old.as_ref().map_or_else(|| it.clone(), |old| self.with_kept(it.clone(), old, ty));
        let ty = match (ty, &old) {
            (Some(ty), _) => self.column_type(&column, ty)?,
            (None, Some(old)) => old.ty.clone(),
            (None, None) => {
                return Err(Gap::Unknown(format!(
                    "it restates `{table}.{name}`, whose type is not known"
                )));
            }
        };
        let definition = format!("{ty}{}", self.attributes(&column, &ty)?);
        if self.is_sqlite() {
            return self.copy_changing(it, definition);
        }
        let clause = format!("MODIFY {} {definition}{}", self.out.name(name), self.position(it)?);
        self.alter_together(it.at, table, clause);
        Ok(())
    }

    fn with_kept(&self, mut it: Operation, old: &ColumnOutline, ty: Option<&str>) -> Operation {
        let is_recent = self.release >= Version(7, 1);
        let dialect = Some(self.out.dialect());
        let after = |word: &str| {
            let tokens = lex(&old.definition, dialect).filter(|it| it.kind != TokenKind::Comment);
            tokens.skip_while(|it| !it.text.eq_ignore_ascii_case(word)).nth(1).map(|it| it.text)
        };
        // From 7.0 on SQLite, `change_column` starts from nothing.
        if self.is_sqlite() && self.release >= Version(7, 0) && ty.is_some() {
            return it;
        }
        if let Some(default) = &old.default {
            let sql = it.text(default);
            it = it.or("default", Kind::Other(EXPRESSION, [sql].into()));
        }
        if let Some(comment) = after("COMMENT").and_then(|it| it.get(1..it.len() - 1)) {
            it = it.or("comment", symbol(&comment.replace("''", "'").replace("\\\\", "\\")));
        }
        let is_text = ty.is_none_or(|it| it == "string" || it == "text");
        if let Some(collation) = after("COLLATE")
            .filter(|_| is_text && (self.is_sqlite() || self.version >= Version(7, 1)))
        {
            it = it.or("collation", symbol(collation.trim_matches(['"', '`'])));
        }
        if self.is_sqlite() {
            it = super::copying::with_size_of(it, &old.ty);
        }
        it.or("null", Kind::Bool(!old.not_null))
            .or("auto_increment", Kind::Bool(old.auto_increment && is_recent))
    }
}

fn null_change(allows: bool) -> &'static str {
    if allows { "DROP NOT NULL" } else { "SET NOT NULL" }
}

/// The same call with one option alone.
fn only(operation: &Operation, key: &str, value: Kind) -> Operation {
    Operation { options: Vec::new(), ..operation.clone() }.with(key, value)
}
