//! The catalog as the statements that would create it.

use std::collections::HashSet;

use super::names::commas;
use crate::catalog::{
    Attachment, Catalog, DEFAULT_SCHEMA, Dependency, Expression, Function, Id, Index, Relation,
    RelationKind, TypeKind, UserType,
};
use crate::extras::{HEAD, POLICY, TAIL};
use crate::quote;

impl Catalog {
    /// A relation with its indexes. Foreign keys may be left for later, as tables can form a cycle.
    pub(crate) fn relation_sql(&self, relation: &Relation, with_foreign_keys: bool) -> String {
        let name = self.sql_name(&relation.schema, &relation.name);
        let create = match (&relation.query, relation.kind) {
            (Some(query), _) => self.view_sql(relation, &name, query),
            (None, RelationKind::Sequence) => {
                format!("CREATE SEQUENCE {name}{};", self.sequence_options(relation))
            }
            _ => self.table_sql(relation, &name, with_foreign_keys),
        };
        let indexes = self.separate_indexes(relation);
        [create]
            .into_iter()
            .chain(indexes.map(|it| self.index_sql(relation, it)))
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Those that need a CREATE INDEX of their own.
    pub(crate) fn separate_indexes<'r>(
        &self,
        relation: &'r Relation,
    ) -> impl Iterator<Item = &'r Index> + use<'r> {
        let are_inline = self.is_mysql_family();
        relation
            .indexes
            .iter()
            .filter(move |it| !it.constraint && it.made_for.is_none() && !are_inline)
    }

    pub(crate) fn view_statement(&self, view: &Relation) -> String {
        let name = self.sql_name(&view.schema, &view.name);
        view.query.iter().map(|query| self.view_sql(view, &name, query)).collect()
    }

    /// What makes a trigger or policy, without semicolons.
    pub(crate) fn attachment_statements(
        &self,
        table: &Relation,
        attachment: &Attachment,
    ) -> Vec<String> {
        let text = self.expression_sql(&attachment.definition);
        let mut words = forewarn_sql::lex(&text, self.dialect());
        let prefix = format!("{POLICY}{} ", attachment.name);
        let steps: Vec<_> =
            self.extras_of(table.id).filter(|it| it.1.starts_with(&prefix)).collect();
        if steps.len() > 1 && table.policies.iter().any(|it| std::ptr::eq(it, attachment)) {
            return steps.iter().map(|it| it.2.value.to_string()).collect();
        }
        // Only PostgreSQL can rename one.
        let name = words.find(|it| it.is_any(&["trigger", "policy"])).and_then(|_| words.next());
        let own = self.quote(&attachment.name);
        match name.filter(|it| self.is_postgres() && self.spelling(it.text) != self.spelling(&own))
        {
            Some(old) => vec![[&text[..old.start], &own, &text[old.range().end..]].concat()],
            None => vec![text],
        }
    }

    /// The columns are listed where the query alone may not give their names.
    fn view_sql(&self, view: &Relation, name: &str, query: &Expression) -> String {
        let text = self.expression_sql(query);
        let lower_case = text.to_lowercase();
        let has_list = match self.is_postgres() || self.is_mysql_family() {
            true => {
                view.is_fully_known()
                    && view.columns.iter().all(|it| it.name != "?column?")
                    && (text != query.text
                        || view
                            .columns
                            .iter()
                            .any(|it| !lower_case.contains(&it.name.to_lowercase())))
            }
            false => view.option(Relation::LISTED_COLUMNS).is_some(),
        };
        let list = commas(view.columns.iter().map(|it| self.quote(&it.name)));
        let list = if has_list { format!(" ({list})") } else { String::new() };
        let [head, tail] = [HEAD, TAIL].map(|it| self.inline(view.id, view.id, it));
        format!("CREATE{head} {} {name}{list} AS\n{text}{tail};", view.keyword())
    }

    /// As it was written, under the name that it has now, and without a semicolon.
    pub(crate) fn function_sql(&self, function: &Function) -> String {
        let text = &function.definition;
        let mut tokens = forewarn_sql::lex(text, self.dialect());
        let kind = tokens.find(|it| it.is_any(&["function", "procedure", "aggregate"]));
        let (Some(kind), Some(bracket)) = (kind, tokens.find(|it| it.is("("))) else {
            return text.to_string();
        };
        let name = self.sql_name(&function.schema, &function.name);
        format!("{} {name}{}", &text[..kind.range().end], &text[bracket.start..])
    }

    /// MySQL's client would end a statement at a semicolon in its body.
    fn delimited(&self, statement: &str) -> String {
        if self.is_mysql_family() && statement.contains(';') {
            format!("DELIMITER ;;\n{statement};;\nDELIMITER ;")
        } else {
            format!("{statement};")
        }
    }

    pub(crate) fn type_sql(&self, ty: &UserType) -> String {
        let name = self.sql_name(&ty.schema, &ty.name);
        match &ty.kind {
            TypeKind::Enum(labels) => format!(
                "CREATE TYPE {name} AS ENUM ({});",
                commas(labels.iter().map(|it| quote::string(it)))
            ),
            TypeKind::Domain(domain) => {
                let default = domain
                    .default
                    .iter()
                    .map(|it| format!(" DEFAULT {}", self.expression_sql(&it.0)));
                let checks = domain.checks.iter().map(|it| {
                    format!(
                        " CONSTRAINT {} CHECK ({})",
                        self.quote(&it.0),
                        self.expression_sql(&it.1)
                    )
                });
                let clauses: String = default
                    .chain(domain.not_null.then(|| " NOT NULL".to_owned()))
                    .chain(checks)
                    .collect();
                format!("CREATE DOMAIN {name} AS {}{clauses};", self.sql_type(&domain.base))
            }
            TypeKind::Other(statement) => format!("{statement};"),
        }
    }

    /// Adds a relation after those that it is made from.
    fn put_in_order<'a>(
        &'a self,
        relation: &'a Relation,
        seen: &mut HashSet<Id>,
        ordered: &mut Vec<&'a Relation>,
    ) {
        if relation.origin.is_some() && seen.insert(relation.id) {
            let sources = relation
                .parents
                .iter()
                .copied()
                .chain(relation.query.iter().flat_map(Expression::relations));
            sources
                .filter_map(|id| self.get(id))
                .for_each(|it| self.put_in_order(it, seen, ordered));
            ordered.push(relation);
        }
    }

    /// What needs no table: schemas, extensions and types.
    fn preamble(&self) -> Vec<String> {
        let has_bodies = self.is_postgres() && !self.functions.is_empty();
        let setting = has_bodies.then(|| "SET check_function_bodies = false;".to_owned());
        let schemas = self.schemas.keys().filter(|it| *it != DEFAULT_SCHEMA);
        let schemas = schemas.map(|it| format!("CREATE SCHEMA {};", self.quote(it)));
        let extensions = self
            .extensions
            .iter()
            .map(|it| format!("CREATE EXTENSION IF NOT EXISTS {};", self.quote(it)));
        let types = self.types.values().map(|it| self.type_sql(it));
        setting.into_iter().chain(schemas).chain(extensions).chain(types).collect()
    }

    /// What may name any table, and so waits for them all: foreign keys, and a sequence's owner.
    fn links(&self, relation: &Relation) -> Vec<String> {
        let name = self.sql_name(&relation.schema, &relation.name);
        let constraints =
            relation.constraints.iter().filter(|it| !it.inherited && it.is_added_later());
        let constraints = constraints
            .map(|it| format!("ALTER TABLE {name} ADD {};", self.constraint_sql(relation, it)));
        let owner = relation.owner.and_then(|(table, column)| {
            let table = self.get(table)?;
            let (owner, column) =
                (self.sql_name(&table.schema, &table.name), self.quote(table.column_name(column)));
            Some(format!("ALTER SEQUENCE {name} OWNED BY {owner}.{column};"))
        });
        constraints.chain(owner).collect()
    }

    pub fn to_sql(&self) -> String {
        let (mut seen, mut relations) = Default::default();
        self.relations().for_each(|it| self.put_in_order(it, &mut seen, &mut relations));
        // An identity column makes its own sequence.
        relations.retain(|it| {
            it.owner
                .and_then(|(table, column)| self.get(table)?.column_by_id(column)?.identity)
                .is_none()
        });
        let keys_inline = !self.is_postgres() && !self.is_mysql_family();
        let of_kinds = |kinds: &'static [RelationKind]| {
            relations
                .iter()
                .filter(|it| kinds.contains(&it.kind))
                .map(|it| self.relation_sql(it, keys_inline))
        };
        // A function that names a table comes after it, and any other before the defaults that call it.
        let (late, early): (Vec<_>, Vec<_>) = self
            .functions
            .values()
            .partition(|it| it.uses.iter().any(|it| matches!(it, Dependency::Relation(_))));
        let attachments = relations.iter().flat_map(|table| {
            let all = table.triggers.iter().chain(&table.policies);
            all.flat_map(|it| self.attachment_statements(table, it))
        });
        let mut statements = self.preamble();
        statements.extend(early.iter().map(|it| self.delimited(&self.function_sql(it))));
        statements.extend(of_kinds(&[RelationKind::Sequence]));
        statements.extend(of_kinds(&[RelationKind::Table]));
        statements.extend(relations.iter().filter(|_| !keys_inline).flat_map(|it| self.links(it)));
        statements.extend(late.iter().map(|it| self.delimited(&self.function_sql(it))));
        statements.extend(of_kinds(&[RelationKind::View, RelationKind::MaterializedView]));
        statements.extend(attachments.map(|it| self.delimited(&it)));
        statements
            .extend(relations.iter().flat_map(|it| self.extra_statements(it)).map(|it| it + ";"));
        statements.iter().map(|it| format!("{it}\n")).collect::<Vec<_>>().join("\n")
    }
}
