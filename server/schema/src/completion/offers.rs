//! The catalog's names of one kind, spelt as they must be written.

use forewarn_base::{Dialect, Location};
use forewarn_sql::{Token, TokenKind};

use super::tokens::{Tokens, is_name, unquoted};
use super::wanted::{Part, READABLE, Wanted};
use super::{Candidate, CandidateKind};
use crate::catalog::{
    Catalog, ConstraintKind, DEFAULT_SCHEMA, Relation, RelationKind, TEMPORARY_SCHEMA, TypeKind,
};

const POSTGRES_TYPES: &str = "bigint,bigserial,boolean,bytea,char,cidr,date,daterange,\
    double precision,inet,integer,interval,json,jsonb,macaddr,numeric,real,serial,smallint,text,\
    time,timestamp,timestamptz,tstzrange,tsvector,uuid,varchar,xml";
const MYSQL_TYPES: &str = "bigint,binary,bit,blob,boolean,char,date,datetime,decimal,double,enum,\
    float,int,json,longblob,longtext,mediumblob,mediumint,mediumtext,set,smallint,text,time,\
    timestamp,tinyint,tinytext,varbinary,varchar,year";
const SQLITE_TYPES: &str = "blob,integer,numeric,real,text";
const COMMON_TYPES: &str = "bigint,boolean,date,integer,numeric,text,timestamp,varchar";

/// The catalog, as a statement sees it.
pub(super) struct Offers<'a> {
    pub catalog: &'a Catalog,
    /// The schemas whose objects need no qualifier.
    pub search_path: Vec<&'a str>,
}

impl Offers<'_> {
    pub fn list(&self, wanted: Wanted<'_>, qualifiers: Tokens<'_>) -> Vec<Candidate> {
        let schema = qualifiers.last().map(|it| self.schema_named(it));
        let schema = schema.as_deref();
        match wanted {
            Wanted::Relations(kinds) => self.relations(kinds, schema),
            Wanted::Columns(tables, declared) => {
                let mut tables: Vec<_> = tables.iter().filter_map(|it| self.find(it)).collect();
                tables.sort_by_key(|it| it.id);
                tables.dedup_by_key(|it| it.id);
                let known = tables.into_iter().flat_map(|it| self.columns(it));
                known.chain(declared.into_iter().map(|it| self.declared(it))).collect()
            }
            Wanted::QualifiedColumn => match self.find(qualifiers) {
                Some(table) => self.columns(table),
                None => self.list(READABLE, qualifiers),
            },
            Wanted::Parts(part, Some(table)) => {
                self.find(&table).map(|it| self.parts(part, it, schema)).unwrap_or_default()
            }
            Wanted::Parts(part, None) => {
                self.catalog.relations().flat_map(|it| self.parts(part, it, schema)).collect()
            }
            Wanted::Types { builtin } => self.types(builtin && schema.is_none(), schema),
            Wanted::Schemas => {
                let offer = |name| self.plain(CandidateKind::Schema, name, "schema".into(), None);
                self.catalog.schemas.keys().map(|it| offer(it.as_str())).collect()
            }
        }
    }

    /// The name that the engine stores for one that is written so.
    pub fn stored(&self, written: &str) -> String {
        let is_folded = self.catalog.is_postgres() && !written.starts_with('"');
        if is_folded { written.to_ascii_lowercase() } else { unquoted(written) }
    }

    fn schema_named(&self, token: &Token<'_>) -> String {
        let name = self.stored(token.text);
        // MySQL's own database has a name that the history does not tell.
        let is_known = self.catalog.relations().any(|it| it.schema == name);
        if is_known || self.catalog.is_postgres() { name } else { DEFAULT_SCHEMA.into() }
    }

    fn find(&self, path: &[Token<'_>]) -> Option<&Relation> {
        let mut parts = path.iter().rev().filter(|it| is_name(it));
        let name = self.stored(parts.next()?.text);
        let find = |schema: &str| self.catalog.relation_in(schema, &name).map(|it| &**it);
        match parts.next() {
            Some(schema) => find(&self.schema_named(schema)),
            None => self.search_path.iter().find_map(|it| find(it)),
        }
    }

    fn plain(
        &self,
        kind: CandidateKind,
        name: &str,
        detail: String,
        origin: Option<&Location>,
    ) -> Candidate {
        Candidate {
            kind,
            label: name.to_owned(),
            sql: self.catalog.quote(name),
            detail,
            origin: origin.map(|it| self.catalog.place(it)),
        }
    }

    /// Adds the object's schema where it is needed. Nothing if another was typed.
    fn within(&self, schema: &str, typed: Option<&str>, plain: Candidate) -> Option<Candidate> {
        match typed {
            Some(typed) => self.catalog.same_name(typed, schema).then_some(plain),
            None if self.search_path.contains(&schema) => Some(plain),
            None => Some(Candidate {
                label: format!("{schema}.{}", plain.label),
                sql: format!("{}.{}", self.catalog.quote(schema), plain.sql),
                ..plain
            }),
        }
    }

    fn relations(&self, kinds: &[RelationKind], schema: Option<&str>) -> Vec<Candidate> {
        // Without columns, an unseen table is the migration tool's own, or a slip of the finger.
        let is_real = |it: &Relation| it.kind != RelationKind::Unseen || !it.columns.is_empty();
        let offer = |it: &Relation| {
            let kind = if it.is_table() { CandidateKind::Table } else { CandidateKind::View };
            let temporary = if it.schema == TEMPORARY_SCHEMA { "temporary " } else { "" };
            let (detail, origin) = (format!("{temporary}{}", it.noun()), it.origin.as_ref());
            let plain = self.plain(kind, &it.name, detail, origin.map(|it| &it.at));
            self.within(&it.schema, schema, plain)
        };
        let wanted = self.catalog.relations().filter(|it| kinds.contains(&it.kind) && is_real(it));
        let mut found: Vec<Candidate> = wanted.filter_map(|it| offer(it)).collect();
        found.sort_by(|a, b| a.label.cmp(&b.label));
        found
    }

    fn columns(&self, table: &Relation) -> Vec<Candidate> {
        let columns = table.columns.iter().map(|column| {
            let ty = Some(self.catalog.sql_type(&column.ty)).filter(|it| !it.is_empty());
            let not_null = if column.not_null { " NOT NULL" } else { "" };
            let what = ty.unwrap_or_else(|| "column".into());
            let detail = format!("{what}{not_null} in {}", table.label());
            let origin = column.origin.as_ref().or(table.origin.as_ref()).map(|it| &it.at);
            self.plain(CandidateKind::Column, &column.name, detail, origin)
        });
        columns.collect()
    }

    fn declared(&self, definition: Tokens<'_>) -> Candidate {
        let ty = definition.get(1).filter(|it| it.kind == TokenKind::Word);
        let detail = format!("{} in this statement", ty.map_or("column", |it| it.text));
        self.plain(CandidateKind::Column, &self.stored(definition[0].text), detail, None)
    }

    fn parts(&self, part: Part, table: &Relation, schema: Option<&str>) -> Vec<Candidate> {
        let mut found: Vec<(&str, String, &Location)> = Vec::new();
        for index in &table.indexes {
            // Only MySQL lets a key be dropped as an index.
            let is_wanted = match part {
                Part::Index => !index.constraint || self.catalog.is_mysql_family(),
                _ => part == Part::Constraint && index.constraint,
            };
            let keys = index.keys.iter().map(|it| self.catalog.expression_sql(&it.expression));
            let noun = match (index.constraint, index.is_unique()) {
                _ if table.primary_key().is_some_and(|it| it.id == index.id) => "primary key",
                (true, true) => "unique key",
                (false, true) => "unique index",
                (true, false) => "constraint",
                (false, false) => "index",
            };
            let detail = format!("{noun} ({})", keys.collect::<Vec<_>>().join(", "));
            found.extend(is_wanted.then_some((index.name.as_str(), detail, &index.at)));
        }
        for it in &table.constraints {
            let (own, detail) = match &it.kind {
                ConstraintKind::Check(_) => (Part::Check, "check".to_owned()),
                ConstraintKind::ForeignKey(key) => {
                    let columns = self.catalog.column_list(table, &key.columns);
                    (Part::ForeignKey, format!("foreign key ({columns})"))
                }
            };
            let is_wanted = part == own || part == Part::Constraint;
            found.extend(is_wanted.then_some((it.name.as_str(), detail, &it.at)));
        }
        let attached = match part {
            Part::Trigger => Some((&table.triggers, "trigger")),
            Part::Policy => Some((&table.policies, "policy")),
            _ => None,
        };
        if let Some((all, noun)) = attached {
            found.extend(all.iter().map(|it| (it.name.as_str(), noun.to_owned(), &it.at)));
        }
        let offer = |(name, detail, at): (&str, String, &Location)| {
            let detail = format!("{detail} on {}", table.label());
            let plain = self.plain(CandidateKind::Part, name, detail, Some(at));
            if part == Part::Index {
                self.within(&table.schema, schema, plain)
            } else {
                Some(plain)
            }
        };
        found.into_iter().filter(|it| !it.0.is_empty()).filter_map(offer).collect()
    }

    fn types(&self, builtin: bool, schema: Option<&str>) -> Vec<Candidate> {
        let own = self.catalog.types.values().filter_map(|it| {
            let detail = match &it.kind {
                TypeKind::Enum(labels) => format!("enum ({})", labels.join(", ")),
                TypeKind::Domain(domain) => format!("domain over {}", domain.base),
                TypeKind::Other(_) => "type".to_owned(),
            };
            let plain = self.plain(CandidateKind::Type, &it.name, detail, Some(it.at()));
            self.within(&it.schema, schema, plain)
        });
        let names = match self.catalog.dialect() {
            Some(Dialect::Postgres) => POSTGRES_TYPES,
            Some(Dialect::MySql | Dialect::MariaDb) => MYSQL_TYPES,
            Some(Dialect::Sqlite) => SQLITE_TYPES,
            None => COMMON_TYPES,
        };
        let provided = names.split(',').filter(|_| builtin).map(|name| Candidate {
            sql: name.to_owned(),
            ..self.plain(CandidateKind::Type, name, "built-in type".into(), None)
        });
        own.chain(provided).collect()
    }
}
