//! Whether one TypeScript type evidently takes every value of another. It follows aliases and the
//! bounds of type parameters, and computes no conditional or mapped type.

use std::cell::Cell;
use std::rc::Rc;

use super::hierarchy::{lineage, unseen};
use super::spelt::{applied, enclosed, entries, generic, items, split, split_once, variables};
use super::types::{is_same_value, words};
use crate::facts::{Definition, DefinitionKind, Signature};
use crate::{File, Found, Index, Symbol};

const MOST_DEPTH: usize = 24;
const MOST_STEPS: usize = 600;
/// With wider arguments, they are wider.
const CONTAINERS: [&str; 8] =
    ["Promise", "Set", "ReadonlySet", "Map", "ReadonlyMap", "Iterable", "Record", "Partial"];

#[derive(Clone)]
pub(super) struct Type<'a> {
    text: &'a str,
    scope: Rc<Scope<'a>>,
}

struct Scope<'a> {
    index: &'a Index,
    file: &'a File,
    /// The type parameters, each with its argument or its bound.
    variables: Vec<(&'a str, Type<'a>)>,
}

struct Key<'a> {
    name: &'a str,
    is_optional: bool,
    ty: Option<Type<'a>>,
    signatures: &'a [Signature],
}

impl<'a> Type<'a> {
    /// As written in a definition.
    pub(super) fn new(index: &'a Index, holder: Symbol<'a>, text: &'a str) -> Self {
        Self { text, scope: Scope::of(index, holder, &[]) }
    }

    fn part(&self, text: &'a str) -> Self {
        Self { text, scope: self.scope.clone() }
    }

    fn variable(&self, name: &str) -> Option<&Self> {
        self.scope.variables.iter().find(|it| it.0 == name).map(|it| &it.1)
    }

    fn found(&self) -> Found<'a> {
        let (Scope { index, file, .. }, mut names) =
            (&*self.scope, generic(self.text).0.split('.'));
        let first = index.in_scope(file, names.next().unwrap_or_default());
        names.fold(first, |owner, name| index.member(&owner, name))
    }

    fn scope_in(&self, symbol: Symbol<'a>) -> Rc<Scope<'a>> {
        let given: Vec<Self> = generic(self.text).1.into_iter().map(|it| self.part(it)).collect();
        Scope::of(self.scope.index, symbol, &given)
    }

    /// The same type, by one step less of indirection.
    fn unfolded(&self, depth: usize) -> Option<Self> {
        let is_marked = self.text.starts_with(['|', '&']);
        let inner = enclosed(self.text, "(", ')').or(is_marked.then(|| self.text[1..].trim()));
        match (inner, generic(self.text), applied(self.text, "[", ']')) {
            (Some(inner), ..) => Some(self.part(inner)),
            (_, ("Readonly", list), _) => Some(self.part(list.first()?)),
            (.., Some((owner, key))) => {
                let keys = self.part(owner).keys(depth + 1)?;
                let is_it = |it: &Key<'_>| it.name == key.trim_matches(['"', '\'']);
                keys.into_iter().find(is_it)?.ty
            }
            _ => self.variable(self.text).cloned().or_else(|| {
                let is_alias = |it: &Symbol<'_>| it.definition().kind == DefinitionKind::Alias;
                let alias = self.found().symbols().find(is_alias)?;
                Some(Self { text: alias.definition().ty.as_ref()?, scope: self.scope_in(alias) })
            }),
        }
    }

    /// The argument of an alias that adds keys to it, as in `type Live<T> = T & { gone: false }`.
    fn marked(&self) -> Option<Self> {
        let alias = self.found().symbols().next()?;
        let inside = Self { text: self.text, scope: self.scope_in(alias) };
        let Definition { header, name_range, .. } = alias.definition();
        let (_, value) = split_once(alias.file.text.get(name_range.end..header.end)?, "=")?;
        split(value, "&").into_iter().find_map(|it| inside.variable(it)).cloned()
    }

    /// Of an object type, if all of them are known.
    fn keys(&self, depth: usize) -> Option<Vec<Key<'a>>> {
        if depth > MOST_DEPTH || split(self.text, "|").len() > 1 || split(self.text, "&").len() > 1
        {
            return None;
        }
        if let Some(list) = enclosed(self.text, "{", '}') {
            let keys = entries(list)?.into_iter().map(|it| Key {
                name: it.name,
                is_optional: it.is_optional,
                ty: Some(self.part(it.ty)),
                signatures: &[],
            });
            return Some(keys.collect());
        }
        if let (name @ ("Pick" | "Omit"), list) = generic(self.text) {
            let (mut keys, chosen) = (self.part(list.first()?).keys(depth + 1)?, list.get(1)?);
            let unquoted = |it: &'a str| it.strip_prefix(['"', '\''])?.strip_suffix(['"', '\'']);
            let chosen: Vec<&str> =
                split(chosen, "|").into_iter().map(unquoted).collect::<Option<_>>()?;
            keys.retain(|it| chosen.contains(&it.name) == (name == "Pick"));
            return Some(keys);
        }
        self.unfolded(depth).map_or_else(|| self.declared_keys(), |it| it.keys(depth + 1))
    }

    fn declared_keys(&self) -> Option<Vec<Key<'a>>> {
        let (index, found) = (self.scope.index, self.found());
        let owner = found.symbols().next().filter(|_| unseen(index, &found).is_empty())?;
        let key = |name: &_| {
            let member = index.member(&found, name).symbols().next()?;
            let Definition { name, ty, signatures, is_required, .. } = member.definition();
            let holder = Symbol { index: member.definition().parent?, ..member };
            let ty = ty.as_ref().map(|text| Self { text, scope: self.scope_in(holder) });
            let is_optional = !is_required && owner.definition().kind != DefinitionKind::Class;
            Some(Key { name, is_optional, ty, signatures })
        };
        let names = index.member_names(&found);
        let is_object = owner.definition().kind != DefinitionKind::Enum && !names.is_empty();
        names.iter().map(|it| key(it.as_str())).collect::<Option<_>>().filter(|_| is_object)
    }
}

impl<'a> Scope<'a> {
    fn of(index: &'a Index, symbol: Symbol<'a>, given: &[Type<'a>]) -> Rc<Self> {
        let file = symbol.file;
        let plain = Rc::new(Self { index, file, variables: Vec::new() });
        let declared = |at: usize| {
            let Definition { header, name_range, .. } = file.facts.definitions[at];
            variables(file.text.get(name_range.end..header.end).unwrap_or_default())
        };
        let holders = [Some(symbol.index), symbol.definition().parent].into_iter().flatten();
        let variables = holders.flat_map(declared).enumerate().map(|(at, it)| {
            let text = it.bound.or(it.default).unwrap_or("unknown");
            (it.name, given.get(at).cloned().unwrap_or(Type { text, scope: plain.clone() }))
        });
        Rc::new(Self { index, file, variables: variables.collect() })
    }
}

/// Who gets the values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    /// Callers write them, and an object may hold no key that its type lacks.
    In,
    /// Callers read them, with every key that they had.
    Out,
}

pub(super) fn holds(wide: &Type<'_>, narrow: &Type<'_>, flow: Flow) -> bool {
    Comparison { flow, steps: Cell::new(0) }.holds(wide, narrow, 0)
}

struct Comparison {
    flow: Flow,
    steps: Cell<usize>,
}

impl Comparison {
    fn holds<'a>(&self, wide: &Type<'a>, narrow: &Type<'a>, depth: usize) -> bool {
        self.steps.set(self.steps.get() + 1);
        if depth > MOST_DEPTH || self.steps.get() > MOST_STEPS {
            return false;
        }
        let holds = |a: &Type<'a>, b: &Type<'a>| self.holds(a, b, depth + 1);
        let with_wide = |text: &&'a str| holds(&wide.part(text), narrow);
        let with_narrow = |text: &&'a str| holds(wide, &narrow.part(text));
        if holds_by_nature(wide.text, narrow.text) || is_named_alike(wide, narrow) {
            return true;
        }
        let [unions, intersections] =
            ["|", "&"].map(|mark| [wide, narrow].map(|it| operands(it.text, mark)));
        match (unions, intersections) {
            ([_, Some(all)], _) => all.iter().all(with_narrow),
            ([Some(all), _], _) if all.iter().any(with_wide) => true,
            ([Some(_), _], [_, None]) => narrow.unfolded(0).is_some_and(|it| holds(wide, &it)),
            ([None, _], [Some(all), _]) => all.iter().all(with_wide),
            (_, [_, Some(all)]) => {
                all.iter().any(with_narrow) || wide.unfolded(0).is_some_and(|it| holds(&it, narrow))
            }
            _ if self.holds_alike(wide, narrow, depth) == Some(true) => true,
            _ => match (narrow.unfolded(0), wide.unfolded(0)) {
                (Some(narrow), Some(wide)) => holds(&wide, &narrow),
                (Some(narrow), _) => holds(wide, &narrow),
                (_, Some(wide)) => holds(&wide, narrow),
                _ => self.holds_object(wide, narrow, depth) == Some(true),
            },
        }
    }

    /// Functions, guards, arrays and generic types, by their parts.
    fn holds_alike<'a>(&self, wide: &Type<'a>, narrow: &Type<'a>, depth: usize) -> Option<bool> {
        let holds = |a: &'a str, b: &'a str| self.holds(&wide.part(a), &narrow.part(b), depth + 1);
        let is_held =
            |a: &'a str, b: &'a str| self.holds(&narrow.part(b), &wide.part(a), depth + 1);
        if let Some((a, b)) = split_once(wide.text, "=>").zip(split_once(narrow.text, "=>")) {
            let [given, taken] = [a.0, b.0].map(|it| entries(enclosed(it, "(", ')')?));
            let (given, taken) = (given?, taken?);
            return Some(
                taken.iter().skip(given.len()).all(|it| it.is_optional)
                    && (self.flow == Flow::In || taken.len() >= given.len())
                    && given.iter().zip(&taken).all(|(a, b)| is_held(a.ty, b.ty))
                    && (a.1 == "void" || holds(a.1, b.1)),
            );
        }
        if let Some((_, guarded)) = split_once(narrow.text, " is ") {
            return Some(holds(split_once(wide.text, " is ")?.1, guarded));
        }
        if let Some((a, b)) = items(wide.text).zip(items(narrow.text)) {
            return Some(a.1 >= b.1 && holds(a.0, b.0));
        }
        let [(outer, given), (name, arguments)] = [wide.text, narrow.text].map(generic);
        let pairs = || given.iter().zip(&arguments);
        let is_container = CONTAINERS.contains(&outer)
            && [outer, outer.trim_start_matches("Readonly")].contains(&name);
        if (is_container || outer == name && !given.is_empty()) && given.len() == arguments.len() {
            return Some(pairs().all(|(a, b)| holds(a, b) && (is_container || is_held(a, b))));
        }
        match (outer, name) {
            ("Pick" | "Omit" | "Partial", _) if self.flow == Flow::In => {
                Some(holds(given.first()?, narrow.text))
            }
            (_, "Required" | "NonNullable" | "Exclude" | "Extract") => {
                Some(holds(wide.text, arguments.first()?))
            }
            _ => None,
        }
    }

    fn holds_object<'a>(&self, wide: &Type<'a>, narrow: &Type<'a>, depth: usize) -> Option<bool> {
        let is_it = |it: &Symbol<'_>| {
            wide.found().symbols().any(|own| {
                let (one, other) = (own.definition(), it.definition());
                own.file.path == it.file.path
                    && (one.name == other.name || one.shape != 0 && one.shape == other.shape)
            })
        };
        if !wide.text.contains('<')
            && lineage(narrow.scope.index, &narrow.found()).iter().any(is_it)
        {
            return Some(true);
        }
        if narrow.marked().is_some_and(|it| self.holds(wide, &it, depth + 1)) {
            return Some(true);
        }
        let (wanted, given) = (wide.keys(0)?, narrow.keys(0)?);
        let is_met = |key: &Key<'a>| match given.iter().find(|it| it.name == key.name) {
            None => key.is_optional && self.flow == Flow::In,
            Some(it) if it.is_optional && !key.is_optional => false,
            Some(it) => match (&key.ty, &it.ty) {
                (Some(a), Some(b)) => self.holds(a, b, depth + 1),
                // A function's type is kept as a signature, unless it is written in place.
                (None, None) => key.signatures == it.signatures,
                _ => key.signatures.len() + it.signatures.len() > 0,
            },
        };
        let is_known = |key: &Key<'_>| wanted.iter().any(|it| it.name == key.name);
        let is_written_out = self.flow == Flow::In && narrow.text.starts_with('{');
        Some(wanted.iter().all(is_met) && (!is_written_out || given.iter().all(is_known)))
    }
}

/// Whether their aliases and bounds lead to one spelling, which spares taking it apart.
fn is_named_alike<'a>(wide: &Type<'a>, narrow: &Type<'a>) -> bool {
    const MOST_NAMES: usize = 4;
    let is_fixed = |it: &Type<'_>| words(it.text).all(|word| it.variable(word).is_none());
    let spellings = |ty: &Type<'a>, next: fn(&Type<'a>) -> Option<Type<'a>>| -> Vec<&'a str> {
        let all = std::iter::successors(Some(ty.clone()), next).take(MOST_NAMES);
        all.filter(is_fixed).map(|it| it.text).collect()
    };
    let wide = spellings(wide, |it| it.unfolded(0));
    let narrow = spellings(narrow, |it| it.unfolded(0).or_else(|| it.marked()));
    wide.iter().any(|one| narrow.iter().any(|other| is_same_value(one, other)))
}

/// Of a union or an intersection. An arrow, a guard or a condition binds less tightly.
fn operands<'t>(text: &'t str, mark: &'t str) -> Option<Vec<&'t str>> {
    let is_loose = ["=>", " is ", " extends "].iter().any(|it| split_once(text, it).is_some());
    Some(split(text, mark)).filter(|it| it.len() > 1 && !is_loose)
}

fn holds_by_nature(wide: &str, narrow: &str) -> bool {
    let is_single = split_once(narrow, " ").is_none() && split_once(narrow, "|").is_none();
    matches!(narrow, "any" | "never")
        || match wide {
            "any" | "unknown" => true,
            "string" => is_single && narrow.starts_with(['"', '\'', '`']),
            "number" => narrow.parse::<f64>().is_ok(),
            "boolean" => matches!(narrow, "true" | "false") || split_once(narrow, " is ").is_some(),
            "void" => narrow == "undefined",
            _ => false,
        }
}
