//! Which objects of two catalogs correspond.

use crate::catalog::{
    Attachment, ById, Catalog, Column, Constraint, Function, Id, Index, Relation, TEMPORARY_SCHEMA,
    UserType,
};

pub(crate) struct Paired<'a, T> {
    pub removed: Vec<&'a T>,
    pub added: Vec<&'a T>,
    /// The old one, and the new.
    pub kept: Vec<(&'a T, &'a T)>,
}

impl<'a, T> Paired<'a, T> {
    fn new(old: impl IntoIterator<Item = &'a T>, new: impl IntoIterator<Item = &'a T>) -> Self {
        Self { removed: Vec::from_iter(old), added: Vec::from_iter(new), kept: Vec::new() }
    }

    /// Pairs those that are still single and pass the test.
    pub fn by(mut self, is_same: impl Fn(&T, &T) -> bool) -> Self {
        self.removed.retain(|&old| {
            let found = self.added.iter().position(|new| is_same(old, new));
            found.map(|at| self.kept.push((old, self.added.remove(at)))).is_none()
        });
        self
    }

    /// Takes apart the pairs whose old one passes the test.
    pub fn part(&mut self, is_meant: impl Fn(&T) -> bool) {
        for (old, new) in self.kept.extract_if(.., |it| is_meant(it.0)) {
            self.removed.push(old);
            self.added.push(new);
        }
    }

    /// Puts the pairs into the order that the old ones have in `all`.
    fn in_order_of(mut self, all: &[T]) -> Self {
        self.kept.sort_by_key(|pair| all.iter().position(|it| std::ptr::eq(it, pair.0)));
        self
    }

    /// Only those with these ids, as the two catalogs share nearly everything.
    fn among(ids: &[Id], old: &'a ById<T>, new: &'a ById<T>) -> Self
    where
        T: Clone,
    {
        let own = |all: &'a ById<T>| ids.iter().filter_map(move |it| Some(&**all.get(it)?));
        Self::new(own(old), own(new))
    }
}

/// What a migration did with stored values, by which a copy is known for its original.
#[derive(Default)]
pub(crate) struct Lineage {
    /// Each column whose values were copied, and the column that they went to.
    pub copies: Vec<(Id, Id)>,
}

impl Lineage {
    /// Directly, or by way of other columns.
    pub fn flows(&self, from: Id, to: Id) -> bool {
        let mut reached = vec![from];
        for (source, target) in &self.copies {
            reached.extend(reached.contains(source).then_some(target));
        }
        from != to && reached.contains(&to)
    }

    pub fn is_rebuilt_as(&self, old: &Relation, new: &Relation) -> bool {
        let is_copied = |from: &Column| new.columns.iter().any(|to| self.flows(from.id, to.id));
        old.is_table() && new.is_table() && old.columns.iter().any(is_copied)
    }
}

pub(crate) struct Comparison<'a> {
    pub old: &'a Catalog,
    pub new: &'a Catalog,
    /// `new` under the names of `old`, so that a rename does not show in all that uses the name.
    pub aligned: Catalog,
    pub relations: Paired<'a, Relation>,
    pub types: Paired<'a, UserType>,
    pub functions: Paired<'a, Function>,
    /// With it, an object is the one that has its identity or values. Without, its name.
    lineage: Option<&'a Lineage>,
}

pub(crate) struct TableParts<'a> {
    pub columns: Paired<'a, Column>,
    /// The kept indexes and constraints are defined alike, but may differ in name.
    pub indexes: Paired<'a, Index>,
    pub constraints: Paired<'a, Constraint>,
    pub triggers: Paired<'a, Attachment>,
    pub policies: Paired<'a, Attachment>,
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a Catalog, new: &'a Catalog, lineage: Option<&'a Lineage>) -> Self {
        let is_traced = lineage.is_some();
        let mut touched = old.relations.differing(&new.relations);
        touched.extend(old.relations_with_other_extras(new));
        touched.sort();
        touched.dedup();
        let mut relations = Paired::among(&touched, &old.relations, &new.relations);
        for side in [&mut relations.removed, &mut relations.added] {
            side.retain(|it| it.schema != TEMPORARY_SCHEMA);
        }
        let is_namesake = |a: &Relation, b: &Relation| {
            a.schema == b.schema && old.same_name(&a.name, &b.name) && a.noun() == b.noun()
        };
        let relations = relations
            .by(|a, b| is_traced && a.id == b.id)
            .by(|a, b| is_namesake(a, b) && lineage.is_none_or(|it| it.is_rebuilt_as(a, b)))
            .by(|a, b| {
                a.id == b.id
                    && a.origin.as_ref().map(|it| &it.at) == b.origin.as_ref().map(|it| &it.at)
            });
        let types = Paired::among(&old.types.differing(&new.types), &old.types, &new.types)
            .by(|a, b| !is_traced && a.label() == b.label())
            .by(|a, b| a.id == b.id && a.origin.at == b.origin.at);
        let functions = old.functions.differing(&new.functions);
        let functions = Paired::among(&functions, &old.functions, &new.functions)
            .by(|a, b| !is_traced && old.same_name(&a.label(), &b.label()))
            .by(|a, b| a.id == b.id && (is_traced || a.origin.at == b.origin.at));
        let mut comparison =
            Self { old, new, aligned: new.clone(), relations, types, functions, lineage };
        comparison.aligned = comparison.align();
        comparison
    }

    fn align(&self) -> Catalog {
        let mut aligned = self.new.clone();
        for &(old, new) in &self.relations.kept {
            aligned
                .edit(new.id, |it| (it.schema, it.name) = (old.schema.clone(), old.name.clone()));
            for (was, now) in self.columns(old, new).kept {
                aligned.edit_column(new.id, now.id, |it| it.name = was.name.clone());
            }
        }
        for &(old, new) in &self.types.kept {
            let name = (old.schema.clone(), old.name.clone());
            aligned.edit_type(new.id, |it| (it.schema, it.name) = name);
        }
        for &(old, new) in &self.functions.kept {
            let name = (old.schema.clone(), old.name.clone());
            aligned.edit_function(new.id, |it| (it.schema, it.name) = name);
        }
        aligned
    }

    /// A relation of the new catalog, under its old names.
    pub fn realigned<'s>(&'s self, new: &'s Relation) -> &'s Relation {
        self.aligned.get(new.id).map_or(new, |it| it)
    }

    pub fn columns(&self, old: &'a Relation, new: &'a Relation) -> Paired<'a, Column> {
        let columns = Paired::new(&old.columns, &new.columns);
        let is_namesake = |a: &Column, b: &Column| old.same_name(&a.name, &b.name);
        let Some(lineage) = self.lineage else {
            let at = |it: &Column| it.origin.as_ref().map(|it| it.at.clone());
            return columns
                .by(is_namesake)
                .by(|a, b| a.id == b.id && at(a) == at(b))
                .in_order_of(&old.columns);
        };
        let is_rebuilt = old.id != new.id;
        let only_source = |a: &Column, b: &Column| {
            old.columns.iter().all(|it| lineage.flows(it.id, b.id) == (it.id == a.id))
                && new.columns.iter().filter(|it| lineage.flows(a.id, it.id)).count() == 1
        };
        columns
            .by(|a, b| a.id == b.id)
            .by(|a, b| is_namesake(a, b) && (is_rebuilt || lineage.flows(a.id, b.id)))
            .by(|a, b| is_rebuilt && a.ty == b.ty && only_source(a, b))
    }

    pub fn parts(&self, old: &'a Relation, new: &'a Relation) -> TableParts<'a> {
        let (columns, now) = (self.columns(old, new), self.realigned(new));
        // A part goes with its column, even if another column has taken the name.
        let is_gone = |id: Id| columns.removed.iter().any(|it| it.id == id);
        let is_new = |id: Id| columns.added.iter().any(|it| it.id == id);
        let is_same_index = |a: &Index, b: &Index| {
            self.old.index_shape(old, a) == self.aligned.index_shape(now, b)
                && !old.columns.iter().any(|it| is_gone(it.id) && a.uses(it.id))
                && !new.columns.iter().any(|it| is_new(it.id) && b.uses(it.id))
        };
        let is_same_constraint = |a: &Constraint, b: &Constraint| {
            self.old.constraint_shape(old, a) == self.aligned.constraint_shape(now, b)
                && !a.columns().into_iter().any(is_gone)
                && !b.columns().into_iter().any(is_new)
                && !self.points_at_another(a, b)
        };
        let indexes = Paired::new(&old.indexes, &new.indexes)
            .by(|a, b| old.same_name(&a.name, &b.name) && is_same_index(a, b))
            .by(is_same_index);
        let constraints = Paired::new(&old.constraints, &new.constraints)
            .by(|a, b| old.same_name(&a.name, &b.name) && is_same_constraint(a, b))
            .by(is_same_constraint);
        let attachments = |a: &'a [Attachment], b: &'a [Attachment]| {
            Paired::new(a, b).by(|a, b| old.same_name(&a.name, &b.name)).by(|a, b| a.at == b.at)
        };
        let triggers = attachments(&old.triggers, &new.triggers);
        let policies = attachments(&old.policies, &new.policies);
        TableParts { columns, indexes, constraints, triggers, policies }
    }

    /// Whether two foreign keys that read alike point at tables that only share a name.
    fn points_at_another(&self, old: &Constraint, new: &Constraint) -> bool {
        let is_replaced = |id: Id| self.relations.removed.iter().any(|it| it.id == id);
        let is_bound = self.old.is_postgres() || self.old.is_mysql_family();
        let keys = old.foreign_key().zip(new.foreign_key());
        is_bound && keys.is_some_and(|(a, b)| a.table != b.table && is_replaced(a.table))
    }

    pub fn is_traced(&self) -> bool {
        self.lineage.is_some()
    }
}
