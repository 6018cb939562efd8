//! Which types convert to which, and whether the stored bytes change.

use super::builtins::{self, Coercion};
use crate::catalog::{Catalog, DataType};

pub(super) const INTEGERS: [&str; 3] = ["smallint", "integer", "bigint"];
const STRINGS: [&str; 5] = ["text", "varchar", "char", "name", "citext"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cast {
    Exists(Coercion),
    None,
    /// One of the types is not ours to know.
    Unknown,
}

impl Cast {
    pub fn may_assign(self) -> bool {
        !matches!(self, Self::None | Self::Exists(Coercion::Explicit))
    }
}

fn is_modelled(catalog: &Catalog, ty: &DataType) -> bool {
    let is_enum = catalog.user_type(ty).is_some_and(|it| it.labels().is_some() && !it.uncertain);
    is_enum
        || (ty.user.is_none()
            && (ty.name == "citext" || builtins::type_named(&ty.name, false).is_some()))
}

pub(super) fn between(catalog: &Catalog, from: &DataType, to: &DataType) -> Cast {
    let (from, to) = (catalog.base_type(from), catalog.base_type(to));
    if from.is_known() && from.same_base(&to) {
        return Cast::Exists(Coercion::Implicit);
    }
    if from.array && to.array {
        return between(catalog, &from.element(), &to.element());
    }
    match builtins::cast(&from.name, &to.name)
        .filter(|_| !from.array && !to.array && from.user.or(to.user).is_none())
    {
        Some((coercion, _)) => Cast::Exists(coercion),
        // Anything becomes text through its output function, and comes back only if asked.
        None if from.is_known() && to.is(&STRINGS) => Cast::Exists(Coercion::Assignment),
        None if catalog.has_own_casts
            || !is_modelled(catalog, &from.element())
            || !is_modelled(catalog, &to.element()) =>
        {
            Cast::Unknown
        }
        None if from.is(&STRINGS) => Cast::Exists(Coercion::Explicit),
        None => Cast::None,
    }
}

/// Whether the new lengths take every value that the old ones did, as far as PostgreSQL can tell.
fn lengths_widen(from: &DataType, to: &DataType) -> bool {
    let grows = || from.number(0).zip(to.number(0)).is_some_and(|(old, new)| new >= old);
    to.arguments.is_empty()
        || (from.name == to.name && from.arguments == to.arguments)
        || match to.name.as_str() {
            _ if to.array => false,
            "timestamp" | "timestamptz" | "time" | "timetz" | "interval" => {
                to.number(0) >= Some(6) || (from.name == to.name && grows())
            }
            "varchar" | "varbit" => from.name == to.name && grows(),
            "numeric" => grows() && from.arguments.get(1) == to.arguments.get(1),
            _ => false,
        }
}

pub(super) fn changes_zone_only(from: &DataType, to: &DataType) -> bool {
    from.name != to.name && [from, to].iter().all(|it| it.is(&["timestamp", "timestamptz"]))
}

/// Whether values go from one type to the other with their bytes unchanged and unchecked.
pub(super) fn is_free(catalog: &Catalog, from: &DataType, to: &DataType, in_utc: bool) -> bool {
    if from == to {
        return true;
    }
    let mut from_base = catalog.base_type(from);
    if from.user.is_some() && !from.array {
        // A column of a domain has no length of its own.
        from_base.arguments.clear();
    }
    let to_base = catalog.base_type(to);
    let is_text = |it: &DataType| it.is(&["text", "varchar", "citext"]);
    let same_bytes = from_base.same_base(&to_base)
        || (is_text(&from_base) && is_text(&to_base))
        || (changes_zone_only(&from_base, &to_base) && in_utc)
        || (!from_base.array
            && !to_base.array
            && builtins::cast(&from_base.name, &to_base.name).is_some_and(|it| it.1));
    same_bytes && lengths_widen(&from_base, &to_base) && !catalog.is_constrained_domain(to)
}

/// Whether an index on one type serves the other.
pub(super) fn share_operator_class(catalog: &Catalog, from: &DataType, to: &DataType) -> bool {
    let (from, to) = (catalog.base_type(from), catalog.base_type(to));
    let both = |names: &[&str]| from.is(names) && to.is(names);
    from.same_base(&to) || both(&["text", "varchar"]) || both(&["cidr", "inet"])
}

/// Whether some value of the old type may not fit the new one.
pub(super) fn may_not_fit(catalog: &Catalog, from: &DataType, to: &DataType) -> bool {
    let (from, to_base) = (catalog.base_type(from).element(), catalog.base_type(to).element());
    let width = |it: &DataType| INTEGERS.iter().position(|name| it.is(&[name]));
    let whole_digits =
        |it: &DataType| Some(it.number(0)?.saturating_sub(it.number(1).unwrap_or(0)));
    catalog.is_constrained_domain(to)
        || match to_base.name.as_str() {
            "smallint" | "integer" | "bigint" => {
                !from.is(&["boolean"]) && width(&from).is_none_or(|old| Some(old) > width(&to_base))
            }
            "varchar" | "char" | "numeric" if !to_base.arguments.is_empty() => {
                whole_digits(&from).is_none_or(|old| Some(old) > whole_digits(&to_base))
            }
            _ => from.is(&STRINGS) && !to_base.is(&STRINGS),
        }
}

/// What a conversion silently does to values that do not fit. Only a cast that is asked for cuts text.
pub(super) fn damage(from: &DataType, to: &DataType, is_explicit: bool) -> Option<&'static str> {
    let scale = |it: &DataType| {
        if it.is(&INTEGERS) { Some(0) } else { it.number(1).filter(|_| it.is(&["numeric"])) }
    };
    let has_fraction = from.is(&["numeric", "real", "double precision"]);
    let is_shorter = to.number(0).is_some_and(|new| from.number(0).is_none_or(|old| new < old));
    if has_fraction && scale(to).is_some_and(|new| scale(from).map_or(new == 0, |old| new < old)) {
        Some("rounds")
    } else if from.is(&["timestamp", "timestamptz"]) && to.is(&["date"]) {
        Some("drops the time of day from")
    } else {
        (is_explicit && from.is(&STRINGS) && to.is(&["varchar", "char"]) && is_shorter)
            .then_some("silently cuts the longer of")
    }
}

/// The types that compare with each other. None for one that we leave alone.
fn family(catalog: &Catalog, ty: &DataType) -> Option<String> {
    let families: [&[&str]; 10] = [
        &["smallint", "integer", "bigint", "numeric", "real", "double precision"],
        &STRINGS,
        &["date", "timestamp", "timestamptz"],
        &["boolean"],
        &["uuid"],
        &["jsonb"],
        &["json"],
        &["bytea"],
        &["inet", "cidr"],
        &["time", "timetz", "interval"],
    ];
    let ty = catalog.base_type(ty);
    if ty.array {
        return family(catalog, &ty.element()).map(|it| it + "[]");
    }
    let as_enum = catalog.user_type(&ty).filter(|it| it.labels().is_some()).map(|it| it.label());
    as_enum
        .or_else(|| families.iter().find(|it| ty.is(it)).map(|it| it[0].to_owned()))
        .filter(|_| !catalog.has_own_casts)
}

pub(super) fn are_comparable(catalog: &Catalog, a: &DataType, b: &DataType) -> bool {
    family(catalog, a).zip(family(catalog, b)).is_none_or(|(a, b)| a == b)
}

/// Whether a foreign key from one type to the other can be enforced.
pub(super) fn can_reference(catalog: &Catalog, column: &DataType, referenced: &DataType) -> bool {
    let (column, referenced) = (catalog.base_type(column), catalog.base_type(referenced));
    let is_float = |it: &DataType| it.is(&["real", "double precision"]);
    let narrows = (referenced.is(&INTEGERS) && column.is(&["numeric"]))
        || (is_float(&column) && !is_float(&referenced));
    let differ_in_shape =
        column.array != referenced.array && column.is_known() && referenced.is_known();
    are_comparable(catalog, &column, &referenced) && !narrows && !differ_in_shape
}

/// What a change of type needs in its USING.
pub(crate) enum Conversion {
    Automatic,
    Cast,
    FirstElement,
    ThroughText,
}

/// From a type of the catalog `now` to one of `was`.
pub(crate) fn conversion(
    was: &Catalog,
    now: &Catalog,
    from: &DataType,
    to: &DataType,
) -> Conversion {
    let (from, to) = (now.base_type(from), was.base_type(to));
    match between(was, &from, &to) {
        _ if from.array && !to.array => Conversion::FirstElement,
        Cast::Exists(Coercion::Explicit) => Conversion::Cast,
        Cast::Exists(_) => Conversion::Automatic,
        _ if from.is(&STRINGS) => Conversion::Cast,
        Cast::None | Cast::Unknown => Conversion::ThroughText,
    }
}
