//! The code that a difference breaks. Each use is looked up twice: in the old code and in the new.

use std::collections::BTreeSet;

use forewarn_base::{Location, Related};
use rayon::prelude::*;
use smol_str::SmolStr;

use super::{ChangeKind, Difference, fit, signature};
use crate::facts::{Arguments, Binds, DefinitionKind, Import, Reference, Then, Visibility};
use crate::{File, Found, Index, Meaning, Symbol};

pub(super) struct Usages<'a> {
    old: &'a Index,
    new: &'a Index,
    changed: &'a File,
    all: Vec<Usage<'a>>,
}

struct Usage<'a> {
    file: &'a File,
    location: Location,
    name: &'a SmolStr,
    was: Found<'a>,
    now: Found<'a>,
    call: Option<Arguments>,
    is_import: bool,
    /// What it is a member of is still there, so it is the first name in its chain to fail.
    has_owner: bool,
    /// The base has the same call, so nobody has adapted it.
    is_as_before: bool,
}

enum Verdict {
    Broken(String),
    Possible(String),
}

impl<'a> Usages<'a> {
    pub(super) fn of(
        old: &'a Index,
        new: &'a Index,
        changed: &'a File,
        differences: &[Difference<'a>],
    ) -> Self {
        // A constructor is called by its class's name.
        let named = differences.iter().flat_map(|it| {
            let is_constructor =
                it.was.is_some_and(|it| it.definition().kind == DefinitionKind::Constructor);
            it.names.iter().rev().take(1 + usize::from(is_constructor))
        });
        let named: BTreeSet<&SmolStr> = named.collect();
        let names: BTreeSet<SmolStr> =
            [old, new].iter().flat_map(|it| it.spellings(named.iter().copied())).collect();
        let mut usages = Self { old, new, changed, all: Vec::new() };
        let is_gone = new.file(&changed.path).is_none();
        let kin = new.files().filter(|it| {
            !differences.is_empty() && it.grammar.family() == changed.grammar.family()
        });
        let kin: Vec<&File> = kin.collect();
        usages.all =
            kin.par_iter().flat_map_iter(|file| usages.in_file(file, &names, is_gone)).collect();
        usages
    }

    fn in_file(&self, file: &'a File, names: &BTreeSet<SmolStr>, is_gone: bool) -> Vec<Usage<'a>> {
        let (before, mut found) = (self.old.file(&file.path), Vec::new());
        for (import, target) in file.imports() {
            let name = import.names.last().unwrap_or(&import.specifier);
            if is_gone || names.contains(name) {
                let (was, now) = (self.as_it_was(file, import), self.new.target(target));
                let location = file.location(import.range);
                found.push(Usage {
                    file,
                    location,
                    name,
                    was,
                    now,
                    call: None,
                    is_import: true,
                    has_owner: true,
                    is_as_before: true,
                });
            }
        }
        for reference in file
            .facts
            .references
            .iter()
            .filter(|it| it.segments.iter().any(|it| names.contains(&it.name)))
        {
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
                it.text == file.text || it.facts.references.iter().any(|it| is_same(it, reference))
            });
            for (at, segment) in reference.segments.iter().enumerate() {
                if segment.range.is_empty() || !names.contains(&segment.name) {
                    continue;
                }
                let is_on_type = at > 0
                    && reference.segments[at - 1].then == Then::Nothing
                    && was[at - 1].symbols().any(|it| is_type(&it));
                let call = segment.arguments().map(|it| without_receiver(it, &was[at], is_on_type));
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
                    has_owner,
                    is_as_before,
                });
            }
        }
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

    /// The uses that are certainly broken, and those that may be.
    pub(super) fn affected_by(&self, difference: &Difference<'a>) -> (Vec<Related>, Vec<Related>) {
        let (mut broken, mut possible) = (self.implementers(difference), Vec::new());
        for usage in &self.all {
            let (list, clause) = match self.judge(difference, usage) {
                Some(Verdict::Broken(clause)) => (&mut broken, clause),
                Some(Verdict::Possible(clause)) => (&mut possible, clause),
                None => continue,
            };
            if list.last().is_none_or(|it| it.location != usage.location) {
                list.push(Related {
                    location: usage.location.clone(),
                    message: format!("{clause} here"),
                });
            }
        }
        (broken, possible)
    }

    fn judge(&self, difference: &Difference<'a>, usage: &Usage<'a>) -> Option<Verdict> {
        use ChangeKind::*;
        let verb = if usage.is_import {
            "imported"
        } else if usage.call.is_some() {
            "called"
        } else {
            "used"
        };
        let used = || format!("`{}` is still {verb}", usage.name);
        let Some(was) = difference.was else {
            let in_file = |it: &Meaning<'_>| match it {
                Meaning::Module(files) => {
                    !difference.names.is_empty() || files.contains(&self.changed.path)
                }
                Meaning::Definition(it) => {
                    difference.names.is_empty() && it.file.path == self.changed.path
                }
            };
            let is_about = difference.names.last().is_none_or(|it| it == usage.name)
                && usage.was.meanings.iter().any(in_file);
            return (is_about && usage.now.meanings.is_empty()).then(|| Verdict::Broken(used()));
        };
        let (old, new) = match was.definition().kind {
            DefinitionKind::Constructor
                if usage.call.is_some() && usage.was.symbols().any(|it| is_type(&it)) =>
            {
                let name = was.file.calling()?.constructor;
                (&self.old.member(&usage.was, name), &self.new.member(&usage.now, name))
            }
            _ => (&usage.was, &usage.now),
        };
        if !old.symbols().any(|it| it.id() == was.id()) {
            return self.by_name_alone(difference, was, usage);
        }
        match difference.kind {
            Removed | Renamed => {
                (usage.has_owner && new.visibility.is_none()).then(|| Verdict::Broken(used()))
            }
            Hidden => (!can_see(usage.file, new)).then(|| Verdict::Broken(used())),
            MemberRequired => {
                let call =
                    usage.call.as_ref().filter(|it| !it.is_open && it.positional.is_empty())?;
                let is_field = difference.now?.definition().kind == DefinitionKind::Field
                    && !difference.part.is_empty();
                (is_field && !call.named.contains(&difference.part)).then(|| {
                    Verdict::Broken(format!(
                        "`{}` is built without `{}`",
                        usage.name, difference.part
                    ))
                })
            }
            _ if usage.is_import => None,
            KindChanged | TypeChanged | ValueChanged | BaseRemoved => {
                usage.is_as_before.then(|| Verdict::Possible(format!("`{}` is {verb}", usage.name)))
            }
            _ => judge_call(difference, usage, (old, new)),
        }
    }

    /// A member of a value whose type is not known, in a file that names the member's type.
    fn by_name_alone(
        &self,
        difference: &Difference<'a>,
        was: Symbol<'a>,
        usage: &Usage<'a>,
    ) -> Option<Verdict> {
        let [.., holder, name] = &difference.names[..] else { return None };
        let is_unknown =
            usage.was.is_open && usage.was.meanings.is_empty() && usage.now.meanings.is_empty();
        if !is_unknown
            || usage.is_import
            || usage.name != name
            || !usage.file.text.contains(holder.as_str())
        {
            return None;
        }
        match difference.kind {
            ChangeKind::Removed | ChangeKind::Renamed | ChangeKind::Hidden => {
                Some(Verdict::Possible(format!("a `{name}` of an unknown type is used")))
            }
            _ => judge_call(difference, usage, (&Found::of(was), &Found::of(difference.now?)))
                .map(|(Verdict::Broken(it) | Verdict::Possible(it))| Verdict::Possible(it)),
        }
    }

    /// The types that must supply a member that is now required, and do not.
    fn implementers(&self, difference: &Difference<'a>) -> Vec<Related> {
        let required = difference
            .holder
            .zip(difference.now)
            .filter(|_| difference.kind == ChangeKind::MemberRequired);
        let Some((holder, member)) = required else { return Vec::new() };
        let names_it = |it: &Symbol<'a>| {
            it.definition().bases.iter().any(|it| it.last() == Some(&holder.definition().name))
        };
        let symbols = self.new.files().flat_map(|file| {
            (0..file.facts.definitions.len()).map(move |index| Symbol { file, index })
        });
        let lacks_it = |it: &Symbol<'a>| {
            let is_concrete =
                matches!(it.definition().kind, DefinitionKind::Class | DefinitionKind::Extension);
            let extends = self
                .new
                .bases(*it)
                .iter()
                .flat_map(Found::symbols)
                .any(|it| it.id() == holder.id());
            let own = self.new.member(&Found::of(*it), &difference.part);
            is_concrete
                && extends
                && !it.definition().is_required
                && own.symbols().all(|it| it.id() == member.id())
        };
        let related = |it: Symbol<'a>| Related {
            location: it.location(),
            message: format!("`{}` lacks `{}` here", it.label(), difference.part),
        };
        symbols.filter(names_it).filter(lacks_it).map(related).collect()
    }
}

fn judge_call(
    difference: &Difference<'_>,
    usage: &Usage<'_>,
    (old, new): (&Found<'_>, &Found<'_>),
) -> Option<Verdict> {
    use ChangeKind::*;
    let (call, calling) = (usage.call.as_ref()?, difference.now?.file.calling()?);
    let (before, after) = (signature::all(old), signature::all(new));
    let fitted = before.iter().find(|it| fit::refusal(call, it, calling).is_none());
    let fits = after.iter().find(|it| fit::refusal(call, it, calling).is_none());
    let about = |clause: &str| format!("the call of `{}` {clause}", usage.name);
    let possible = |holds: bool, clause: &str| {
        (holds && usage.is_as_before).then(|| Verdict::Possible(about(clause)))
    };
    match (difference.kind, fitted, fits) {
        // It fitted neither, so we misread it.
        (_, None, _) => None,
        (ReturnType, ..) => possible(!call.is_discarded, "uses the result"),
        (AsyncChanged, ..) => {
            let is_async = after.first()?.is_async;
            possible(
                is_async != call.is_awaited,
                if is_async { "is not awaited" } else { "is awaited" },
            )
        }
        (ParameterType, Some(was), _) => possible(
            fit::passes(call, was, &difference.part),
            &format!("passes `{}`", difference.part),
        ),
        (DefaultChanged, Some(was), _) => {
            possible(!fit::passes(call, was, &difference.part), "relies on the default")
        }
        (_, _, None) => {
            fit::refusal(call, after.first()?, calling).map(|it| Verdict::Broken(about(&it)))
        }
        (_, Some(was), Some(now)) => fit::shift(call, was, now)
            .filter(|_| usage.is_as_before)
            .map(|it| Verdict::Broken(about(&it))),
    }
}

fn is_type(symbol: &Symbol<'_>) -> bool {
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

fn is_same(one: &Reference, other: &Reference) -> bool {
    one.segments
        .iter()
        .map(|it| (&it.name, &it.then))
        .eq(other.segments.iter().map(|it| (&it.name, &it.then)))
}

fn can_see(user: &File, found: &Found<'_>) -> bool {
    let home = found.symbols().next().map(|it| it.file);
    match found.visibility {
        Some(Visibility::Private) => home.is_some_and(|it| it.path == user.path),
        Some(Visibility::Internal) => {
            home.is_none_or(|it| it.surroundings.circle == user.surroundings.circle)
        }
        _ => true,
    }
}
