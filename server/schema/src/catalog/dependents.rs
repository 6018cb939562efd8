//! What depends on what.

use forewarn_base::Location;
use smol_str::SmolStr;

use super::{Catalog, ConstraintKind, Expression, Id, Relation, Tag};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Dependency {
    Relation(Id),
    /// A table and its column.
    Column(Id, Id),
    /// A table and its index.
    Index(Id, Id),
    Type(Id),
    Function(Id),
}

/// Something that needs another object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Dependent {
    Of(Id, Piece),
    Function(Id),
    Domain(Id),
}

/// A relation, or a part of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    /// A view, or a table that inherits.
    Whole,
    /// A column, through its type or the expression that generates it.
    Column(Id),
    Default(Id),
    Constraint(SmolStr),
    Index(Id),
    Trigger(SmolStr),
    Policy(SmolStr),
}

impl Relation {
    fn pieces_needing(&self, needed: Dependency) -> Vec<Piece> {
        let needs = |it: &Expression| it.uses.contains(&needed);
        let mut pieces = Vec::new();
        let inherits = self.bound.is_none()
            && self.parents.iter().any(|&it| needed == Dependency::Relation(it));
        if inherits || self.query.as_ref().is_some_and(needs) {
            return vec![Piece::Whole];
        }
        for column in self.columns.iter().filter(|it| !it.inherited) {
            if column.ty.user.map(Dependency::Type) == Some(needed)
                || column.generated.as_deref().is_some_and(needs)
            {
                pieces.push(if self.query.is_some() {
                    Piece::Whole
                } else {
                    Piece::Column(column.id)
                });
            } else if column.default.as_deref().is_some_and(needs) {
                pieces.push(Piece::Default(column.id));
            }
        }
        let constraints = self.constraints.iter().filter(|it| match (&it.kind, needed) {
            _ if it.inherited => false,
            (ConstraintKind::Check(check), _) => needs(check),
            (ConstraintKind::ForeignKey(key), Dependency::Relation(id)) => key.table == id,
            (ConstraintKind::ForeignKey(key), Dependency::Index(_, id)) => key.index == Some(id),
            (ConstraintKind::ForeignKey(key), Dependency::Column(_, id)) => {
                key.referenced.contains(&id) || key.columns.contains(&id)
            }
            _ => false,
        });
        pieces.extend(constraints.map(|it| Piece::Constraint(it.name.clone())));
        let indexes = self.indexes.iter().filter(|it| match needed {
            Dependency::Column(_, column) => it.uses(column),
            _ => it.expressions().any(needs),
        });
        pieces.extend(indexes.map(|it| Piece::Index(it.id)));
        pieces.extend(
            self.triggers
                .iter()
                .filter(|it| needs(&it.definition))
                .map(|it| Piece::Trigger(it.name.clone())),
        );
        pieces.extend(
            self.policies
                .iter()
                .filter(|it| needs(&it.definition))
                .map(|it| Piece::Policy(it.name.clone())),
        );
        pieces
    }
}

impl Catalog {
    /// Everything that needs an object directly, the object's own table included.
    pub(crate) fn dependents(&self, needed: Dependency) -> Vec<Dependent> {
        let candidates: Vec<_> = match needed {
            Dependency::Relation(id) | Dependency::Column(id, _) | Dependency::Index(id, _) => {
                self.get(id).into_iter().chain(self.users_of(id)).collect()
            }
            Dependency::Type(_) | Dependency::Function(_) => self.users_of_object(needed),
        };
        let pieces = candidates.into_iter().flat_map(|it| {
            it.pieces_needing(needed).into_iter().map(|piece| Dependent::Of(it.id, piece))
        });
        let functions = self
            .functions_tagged(Tag::Needs(needed))
            .filter(|it| it.uses.contains(&needed))
            .map(|it| Dependent::Function(it.id));
        let domains = self.types_tagged(Tag::Needs(needed)).filter(|it| {
            it.domain().is_some_and(|it| it.base.user.map(Dependency::Type) == Some(needed))
        });
        pieces.chain(functions).chain(domains.map(|it| Dependent::Domain(it.id))).collect()
    }

    /// Its kind and name, as in "view `contacts`", and where it was made.
    pub(crate) fn describe(&self, dependent: &Dependent) -> Option<(String, Option<Location>)> {
        let (table, piece) = match dependent {
            Dependent::Of(table, piece) => (self.get(*table)?, piece),
            Dependent::Function(id) => {
                return self
                    .functions
                    .get(id)
                    .map(|it| (format!("function `{}`", it.label()), Some(it.origin.at.clone())));
            }
            Dependent::Domain(id) => {
                return self
                    .types
                    .get(id)
                    .map(|it| (format!("domain `{}`", it.label()), Some(it.at().clone())));
            }
        };
        let on_table = |noun, name: &str, at: &Location| {
            (format!("{noun} `{name}` on `{}`", table.label()), Some(at.clone()))
        };
        let column = |noun, id| {
            let column = table.column_by_id(id)?;
            Some((format!("{noun} `{}`", table.column_label(column)), column.typed_at().cloned()))
        };
        match piece {
            Piece::Whole => Some((
                format!("{} `{}`", table.noun(), table.label()),
                table.origin.as_ref().map(|it| it.at.clone()),
            )),
            Piece::Column(id) => column("column", *id),
            Piece::Default(id) => column("the default of", *id),
            Piece::Constraint(name) => table.constraint(name).map(|it| match it.kind {
                ConstraintKind::Check(_) => on_table("check", name, &it.at),
                ConstraintKind::ForeignKey(_) => on_table("foreign key", name, &it.at),
            }),
            Piece::Index(id) => table
                .indexes
                .iter()
                .find(|it| it.id == *id)
                .map(|it| on_table("index", &it.name, &it.at)),
            Piece::Trigger(name) => table
                .triggers
                .iter()
                .find(|it| it.name == *name)
                .map(|it| on_table("trigger", name, &it.at)),
            Piece::Policy(name) => table
                .policies
                .iter()
                .find(|it| it.name == *name)
                .map(|it| on_table("policy", name, &it.at)),
        }
    }
}
