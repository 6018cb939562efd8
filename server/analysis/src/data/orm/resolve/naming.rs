//! Which model a name means in a file.

use std::path::Path;

use forewarn_base::shared_folders;
use forewarn_code::facts::Binds;
use forewarn_code::{File, Symbol, Target};

use super::{Models, Placed};
use crate::data::orm::Orm;

fn nearest<'a>(all: impl Iterator<Item = Placed<'a>>, from: &Path) -> Option<Placed<'a>> {
    let distance = |it: &Placed<'_>| shared_folders(it.path, from);
    all.max_by(|a, b| distance(a).cmp(&distance(b)))
}

/// The package outside the project that a file takes a name from.
fn package_of<'f>(file: &'f File, name: &str) -> Option<&'f str> {
    file.imports().find_map(|(import, target)| match (&import.binds, target) {
        (Binds::Name(bound), Target::External(package)) if bound == name => Some(&**package),
        _ => None,
    })
}

impl<'a> Models<'a> {
    fn namesakes(&self, orm: Orm, name: &str) -> impl Iterator<Item = Placed<'a>> + use<'a, '_> {
        self.by_name.get(name).into_iter().flatten().copied().filter(move |it| it.model.orm == orm)
    }

    pub fn nearest(&self, orm: Orm, name: &str, from: &Path) -> Option<Placed<'a>> {
        nearest(self.namesakes(orm, name), from)
    }

    /// The one that the file imports, or else the nearest.
    pub(super) fn named(&self, orm: Orm, name: &str, from: &Path) -> Option<Placed<'a>> {
        // No file defines the names that Prisma generates, or that Diesel's macro does.
        let file = self.index.file(from).filter(|_| !matches!(orm, Orm::Prisma | Orm::Diesel));
        let Some(file) = file else { return self.nearest(orm, name, from) };
        let found = self.index.in_scope(file, name);
        if found.symbols().next().is_some() {
            let mut all =
                Vec::from_iter(found.symbols().filter_map(|it| self.declared_by(orm, it)));
            // Of the parts of a reopened class, the one that says the most.
            all.sort_by_key(|it| (!it.model.is_mapped, std::cmp::Reverse(it.model.fields.len())));
            return all.first().copied().or_else(|| self.reopened(orm, found.symbols().next()?));
        }
        // Ruby's imports are only guesses at where a constant is loaded from.
        let package = package_of(file, name).filter(|_| orm != Orm::ActiveRecord);
        let may_be_meant = |it: &Placed<'a>| package.is_none_or(|name| self.may_be_in(name, *it));
        nearest(self.namesakes(orm, name).filter(may_be_meant), from)
    }

    fn declared_by(&self, orm: Orm, symbol: Symbol<'_>) -> Option<Placed<'a>> {
        self.namesakes(orm, &symbol.definition().name).find(|it| *it.path == symbol.file.path)
    }

    /// In Ruby, `class User` with no base adds to the class of that name in another file.
    fn reopened(&self, orm: Orm, symbol: Symbol<'_>) -> Option<Placed<'a>> {
        let part = symbol.definition();
        (orm == Orm::ActiveRecord && part.parent.is_none() && part.bases.is_empty())
            .then_some(())?;
        let whole = self.namesakes(orm, &part.name).filter(|it| !it.model.tables.is_empty());
        nearest(whole, &symbol.file.path)
    }

    /// An import of a workspace's own package looks like any other if it could not be resolved.
    fn may_be_in(&self, package: &str, placed: Placed<'a>) -> bool {
        let file = self.index.file(placed.path);
        if let Some(namespace) = file.and_then(|it| it.facts.namespace.as_ref()) {
            return namespace == package;
        }
        let folder = match placed.model.orm {
            Orm::Django | Orm::SqlAlchemy => package.split('.').next(),
            _ => package.rsplit('/').next(),
        };
        let above = self.index.root.parent().and_then(|it| placed.path.strip_prefix(it).ok());
        package.starts_with(['.', '~', '#', '$'])
            || package.starts_with("@/")
            || above
                .unwrap_or(placed.path)
                .with_extension("")
                .iter()
                .any(|it| it.to_str() == folder)
            || file
                .and_then(|it| it.surroundings.package.as_ref())
                .is_some_and(|it| it.name == package)
    }
}
