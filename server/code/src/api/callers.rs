//! The code that a difference breaks.

use std::cell::LazyCell;

use forewarn_base::Related;

use super::hierarchy::{children, descendants};
use super::types::words;
use super::usages::{Usage, Usages, is_type};
use super::{ChangeKind, Difference, fit, results, signature};
use crate::facts::{Definition, DefinitionKind, Overrides, Visibility};
use crate::{File, Found, Meaning, Symbol};

enum Verdict {
    Broken(String),
    Possible(String),
}

impl<'a> Usages<'a> {
    /// The uses that are certainly broken, and those that may be.
    pub(super) fn affected_by(&self, difference: &Difference<'a>) -> (Vec<Related>, Vec<Related>) {
        let (mut broken, mut possible) = (self.implementers(difference), Vec::new());
        let is_in_doubt = LazyCell::new(|| self.is_in_doubt(difference));
        // What a file lacks for its own use is for its compiler or linter to tell.
        let is_own_import = difference.is_own_import(self.changed);
        let is_apart = |it: &Usage<'_>| it.file.path == self.changed.path || it.is_unimported;
        for usage in self.all.iter().filter(|it| !is_own_import || !is_apart(it)) {
            let (list, clause) = match self.judge(difference, usage) {
                Some(Verdict::Possible(_)) if self.is_adapted(difference, usage) => continue,
                Some(Verdict::Broken(clause)) if !usage.is_optional && !*is_in_doubt => {
                    (&mut broken, clause)
                }
                Some(Verdict::Broken(clause) | Verdict::Possible(clause)) => {
                    (&mut possible, clause)
                }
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

    /// Whether whoever changed a return type has rewritten the statement that takes the result.
    fn is_adapted(&self, difference: &Difference<'a>, usage: &Usage<'a>) -> bool {
        difference.kind == ChangeKind::ReturnType
            && self.old.file(&usage.file.path).is_some_and(|before| {
                results::is_rewritten(before, usage.file, usage.location.range.start)
            })
    }

    /// Whether an import took a name from the changed file, which may only have re-exported it.
    fn was_passed_on(&self, usage: &Usage<'a>) -> bool {
        let mut imports = self.old.file(&usage.file.path).into_iter().flat_map(|it| it.imports());
        usage.is_import
            && !usage.was.meanings.is_empty()
            && imports.any(|(import, target)| {
                import.names.last() == Some(usage.name)
                    && matches!(target.files(), [only] if *only == self.changed.path)
            })
    }

    /// Whether something that a use does not show may keep it working.
    fn is_in_doubt(&self, difference: &Difference<'a>) -> bool {
        let Some(was) = difference.was.map(|it| it.definition()) else { return false };
        match (difference.kind, difference.holder, difference.now) {
            // It moved down, and the value may be of the type that has it now.
            (ChangeKind::Removed, Some(holder), _) => {
                let has_it = |it: &Symbol<'a>| {
                    let before = self
                        .old
                        .file(&it.file.path)
                        .map(|file| self.old.in_scope(file, &it.definition().name));
                    let had_own = before.is_some_and(|class| {
                        self.old
                            .member(&class, &was.name)
                            .symbols()
                            .any(|it| !std::ptr::eq(it.definition(), was))
                    });
                    !had_own && self.new.member(&Found::of(*it), &was.name).visibility.is_some()
                };
                holder.file.calling().is_some_and(|it| !it.checks_types)
                    && descendants(self.new, holder).iter().any(has_it)
            }
            (ChangeKind::Renamed | ChangeKind::MemberRequired, ..) => false,
            // A new decorator may supply the arguments.
            (.., Some(now)) => {
                now.definition().wrappers.len() > was.wrappers.len()
                    || now.definition().wrappers.iter().any(|it| !was.wrappers.contains(it))
            }
            _ => false,
        }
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
                && usage.was.meanings.iter().any(in_file)
                || difference.names.is_empty() && self.was_passed_on(usage);
            // An import of a module that is gone may now look like one of another package.
            let is_gone = usage.now.is_missing()
                || difference.names.is_empty() && usage.now.visibility.is_none();
            return (is_about && is_gone).then(|| Verdict::Broken(used()));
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
            Removed | Renamed if !usage.has_owner || new.visibility.is_some() => None,
            Removed | Renamed if falls_back(was.definition(), usage, self.changed) => None,
            Removed
                if new.is_open
                    && (was.definition().overrides == Overrides::Maybe
                        || was.definition().parent.is_none()) =>
            {
                Some(Verdict::Possible(used()))
            }
            Removed | Renamed => Some(Verdict::Broken(used())),
            Hidden if usage.file.support().is_refused(usage.file, usage.location.range, new) => {
                Some(Verdict::Broken(used()))
            }
            Hidden => (usage.file.path != self.changed.path && !can_see(usage.file, new))
                .then(|| Verdict::Broken(used())),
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
            || usage.foreign_root.is_some_and(|root| !is_given(usage.file, root, holder))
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
        let lacks_it = |it: &Symbol<'a>| {
            let is_concrete =
                matches!(it.definition().kind, DefinitionKind::Class | DefinitionKind::Extension);
            let own = self.new.member(&Found::of(*it), &difference.part);
            // With no compiler to ask for a mark, a class that is extended may be meant as abstract.
            let is_unmarked = || {
                it.file.calling().is_some_and(|it| !it.checks_types)
                    && !children(self.new, *it).is_empty()
            };
            is_concrete
                && !it.definition().is_required
                && own.symbols().all(|it| it.id() == member.id())
                && !is_unmarked()
        };
        let related = |it: Symbol<'a>| Related {
            location: it.location(),
            message: format!("`{}` lacks `{}` here", it.label(), difference.part),
        };
        children(self.new, holder).into_iter().filter(lacks_it).map(related).collect()
    }
}

fn judge_call(
    difference: &Difference<'_>,
    usage: &Usage<'_>,
    (old, new): (&Found<'_>, &Found<'_>),
) -> Option<Verdict> {
    use ChangeKind::*;
    let (call, calling) = (usage.call.as_ref()?, difference.now?.file.calling()?);
    let calling = crate::Calling { checks_count: usage.file.calling()?.checks_count, ..calling };
    let (before, after) = (signature::all(old), signature::all(new));
    let call = &usage.file.support().as_passed(call, [&before, &after]);
    let fitted = before.iter().find(|it| fit::refusal(call, it, calling).is_none());
    let fits = after.iter().find(|it| fit::refusal(call, it, calling).is_none());
    let about = |clause: &str| format!("the call of `{}` {clause}", usage.name);
    let possible = |holds: bool, clause: &str| {
        (holds && usage.is_as_before).then(|| Verdict::Possible(about(clause)))
    };
    match (difference.kind, fitted, fits) {
        // It fitted neither, so we misread it.
        (_, None, _) => None,
        (ReturnType, ..) => {
            results::refusal(call, difference.values.each_ref().map(|it| it.as_str()))
                .map(|it| Verdict::Broken(about(&it)))
                .or_else(|| possible(!call.is_discarded, "uses the result"))
        }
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

/// Whether another package is handed a type, and may hand back its values, as `inject(Cart)` does.
fn is_given(file: &File, root: &str, ty: &str) -> bool {
    let holds_type =
        |line: &str| words(line).skip_while(|it| *it != root).any(|it| it.contains(ty));
    file.text.lines().any(holds_type)
}

/// Whether the language itself serves a use once the definition is gone.
fn falls_back(gone: &Definition, usage: &Usage<'_>, home: &File) -> bool {
    match gone.kind {
        DefinitionKind::Constructor => {
            usage.call.as_ref().is_none_or(|it| it.positional.is_empty() && it.named.is_empty())
        }
        _ => {
            gone.overrides == Overrides::BuiltIn
                && (usage.file.path == home.path || usage.is_unimported)
        }
    }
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
