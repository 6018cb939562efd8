//! The uses of the names that changed. Each is looked up twice: in the old code and in the new.

use std::collections::BTreeSet;

use forewarn_base::Location;
use rayon::prelude::*;
use smol_str::SmolStr;

use super::Difference;
use super::hierarchy::descendants;
use crate::facts::{Arguments, Binds, DefinitionKind, Import, Reference, Segment, Then};
use crate::{File, Found, Index, Symbol, Target};

pub(super) struct Usages<'a> {
    pub old: &'a Index,
    pub new: &'a Index,
    pub changed: &'a File,
    pub all: Vec<Usage<'a>>,
}

pub(super) struct Usage<'a> {
    pub file: &'a File,
    pub location: Location,
    pub name: &'a SmolStr,
    pub was: Found<'a>,
    pub now: Found<'a>,
    pub call: Option<Arguments>,
    pub is_import: bool,
    /// A bare name that no import of its file can bring in.
    pub is_unimported: bool,
    /// What it is a member of is still there, so it is the first name in its chain to fail.
    pub has_owner: bool,
    /// Its file is ready for it to fail.
    pub is_optional: bool,
    /// The base has the same call, so nobody has adapted it.
    pub is_as_before: bool,
    /// The name that its chain starts with, if that is a literal or comes from another package.
    pub foreign_root: Option<&'a SmolStr>,
}

impl<'a> Usages<'a> {
    pub(super) fn of(
        old: &'a Index,
        new: &'a Index,
        changed: &'a File,
        differences: &[Difference<'a>],
    ) -> Self {
        // A constructor is called by the name of its class, or of one that inherits it.
        let named = differences.iter().flat_map(|it| {
            let is_constructor =
                it.was.is_some_and(|it| it.definition().kind == DefinitionKind::Constructor);
            it.names.iter().rev().take(1 + usize::from(is_constructor))
        });
        let constructors = differences
            .iter()
            .filter_map(|it| it.was)
            .filter(|it| it.definition().kind == DefinitionKind::Constructor);
        let classes: BTreeSet<usize> = constructors
            .filter(|it| it.file.path == changed.path)
            .filter_map(|it| it.definition().parent)
            .collect();
        let heirs =
            classes.into_iter().flat_map(|index| descendants(old, Symbol { file: changed, index }));
        let named: BTreeSet<&SmolStr> =
            named.chain(heirs.map(|it| &it.definition().name)).collect();
        let mut usages = Self { old, new, changed, all: Vec::new() };
        if differences.is_empty() {
            return usages;
        }
        let names: BTreeSet<SmolStr> =
            [old, new].iter().flat_map(|it| it.spellings(named.iter().copied())).collect();
        let lost = new.file(&changed.path).is_none().then(|| ways_into(old, new, changed));
        let kin = new.files().filter(|it| it.grammar.family() == changed.grammar.family());
        let kin: Vec<&File> = kin.collect();
        usages.all = kin
            .par_iter()
            .flat_map_iter(|file| usages.in_file(file, &names, lost.as_ref()))
            .collect();
        usages
    }

    fn in_file(
        &self,
        file: &'a File,
        names: &BTreeSet<SmolStr>,
        lost: Option<&BTreeSet<SmolStr>>,
    ) -> Vec<Usage<'a>> {
        let (before, mut found) = (self.old.file(&file.path), Vec::new());
        let has_globs = file.facts.imports.iter().any(|it| it.binds == Binds::All);
        for (import, target) in file.imports() {
            let name = import.names.last().unwrap_or(&import.specifier);
            let may_be_lost = lost.is_some_and(|it| import.names.is_empty() || it.contains(name));
            if may_be_lost || names.contains(name) {
                let (was, now) = (self.as_it_was(file, import), self.new.target(target));
                let location = file.location(import.range);
                found.push(Usage {
                    file,
                    location,
                    name,
                    was,
                    now,
                    call: None,
                    is_import: !file.support().is_plain_use(import),
                    is_unimported: false,
                    has_owner: true,
                    is_optional: import.is_optional,
                    is_as_before: true,
                    foreign_root: None,
                });
            }
        }
        for reference in file.facts.references.naming(names.iter().map(SmolStr::as_str)) {
            let root = &reference.segments[0].name;
            let import = file
                .facts
                .imports
                .iter()
                .find(|it| matches!(&it.binds, Binds::Name(name) if name == root));
            let first = match (import, before) {
                (Some(import), _) => self.as_it_was(file, import),
                (None, Some(before)) => self.old.in_scope(before, root),
                (None, None) => self.old.in_scope(file, root),
            };
            let (was, now) = (
                self.old.follow(first, reference),
                self.new.follow(self.new.in_scope(file, root), reference),
            );
            let is_as_before = before.is_some_and(|it| {
                let is_it = |earlier: &Reference| {
                    is_same(earlier, reference)
                        && written_arguments(it, earlier).eq(written_arguments(file, reference))
                };
                it.text == file.text || it.facts.references.iter().any(is_it)
            });
            let is_external = file.imports().any(|(it, target)| {
                import.is_some_and(|own| std::ptr::eq(own, it))
                    && matches!(target, Target::External(_))
            });
            for (at, segment) in reference.segments.iter().enumerate() {
                if segment.range.is_empty() || !names.contains(&segment.name) {
                    continue;
                }
                let is_on_type = at > 0
                    && reference.segments[at - 1].then == Then::Nothing
                    && was[at - 1].symbols().any(|it| is_type(&it));
                let call = segment.arguments().map(|it| without_receiver(it, &was[at], is_on_type));
                // Further on, a list may give one of its items.
                let is_on_literal = root == Segment::LITERAL
                    && reference.segments[..at].iter().skip(1).all(|it| it.name.is_empty());
                let has_owner = at == 0 || !now[at - 1].is_missing();
                let (location, name) = (file.location(segment.range), &segment.name);
                found.push(Usage {
                    file,
                    location,
                    name,
                    was: was[at].clone(),
                    now: now[at].clone(),
                    call,
                    is_import: false,
                    is_unimported: at == 0 && import.is_none() && !has_globs,
                    has_owner,
                    is_optional: import.is_some_and(|it| it.is_optional) && at == 0,
                    is_as_before,
                    foreign_root: (is_external || is_on_literal).then_some(root),
                });
            }
        }
        found.sort_by_key(|it| (it.location.range.start, it.call.is_none()));
        found
    }

    /// What an import of the new code would have meant in the old.
    fn as_it_was(&self, file: &'a File, import: &Import) -> Found<'a> {
        let is_alike =
            |(it, _): &(&Import, _)| it.specifier == import.specifier && it.names == import.names;
        let earlier = self.old.file(&file.path).and_then(|it| it.imports().find(is_alike));
        earlier
            .or_else(|| file.imports().find(is_alike))
            .map(|(_, target)| self.old.target(target))
            .unwrap_or_default()
    }
}

/// The names by which an import can mean a deleted file, or something in it. To look up all the
/// others too would cost a pass over the project's imports for each such file.
fn ways_into(old: &Index, new: &Index, file: &File) -> BTreeSet<SmolStr> {
    let defined = file.facts.definitions.iter().map(|it| it.name.clone());
    let passed_on = file.facts.imports.iter().filter_map(|it| match &it.binds {
        Binds::Name(name) => Some(name.clone()),
        _ => None,
    });
    let folder = file.path.parent().and_then(|it| it.file_name());
    let own = [file.path.file_stem(), folder].into_iter().flatten();
    let imports = old.files().flat_map(|it| it.imports());
    let imports = imports.filter(|(_, target)| {
        target.files().iter().any(|it| it.as_os_str() == file.path.as_os_str())
    });
    let given = imports.flat_map(|(import, _)| {
        let bound = if let Binds::Name(name) = &import.binds { Some(name) } else { None };
        import.names.last().into_iter().chain(bound).cloned()
    });
    let own = own.filter_map(|it| it.to_str()).map(SmolStr::from);
    let names: BTreeSet<SmolStr> = defined.chain(passed_on).chain(own).chain(given).collect();
    [old, new].iter().flat_map(|it| it.spellings(&names)).collect()
}

pub(super) fn is_type(symbol: &Symbol<'_>) -> bool {
    matches!(
        symbol.definition().kind,
        DefinitionKind::Class | DefinitionKind::Interface | DefinitionKind::Enum
    )
}

fn without_receiver(call: &Arguments, callee: &Found<'_>, is_on_type: bool) -> Arguments {
    let takes_receiver = |it: Symbol<'_>| {
        matches!(it.definition().kind, DefinitionKind::Method | DefinitionKind::Constructor)
            && !it.definition().is_static
            && it.file.calling().is_some_and(|it| it.passes_receiver)
    };
    let skipped = usize::from(is_on_type && callee.symbols().any(takes_receiver));
    Arguments {
        positional: call.positional.iter().skip(skipped).cloned().collect(),
        ..call.clone()
    }
}

/// The letters between the brackets of a chain's calls, which facts know only by their names.
fn written_arguments(file: &File, reference: &Reference) -> impl Iterator<Item = char> {
    const MOST_LETTERS: usize = 2000;
    reference.segments.iter().filter(|it| it.arguments().is_some()).flat_map(|it| {
        let after = file.text.get(it.range.end..).unwrap_or_default().chars().take(MOST_LETTERS);
        let inside = after.scan(0, |depth, letter| {
            *depth += i32::from(letter == '(') - i32::from(letter == ')');
            (*depth > 0).then_some(letter)
        });
        inside.filter(|it| !it.is_whitespace() && *it != ',')
    })
}

fn is_same(one: &Reference, other: &Reference) -> bool {
    one.segments
        .iter()
        .map(|it| (&it.name, &it.then))
        .eq(other.segments.iter().map(|it| (&it.name, &it.then)))
}
