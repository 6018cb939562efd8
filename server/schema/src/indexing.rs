//! Which searches a schema's indexes serve, and which indexes it could do without.

use forewarn_base::Location;
use forewarn_sql::ast::IndexKind;
use smol_str::SmolStr;

use crate::catalog::{Catalog, Id, Index, Key, Relation, RelationKind};
use crate::extras::{HEAD, TAIL};

/// A foreign key whose rows no index finds.
#[derive(Clone, Debug)]
pub struct BareKey {
    pub table: String,
    pub columns: Vec<String>,
    pub parent: String,
    pub at: Location,
}

/// An index that does nothing that another does not.
#[derive(Clone, Debug)]
pub struct SpareIndex {
    pub table: String,
    pub spare: NamedIndex,
    pub kept: NamedIndex,
    /// Otherwise its keys are the first of the other's.
    pub is_duplicate: bool,
}

#[derive(Clone, Debug)]
pub struct NamedIndex {
    /// None if we made it up.
    pub name: Option<SmolStr>,
    pub keys: Vec<String>,
    pub at: Location,
}

/// The ways into a table of which every index is known.
#[derive(Clone, Debug)]
pub struct Searchable {
    pub table: SmolStr,
    /// The columns by which some index may narrow a search.
    pub served: Vec<SmolStr>,
    /// Those with too few values for an index to help.
    pub flags: Vec<SmolStr>,
    pub at: Location,
}

impl Relation {
    /// Whether some index narrows a search by these columns: it starts with one of them.
    pub(crate) fn finds_rows_by(&self, columns: &[Id]) -> bool {
        let mut first_keys = self.indexes.iter().filter_map(|it| it.keys.first()?.column);
        first_keys.any(|it| columns.contains(&it))
    }
}

impl Index {
    fn is_ordered(&self) -> bool {
        let is_special = matches!(self.kind, IndexKind::Fulltext | IndexKind::Spatial);
        !is_special && self.method.as_ref().is_none_or(|it| it.eq_ignore_ascii_case("btree"))
    }

    fn may_narrow_by(&self, column: Id) -> bool {
        let keys = self.keys.iter().take(if self.is_ordered() { 1 } else { usize::MAX });
        keys.clone().any(|it| it.column == Some(column))
            || keys.map(|it| &it.expression).any(|it| it.uses_column(column))
    }
}

impl Catalog {
    /// Partitions and heirs are left out with their parents, as either may hold the index.
    fn plain_tables(&self) -> impl Iterator<Item = &Relation> {
        self.relations().map(|it| &**it).filter(|it| {
            it.kind == RelationKind::Table
                && it.holds_rows()
                && self.knows_indexes_of(it)
                && it.parents.is_empty()
                && it.option(Relation::MODULE).is_none()
                && self.children(it.id).next().is_none()
        })
    }

    /// The tables that may have other indexes than those that are known.
    pub fn uncertain_tables(&self) -> Vec<String> {
        let tables = self.relations().filter(|it| it.kind == RelationKind::Table);
        tables.filter(|it| !self.knows_indexes_of(it)).map(|it| it.label()).collect()
    }

    fn knows_indexes_of(&self, table: &Relation) -> bool {
        table.is_fully_known() && !self.unseen_indexes.contains(&table.id)
    }

    /// Whether a foreign key is certain to have no index but those that are written. InnoDB makes one.
    pub(crate) fn leaves_keys_bare(&self) -> bool {
        self.dialect().is_some_and(|it| !it.is_mysql_family())
    }

    pub fn bare_keys(&self) -> Vec<BareKey> {
        let mut found: Vec<BareKey> = Vec::new();
        for table in self.plain_tables().filter(|_| self.leaves_keys_bare()) {
            for (constraint, key) in table.foreign_keys() {
                let name = |&id: &Id| table.column_name(id).to_owned();
                let bare = BareKey {
                    table: table.label(),
                    columns: key.columns.iter().map(name).collect(),
                    parent: self.get(key.table).map_or(key.table_name.to_string(), |it| it.label()),
                    at: self.place(&constraint.at),
                };
                let is_known =
                    found.iter().any(|it| (&it.table, &it.columns) == (&bare.table, &bare.columns));
                found.extend((!is_known && !table.finds_rows_by(&key.columns)).then_some(bare));
            }
        }
        found
    }

    pub fn spare_indexes(&self) -> Vec<SpareIndex> {
        let mut found = Vec::new();
        for table in self.plain_tables() {
            // Of two that stand in for each other, the later one goes.
            let replaces = |kept: usize, spare: usize| {
                let (a, b) = (&table.indexes[kept], &table.indexes[spare]);
                kept != spare
                    && self.stands_in(table, a, b)
                    && (kept < spare || !self.stands_in(table, b, a))
            };
            let all = 0..table.indexes.len();
            let is_kept = |&at: &usize| !all.clone().any(|other| replaces(other, at));
            let kept: Vec<usize> = all.clone().filter(is_kept).collect();
            for at in all.clone() {
                let Some(&other) = kept.iter().find(|&&it| replaces(it, at)) else { continue };
                let (spare, kept) = (&table.indexes[at], &table.indexes[other]);
                found.push(SpareIndex {
                    table: table.label(),
                    is_duplicate: spare.keys.len() == kept.keys.len(),
                    spare: self.named_index(table, spare),
                    kept: self.named_index(table, kept),
                });
            }
        }
        found
    }

    pub fn searchable_tables(&self) -> Vec<Searchable> {
        let searchable = |table: &Relation| {
            let is_served = |id: Id| {
                table.indexes.iter().any(|it| it.may_narrow_by(id))
                    || table.partition_key.iter().flatten().any(|it| it.uses_column(id))
                    || !self.leaves_keys_bare()
                        && table.foreign_keys().any(|it| it.1.columns.contains(&id))
            };
            let columns = table.columns.iter();
            let flags =
                columns.clone().filter(|it| it.ty.is(&["boolean", "bool", "tinyint", "bit"]));
            Some(Searchable {
                table: table.label().into(),
                served: columns.filter(|it| is_served(it.id)).map(|it| it.name.clone()).collect(),
                flags: flags.map(|it| it.name.clone()).collect(),
                at: self.place(&table.origin.as_ref()?.at),
            })
        };
        self.plain_tables().filter_map(searchable).collect()
    }

    /// Whether dropping `spare` is allowed, and with `kept` in place loses no search and no rule.
    fn stands_in(&self, table: &Relation, kept: &Index, spare: &Index) -> bool {
        let is_as_long = kept.keys.len() == spare.keys.len();
        let keeps_rule = match spare.kind {
            IndexKind::Plain => !matches!(kept.kind, IndexKind::Fulltext | IndexKind::Spatial),
            IndexKind::Unique => kept.is_unique() && is_as_long && !kept.deferrable,
            IndexKind::Fulltext | IndexKind::Spatial => kept.kind == spare.kind,
            IndexKind::Primary | IndexKind::Exclusion => false,
        };
        let is_alike = match (kept.is_ordered(), spare.is_ordered()) {
            (true, true) => kept.keys.len() >= spare.keys.len(),
            _ => is_as_long && kept.method == spare.method,
        };
        let rest = |index: &Index| {
            let extras = [HEAD, TAIL].map(|it| self.spelling(&self.inline(table.id, index.id, it)));
            (index.predicate.as_ref().map(|it| self.spelling_of(it)), extras)
        };
        let is_same_key = |(a, b): (&Key, &Key)| match (a.column, a.customised || b.customised) {
            (Some(_), false) => (a.column, a.prefix) == (b.column, b.prefix),
            _ => self.spelling_of(&a.expression) == self.spelling_of(&b.expression),
        };
        keeps_rule
            && is_alike
            && !spare.constraint
            && spare.made_for.is_none()
            && kept.keys.iter().zip(&spare.keys).all(is_same_key)
            && spare.include.iter().all(|&it| kept.has_key(it) || kept.include.contains(&it))
            && rest(kept) == rest(spare)
            && self.keys_to(table.id).iter().all(|(.., key)| key.index != Some(spare.id))
    }

    fn named_index(&self, table: &Relation, index: &Index) -> NamedIndex {
        let key = |key: &Key| match key.column {
            Some(id) => table.column_name(id).to_owned(),
            None => key.expression.text.to_string(),
        };
        let is_made_up = index.name.is_empty() || index.name.starts_with("sqlite_autoindex_");
        NamedIndex {
            name: (!is_made_up).then(|| index.name.clone()),
            keys: index.keys.iter().map(key).collect(),
            at: self.place(&index.at),
        }
    }
}
