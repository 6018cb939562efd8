//! What a name means: through imports, re-exports, packages, base types and declared types.

use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;

use super::{File, Found, Index, Meaning, Symbol};
use crate::Grammar;
use crate::facts::{Binds, DefinitionKind, Reference, Segment, Then, Visibility};
use crate::languages::Target;
use crate::languages::javascript::{DEFAULT, WHOLE};

/// A module of more files than this is searched through the table of names.
const FEW_FILES: usize = 8;
/// What is found behind more globs than this is remembered.
const FEW_GLOBS: usize = 8;

impl Index {
    /// What a name means inside a file.
    pub fn in_scope<'a>(&'a self, file: &'a File, name: &str) -> Found<'a> {
        Lookup::new(self).in_file(file, name, true)
    }

    pub fn target<'a>(&'a self, target: &Target) -> Found<'a> {
        Lookup::new(self).target(target)
    }

    /// A member of a module or type, or of what a variable holds or a function returns.
    pub fn member<'a>(&'a self, owner: &Found<'a>, name: &str) -> Found<'a> {
        Lookup::new(self).member(owner, name)
    }

    /// What each segment means, given the first.
    pub fn follow<'a>(&'a self, first: Found<'a>, reference: &Reference) -> Vec<Found<'a>> {
        let mut all = vec![first];
        for pair in reference.segments.windows(2) {
            let owner = &all[all.len() - 1];
            let is_function =
                owner.symbols().any(|it| it.definition().kind == DefinitionKind::Function);
            // `f.name` is an attribute of the function, and not of its result.
            let is_own = is_function && pair[0].then == Then::Nothing;
            all.push(if is_own { Found::open() } else { self.member(owner, &pair[1].name) });
        }
        all
    }

    /// Every name that `member` may find, sorted.
    pub fn member_names(&self, owner: &Found<'_>) -> Vec<SmolStr> {
        let mut names = Vec::new();
        Lookup::new(self).names(owner, &mut names);
        names.sort();
        names.dedup();
        names
    }

    /// The types that a type extends, directly.
    pub fn bases<'a>(&'a self, symbol: Symbol<'a>) -> Vec<Found<'a>> {
        Lookup::new(self).bases(symbol)
    }
}

/// One question. It remembers the way that it came, since imports and bases can form cycles.
struct Lookup<'a> {
    index: &'a Index,
    pending: Vec<(*const File, Option<usize>, SmolStr)>,
    /// Re-exports can branch at every step, so the steps are counted too.
    steps_left: usize,
    /// How often it has turned back. What it then finds depends on the way that it came.
    turns: usize,
}

impl<'a> Lookup<'a> {
    fn new(index: &'a Index) -> Self {
        Self { index, pending: Vec::new(), steps_left: 20_000, turns: 0 }
    }

    fn once(
        &mut self,
        key: (&'a File, Option<usize>, &str),
        find: impl FnOnce(&mut Self) -> Found<'a>,
    ) -> Found<'a> {
        let key = (std::ptr::from_ref(key.0), key.1, SmolStr::from(key.2));
        if self.pending.contains(&key) {
            self.turns += 1;
            return Found::default();
        }
        if self.steps_left == 0 || self.pending.len() > 100 {
            self.turns += 1;
            return Found::open();
        }
        self.steps_left -= 1;
        self.pending.push(key);
        let found = find(self);
        self.pending.pop();
        found
    }

    /// From outside, a private name is found only if nothing else has that name.
    fn in_file(&mut self, file: &'a File, name: &str, is_inside: bool) -> Found<'a> {
        if name.is_empty() || name == Segment::LITERAL {
            return Found::open();
        }
        let is_remembered = !is_inside && file.globs().len() > FEW_GLOBS;
        if is_remembered && let Some(found) = self.index.recall(file, name) {
            return found;
        }
        let (mut found, turns) = (Found::default(), self.turns);
        let defined = file.children_named(None, name).iter().map(|&index| Symbol { file, index });
        defined
            .filter(|it| it.definition().kind != DefinitionKind::Extension)
            .for_each(|it| found.add(Found::of(it)));
        if file.globs().len() > 0 || file.links_named(name).next().is_some() {
            let linked = self.once((file, None, name), |this| {
                this.through(file, name, is_inside, found.visibility)
            });
            // What JavaScript exports under a name has nothing to do with a private namesake.
            let is_offered = |it: &Found<'_>| it.visibility > Some(Visibility::Private);
            if !is_inside && is_script(file) && is_offered(&linked) && !is_offered(&found) {
                found = Found::default();
            }
            found.add(linked);
            // A package that it passes on may offer the name, which its own import does not hide.
            if !is_inside
                && is_script(file)
                && found.is_open
                && !is_offered(&found)
                && file.globs().len() > 0
            {
                found = Found::open();
            }
        }
        found.is_open |= found.visibility.is_none() && file.facts.is_open;
        if is_remembered && turns == self.turns {
            self.index.remember(file, name, &found);
        }
        found
    }

    /// Names that are spelt out come before those of a glob, and both before implicit ones.
    fn through(
        &mut self,
        file: &'a File,
        name: &str,
        is_inside: bool,
        defined: Option<Visibility>,
    ) -> Found<'a> {
        let mut found = Found::default();
        let is_enough =
            |seen: Option<Visibility>| seen.is_some_and(|it| is_inside || it > Visibility::Private);
        for (is_glob, is_written) in [(false, true), (true, true), (false, false), (true, false)] {
            // A reopened class is in several files of its package.
            let merges = is_glob && !is_written && found.visibility.is_none();
            if (is_glob || !is_written) && !merges && is_enough(found.visibility.max(defined)) {
                continue;
            }
            // `export *` binds nothing in its own file, and leaves the default out.
            let has_globs = is_glob && !(is_script(file) && (is_inside || name == DEFAULT));
            let named = (!is_glob).then(|| file.links_named(name)).into_iter().flatten();
            let links = named.chain(has_globs.then(|| file.globs()).into_iter().flatten());
            for link in links.filter(|it| it.is_written == is_written) {
                let (target, visibility) = (link.target, link.visibility);
                let next = match link.binds {
                    Binds::Name(_) => {
                        let next = self.target(target);
                        // To the file that imports it, a name is as visible as where it is taken from.
                        let seen = next.visibility.filter(|_| is_inside && is_script(file));
                        let visibility = seen.unwrap_or(visibility);
                        Found { visibility: (!next.is_missing()).then_some(visibility), ..next }
                    }
                    Binds::All
                        if file.grammar == Grammar::Java
                            && is_package(target)
                            && (is_inside || !is_written) =>
                    {
                        self.in_package(target.files(), name)
                    }
                    Binds::All if is_inside || visibility > Visibility::Private => {
                        let module = self.target(target);
                        let next = self.member(&module, name);
                        match next.visibility {
                            Some(Visibility::Private) if is_written && !is_inside => continue,
                            seen => Found {
                                visibility: seen
                                    .map(|it| it.min(visibility.max(Visibility::Internal))),
                                ..next
                            },
                        }
                    }
                    _ => continue,
                };
                found.add(next);
            }
        }
        found
    }

    fn target(&mut self, target: &Target) -> Found<'a> {
        match target {
            Target::Module { files, names } => {
                let mut module = Found::module(files.clone());
                if let [path] = &files[..]
                    && names.first().is_none_or(|it| it != DEFAULT)
                    && let Some(file) = self.index.file(path)
                    && file.links_named(WHOLE).next().is_some()
                {
                    module.meanings.extend(self.in_file(file, DEFAULT, false).meanings);
                }
                names.iter().fold(module, |owner, name| self.member(&owner, name))
            }
            Target::External(_) => Found::open(),
            Target::Missing => Found::default(),
        }
    }

    fn member(&mut self, owner: &Found<'a>, name: &str) -> Found<'a> {
        let mut found = Found { is_open: owner.is_open, ..Found::default() };
        for meaning in &owner.meanings {
            match meaning {
                Meaning::Module(files) => found.add(self.in_module(files, name)),
                Meaning::Definition(symbol) => found.add(self.in_definition(*symbol, name)),
            }
        }
        found
    }

    fn in_module(&mut self, files: &[Arc<Path>], name: &str) -> Found<'a> {
        let index = self.index;
        let mut found = Found::default();
        // The files of a Go package all lead to each other, so only those with the name are asked.
        if files.len() > FEW_FILES
            || matches!(files, [first, _, ..] if index.file(first).is_some_and(|it| it.grammar == Grammar::Go))
        {
            for file in
                index.files_defining(name).filter(|it| files.binary_search(&it.path).is_ok())
            {
                found.add(self.in_file(file, name, false));
            }
            return found;
        }
        for path in files {
            found.add(
                index.file(path).map_or_else(Found::open, |file| self.in_file(file, name, false)),
            );
        }
        found
    }

    /// Only what its files define: a Java package passes on nothing that they import.
    fn in_package(&self, files: &[Arc<Path>], name: &str) -> Found<'a> {
        let mut found = Found::default();
        for file in
            self.index.files_defining(name).filter(|it| files.binary_search(&it.path).is_ok())
        {
            file.children_named(None, name)
                .iter()
                .for_each(|&index| found.add(Found::of(Symbol { file, index })));
        }
        found
    }

    fn in_definition(&mut self, owner: Symbol<'a>, name: &str) -> Found<'a> {
        self.once((owner.file, Some(owner.index), name), |this| {
            let mut found = Found::default();
            let parts = this.with_extensions(owner);
            let own = parts.iter().flat_map(|it| it.children_named(name));
            own.filter(|it| it.definition().kind != DefinitionKind::Extension)
                .for_each(|it| found.add(Found::of(it)));
            let heirs = parts.iter().filter(|_| found.visibility.is_none());
            for inherited in heirs.flat_map(|it| this.beyond(*it)).collect::<Vec<_>>() {
                if found.visibility.is_none() {
                    found.add(this.member(&inherited, name));
                }
            }
            found.is_open |= found.visibility.is_none() && may_have_more(owner);
            found
        })
    }

    /// Where its members come from, if not from itself.
    fn beyond(&mut self, symbol: Symbol<'a>) -> Vec<Found<'a>> {
        use DefinitionKind::*;
        let definition = symbol.definition();
        let mut all = self.bases(symbol);
        if !definition.yields.is_empty() {
            all.push(self.names_near(symbol, &definition.yields));
        } else if matches!(definition.kind, Function | Method | Field | Variable | Variant | Alias)
            && symbol.children().next().is_none()
        {
            all.push(Found::open());
        }
        all
    }

    fn bases(&mut self, symbol: Symbol<'a>) -> Vec<Found<'a>> {
        symbol.definition().bases.iter().map(|names| self.names_near(symbol, names)).collect()
    }

    /// A type that a definition names. One that is not found is the language's own.
    fn names_near(&mut self, symbol: Symbol<'a>, names: &[SmolStr]) -> Found<'a> {
        let Some((first, rest)) = names.split_first() else { return Found::open() };
        let parent = |it: &Symbol<'a>| it.definition().parent.map(|index| Symbol { index, ..*it });
        let nested = std::iter::successors(parent(&symbol), parent)
            .flat_map(|it| it.children_named(first))
            .find(|it| it.index != symbol.index && it.children().next().is_some());
        let start = nested.map_or_else(|| self.in_file(symbol.file, first, true), Found::of);
        let found = rest.iter().fold(start, |owner, name| self.member(&owner, name));
        if found.meanings.is_empty() { Found::open() } else { found }
    }

    fn with_extensions(&mut self, owner: Symbol<'a>) -> Vec<Symbol<'a>> {
        let (index, name) = (self.index, &owner.definition().name);
        let mut parts = vec![owner];
        let others = index.files_extending(name).filter(|it| it.path != owner.file.path);
        for file in others.chain(owner.file.table().has_extensions.then_some(owner.file)) {
            let all = (0..file.facts.definitions.len()).map(|index| Symbol { file, index });
            for it in all.filter(|it| {
                it.definition().kind == DefinitionKind::Extension && it.definition().name == *name
            }) {
                let is_beside = std::ptr::eq(file, owner.file)
                    && it.definition().parent == owner.definition().parent;
                if is_beside
                    || self
                        .in_file(file, name, true)
                        .symbols()
                        .any(|named| named.id() == owner.id())
                {
                    parts.push(it);
                }
            }
        }
        parts
    }

    fn names(&mut self, owner: &Found<'a>, names: &mut Vec<SmolStr>) {
        let index = self.index;
        for meaning in &owner.meanings {
            match meaning {
                Meaning::Definition(symbol) => {
                    drop(self.once((symbol.file, Some(symbol.index), ""), |this| {
                        for part in this.with_extensions(*symbol) {
                            names.extend(part.children().map(|it| it.definition().name.clone()));
                            this.bases(part).iter().for_each(|base| this.names(base, names));
                        }
                        Found::default()
                    }))
                }
                Meaning::Module(files) => {
                    for file in files.iter().filter_map(|it| index.file(it)) {
                        self.once((file, None, ""), |this| {
                            this.names_in_file(file, names);
                            Found::default()
                        });
                    }
                }
            }
        }
    }

    fn names_in_file(&mut self, file: &'a File, names: &mut Vec<SmolStr>) {
        let tops = file
            .facts
            .definitions
            .iter()
            .filter(|it| it.parent.is_none() && it.kind != DefinitionKind::Extension);
        names.extend(tops.map(|it| it.name.clone()));
        for (import, target) in file.imports().filter(|(it, _)| it.visibility > Visibility::Private)
        {
            match &import.binds {
                Binds::Name(name) => names.push(name.clone()),
                Binds::All => {
                    let module = self.target(target);
                    self.names(&module, names);
                }
                Binds::Nothing => {}
            }
        }
    }
}

fn may_have_more(symbol: Symbol<'_>) -> bool {
    let definition = symbol.definition();
    // TypeScript gives a value the members of its type, and no others.
    let is_typed = matches!(definition.kind, DefinitionKind::Variable | DefinitionKind::Field)
        && matches!(symbol.file.grammar, Grammar::TypeScript | Grammar::Tsx)
        && !definition.yields.is_empty();
    definition.is_open && !is_typed
}

fn is_script(file: &File) -> bool {
    file.grammar.family() == Grammar::JavaScript
}

fn is_package(target: &Target) -> bool {
    matches!(target, Target::Module { names, .. } if names.is_empty())
}
