//! What a name means: through imports, re-exports, packages, base types and declared types.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use forewarn_base::Location;
use smol_str::SmolStr;

use super::{File, Index};
use crate::facts::{Binds, Definition, DefinitionKind, Reference, Then, Visibility};
use crate::languages::Target;

/// A module of more files than this is searched through the table of names.
const FEW_FILES: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a> {
    pub file: &'a File,
    pub index: usize,
}

#[derive(Clone, Debug)]
pub enum Meaning<'a> {
    Definition(Symbol<'a>),
    Module(Arc<[Arc<Path>]>),
}

#[derive(Clone, Debug, Default)]
pub struct Found<'a> {
    /// Several for overloads, merged declarations and reopened classes.
    pub meanings: Vec<Meaning<'a>>,
    /// The most that any of them shows where it was found. A re-export has its own.
    pub visibility: Option<Visibility>,
    /// The name may also come from somewhere that cannot be seen.
    pub is_open: bool,
}

impl<'a> Symbol<'a> {
    pub fn definition(&self) -> &'a Definition {
        &self.file.facts.definitions[self.index]
    }

    pub fn location(&self) -> Location {
        self.file.location(self.definition().name_range)
    }

    /// `Class.method`.
    pub fn label(&self) -> String {
        self.file.facts.names_of(self.index).join(".")
    }

    /// The same in every index that holds the same text of its file.
    pub fn id(&self) -> (&'a Path, usize) {
        (&self.file.path, self.index)
    }

    fn children(self) -> impl Iterator<Item = Self> {
        let all = self.file.facts.definitions.iter().enumerate().skip(self.index);
        all.filter(move |(_, it)| it.parent == Some(self.index))
            .map(move |(index, _)| Self { index, ..self })
    }
}

impl<'a> Found<'a> {
    fn open() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    pub fn of(symbol: Symbol<'a>) -> Self {
        let visibility = Some(symbol.definition().visibility);
        Self { meanings: vec![Meaning::Definition(symbol)], visibility, is_open: false }
    }

    pub fn module(files: Arc<[Arc<Path>]>) -> Self {
        Self {
            meanings: vec![Meaning::Module(files)],
            visibility: Some(Visibility::Public),
            is_open: false,
        }
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol<'a>> {
        self.meanings
            .iter()
            .filter_map(|it| if let Meaning::Definition(it) = it { Some(*it) } else { None })
    }

    /// The name is certainly not there.
    pub fn is_missing(&self) -> bool {
        self.visibility.is_none() && !self.is_open
    }

    fn add(&mut self, other: Self) {
        for meaning in other.meanings {
            let is_known = matches!(&meaning, Meaning::Definition(new) if self.symbols().any(|it| it.id() == new.id()));
            self.meanings.extend((!is_known).then_some(meaning));
        }
        self.visibility = self.visibility.max(other.visibility);
        self.is_open |= other.is_open;
    }
}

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

    fn files_naming(&self, name: &str) -> &[Arc<Path>] {
        let table = self.by_name.get_or_init(|| {
            let mut table: HashMap<SmolStr, Vec<Arc<Path>>> = HashMap::new();
            for file in self.files() {
                let tops = file.facts.definitions.iter().filter(|it| it.parent.is_none());
                for name in tops.map(|it| &it.name).collect::<HashSet<_>>() {
                    table.entry(name.clone()).or_default().push(file.path.clone());
                }
            }
            table
        });
        table.get(name).map_or(&[], Vec::as_slice)
    }
}

/// One question. It remembers the way that it came, since imports and bases can form cycles.
struct Lookup<'a> {
    index: &'a Index,
    pending: Vec<(&'a Path, Option<usize>, SmolStr)>,
    /// Re-exports can branch at every step, so the steps are counted too.
    steps_left: usize,
}

impl<'a> Lookup<'a> {
    fn new(index: &'a Index) -> Self {
        Self { index, pending: Vec::new(), steps_left: 20_000 }
    }

    fn once(
        &mut self,
        key: (&'a Path, Option<usize>, &str),
        find: impl FnOnce(&mut Self) -> Found<'a>,
    ) -> Found<'a> {
        let key = (key.0, key.1, SmolStr::from(key.2));
        if self.pending.contains(&key) {
            return Found::default();
        }
        if self.steps_left == 0 || self.pending.len() > 100 {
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
        if name.is_empty() {
            return Found::open();
        }
        let mut found = Found::default();
        for (index, it) in file.facts.definitions.iter().enumerate() {
            if it.parent.is_none() && it.name == name && it.kind != DefinitionKind::Extension {
                found.add(Found::of(Symbol { file, index }));
            }
        }
        found.add(self.once((&file.path, None, name), |this| {
            let written =
                file.imports().map(|(it, target)| (&it.binds, target, it.visibility, true));
            let implicit = file
                .surroundings
                .implicit
                .iter()
                .map(|it| (&it.binds, &it.target, it.visibility, false));
            let links: Vec<_> = written.chain(implicit).collect();
            this.through(&links, name, is_inside, found.visibility)
        }));
        found.is_open |= found.visibility.is_none() && file.facts.is_open;
        found
    }

    /// Names that are spelt out come before those of a glob, and both before implicit ones.
    fn through(
        &mut self,
        links: &[(&Binds, &Target, Visibility, bool)],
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
            for &(binds, target, visibility, _) in links.iter().filter(|it| it.3 == is_written) {
                let next = match binds {
                    Binds::Name(bound) if !is_glob && bound == name => {
                        let next = self.target(target);
                        Found { visibility: (!next.is_missing()).then_some(visibility), ..next }
                    }
                    Binds::All if is_glob && (is_inside || visibility > Visibility::Private) => {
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
            Target::Module { files, names } => names
                .iter()
                .fold(Found::module(files.clone()), |owner, name| self.member(&owner, name)),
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
        let candidates = if files.len() > FEW_FILES { index.files_naming(name) } else { files };
        for path in candidates
            .iter()
            .filter(|it| files.len() <= FEW_FILES || files.binary_search(it).is_ok())
        {
            found.add(
                index.file(path).map_or_else(Found::open, |file| self.in_file(file, name, false)),
            );
        }
        found
    }

    fn in_definition(&mut self, owner: Symbol<'a>, name: &str) -> Found<'a> {
        self.once((&owner.file.path, Some(owner.index), name), |this| {
            let mut found = Found::default();
            let parts = this.with_extensions(owner);
            let own =
                parts.iter().flat_map(|it| it.children()).filter(|it| it.definition().name == name);
            own.filter(|it| it.definition().kind != DefinitionKind::Extension)
                .for_each(|it| found.add(Found::of(it)));
            for inherited in parts.iter().flat_map(|it| this.beyond(*it)).collect::<Vec<_>>() {
                if found.visibility.is_none() {
                    found.add(this.member(&inherited, name));
                }
            }
            found.is_open |= found.visibility.is_none() && owner.definition().is_open;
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
        let nested =
            std::iter::successors(parent(&symbol), parent).flat_map(Symbol::children).find(|it| {
                it.definition().name == *first
                    && it.index != symbol.index
                    && it.children().next().is_some()
            });
        let start = nested.map_or_else(|| self.in_file(symbol.file, first, true), Found::of);
        let found = rest.iter().fold(start, |owner, name| self.member(&owner, name));
        if found.meanings.is_empty() { Found::open() } else { found }
    }

    fn with_extensions(&mut self, owner: Symbol<'a>) -> Vec<Symbol<'a>> {
        let (index, name) = (self.index, &owner.definition().name);
        let mut parts = vec![owner];
        let files = index
            .files_naming(name)
            .iter()
            .filter(|it| **it != owner.file.path)
            .filter_map(|it| index.file(it));
        for file in files.chain([owner.file]) {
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
                    drop(self.once((&symbol.file.path, Some(symbol.index), ""), |this| {
                        for part in this.with_extensions(*symbol) {
                            names.extend(part.children().map(|it| it.definition().name.clone()));
                            this.bases(part).iter().for_each(|base| this.names(base, names));
                        }
                        Found::default()
                    }))
                }
                Meaning::Module(files) => {
                    for file in files.iter().filter_map(|it| index.file(it)) {
                        self.once((&file.path, None, ""), |this| {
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
