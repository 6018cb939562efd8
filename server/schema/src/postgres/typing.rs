//! Type names, and the types and volatility of expressions.

use forewarn_sql::ast::{Call, Expr, ExprKind, Path, TypeName, Volatility};
use smol_str::SmolStr;

use super::casts::{self, Cast};
use super::{builtins, check_literal, extensions};
use crate::catalog::{DataType, Dependency, Function, Tag};
use crate::effects::Cause;
use crate::replay::{Context, nearest, path_in_string};
use crate::resolve::Resolver;

/// Written like functions, but part of the grammar.
const SPECIAL_FORMS: [&str; 26] = [
    "coalesce",
    "nullif",
    "greatest",
    "least",
    "exists",
    "any",
    "all",
    "some",
    "array",
    "row",
    "trim",
    "grouping",
    "cube",
    "rollup",
    "sets",
    "json",
    "json_array",
    "json_arrayagg",
    "json_objectagg",
    "json_scalar",
    "json_serialize",
    "xmlconcat",
    "xmlforest",
    "merge_action",
    "treat",
    "collation",
];
/// Functions that came after the oldest release that we model.
const NEWER_FUNCTIONS: [(&str, u16); 10] = [
    ("gen_random_uuid", 13),
    ("date_bin", 14),
    ("regexp_count", 15),
    ("regexp_like", 15),
    ("regexp_substr", 15),
    ("any_value", 16),
    ("random_normal", 16),
    ("uuid_extract_timestamp", 17),
    ("uuidv4", 18),
    ("uuidv7", 18),
];

/// The integer type behind `serial` and its kin.
pub(super) fn serial_type(name: &TypeName) -> Option<DataType> {
    match name.spelling.as_str() {
        "smallserial" | "serial2" => Some(DataType::named("smallint")),
        "serial" | "serial4" => Some(DataType::named("integer")),
        "bigserial" | "serial8" => Some(DataType::named("bigint")),
        _ => None,
    }
}

/// A type as far as the catalog knows it, without judging whether it exists.
pub(super) fn spelt_type(cx: &Context<'_>, name: &TypeName) -> DataType {
    if name.spelling == crate::UNKNOWN_TYPE {
        return DataType::default();
    }
    let mut ty = DataType {
        name: name.spelling.clone(),
        arguments: name.arguments.clone(),
        array: name.array,
        ..DataType::default()
    };
    let may_be_builtin = name.path.qualifier().is_none_or(|it| it.text == "pg_catalog");
    if let Some(builtin) =
        builtins::type_named(&name.spelling, name.path.name.quoted).filter(|_| may_be_builtin)
    {
        ty.name = builtin.into();
        match (name.spelling.as_str(), builtin, ty.arguments.len()) {
            ("float", _, 1) => {
                ty.name = if ty.number(0) <= Some(24) { "real".into() } else { ty.name };
                ty.arguments.clear();
            }
            (spelling, "char" | "bit", 0) if spelling != "bpchar" => ty.arguments.push("1".into()),
            (_, "numeric", 1) => ty.arguments.push("0".into()),
            _ => {}
        }
    } else if let Some(user) = cx.find_type(&name.path) {
        (ty.name, ty.user) = (user.label().into(), Some(user.id));
    }
    ty
}

/// Resolves a type, and reports it if it does not exist.
pub(super) fn resolve_type(cx: &mut Context<'_>, name: &TypeName) -> DataType {
    let ty = spelt_type(cx, name);
    let longest = if ty.name == "numeric" { 1000 } else { 10_485_760 };
    if ty.holds(&["varchar", "char", "numeric"])
        && ty.number(0).is_some_and(|it| !(1..=longest).contains(&it))
    {
        cx.fail_at(
            name.range,
            Cause::Types,
            format!("the length of {} must be from 1 to {longest}", ty.name),
        );
    }
    if let Some(id) = ty.user {
        cx.refer(name.path.range(), Dependency::Type(id));
    } else if builtins::type_named(&ty.name, false).is_none()
        && ty.is_known()
        && cx.find_relation(&name.path).is_none()
    {
        let is_array_name = name
            .spelling
            .strip_prefix('_')
            .is_some_and(|it| builtins::type_named(it, true).is_some());
        let extension = extensions::of_type(&name.spelling);
        if !is_array_name && !extensions::has_unlisted(cx.catalog) {
            let own: Vec<SmolStr> = cx.catalog.types.values().map(|it| it.name.clone()).collect();
            let known =
                own.iter().map(SmolStr::as_str).chain(builtins::type_names().map(|it| it as &str));
            let similar = nearest(&name.spelling, known).map(str::to_owned);
            report_missing(cx, "type", &name.path, extension, similar);
        }
    }
    ty
}

/// A name from outside the history is reported once. After that it is taken to exist, since the
/// migration that used it has evidently run.
fn report_missing(
    cx: &mut Context<'_>,
    noun: &str,
    path: &Path,
    extension: Option<&str>,
    similar: Option<String>,
) {
    let is_installed = extension.is_some_and(|it| cx.catalog.extensions.contains(it));
    let has_departed =
        cx.catalog.departed.contains_key(&(Default::default(), path.name.text.clone()));
    if is_installed || cx.catalog.outside_names.contains(extension.unwrap_or(&path.name.text)) {
        return;
    }
    if let Some((reason, since)) = cx.reason_to_exist(path) {
        let message = format!("no migration creates {noun} `{path}`, but {reason}");
        cx.emit_at(path.range(), crate::effects::EffectKind::Unknown { message, quiet: true })
            .because(since.as_ref(), "objects that we cannot see may have been made");
    } else {
        cx.missing(noun, path, similar);
        if let (Some(extension), Some(effect)) = (extension, cx.effects.last_mut()) {
            effect.help(format!("first run `CREATE EXTENSION IF NOT EXISTS \"{extension}\"`"));
        }
    }
    if !has_departed {
        cx.session.outside_names.push(extension.unwrap_or(&path.name.text).into());
    }
}

pub(super) fn number_type(digits: &str) -> DataType {
    match digits.parse::<i64>() {
        Ok(value) if i32::try_from(value).is_ok() => DataType::named("integer"),
        Ok(_) => DataType::named("bigint"),
        Err(_) => DataType::named("numeric"),
    }
}

fn raise(resolver: &mut Resolver<'_, '_>, volatility: Volatility) {
    resolver.volatility = resolver.volatility.max(volatility);
}

/// The type of an expression whose operands have these types. Notes what it calls and depends on.
pub(crate) fn type_of(
    resolver: &mut Resolver<'_, '_>,
    expr: &Expr,
    operands: &[DataType],
) -> DataType {
    match &expr.kind {
        ExprKind::Bool(_)
        | ExprKind::And(_)
        | ExprKind::Or(_)
        | ExprKind::Not(_)
        | ExprKind::IsNull { .. } => DataType::named("boolean"),
        ExprKind::Number(digits) => number_type(digits),
        ExprKind::Cast(operand, name) => cast(resolver, operand, &operands[0], name),
        ExprKind::Call(call) => self::call(resolver, call, operands),
        ExprKind::Array(_) => Some(&common_type(operands))
            .filter(|it| it.is_known() && !it.array)
            .map(|it| DataType { array: true, ..it.clone() })
            .unwrap_or_default(),
        ExprKind::Case { results, .. } => common_type(&operands[operands.len() - results.len()..]),
        ExprKind::Operation { operators, operands: written } => {
            operation(resolver, operators, written, operands)
        }
        _ => DataType::default(),
    }
}

fn common_type(types: &[DataType]) -> DataType {
    let mut known = types.iter().filter(|it| it.is_known());
    let first = known.next().filter(|first| known.all(|it| it.same_base(first)));
    first.map(|it| DataType { arguments: Vec::new(), ..it.clone() }).unwrap_or_default()
}

fn operation(
    resolver: &mut Resolver<'_, '_>,
    operators: &[SmolStr],
    written: &[Expr],
    types: &[DataType],
) -> DataType {
    let all_are = |names: &[&str]| operators.iter().all(|it| names.contains(&it.as_str()));
    if all_are(&["=", "<>", "!=", "<", ">", "<=", ">=", "in", "not in"]) {
        if let ([_, right], [left, right_type]) = (written, types) {
            let values = if let ExprKind::Row(all) = &right.kind {
                all.as_slice()
            } else {
                std::slice::from_ref(right)
            };
            // Lengths do not limit what a column is compared with.
            let ty = DataType { arguments: Vec::new(), ..left.clone() };
            if !values.iter().any(|it| it.as_call().is_some()) && !resolver.lenient {
                values.iter().for_each(|it| check_literal(resolver.cx, it, &ty));
                check_comparable(resolver.cx, right, left, right_type);
            }
        }
        return DataType::named("boolean");
    }
    if all_are(&["+", "-"])
        && types[0].is(&["timestamptz"])
        && types[1..].iter().any(|it| it.is(&["interval"]))
    {
        raise(resolver, Volatility::Stable);
        return DataType::named("timestamptz");
    }
    let is_text =
        |(ty, expr): (&DataType, &Expr)| ty.is(&["text", "varchar"]) || expr.as_string().is_some();
    if all_are(&["||"]) && types.iter().zip(written).all(is_text) {
        return DataType::named("text");
    }
    let numbers = ["smallint", "integer", "bigint", "numeric", "double precision"];
    let widest = types
        .iter()
        .map(|ty| numbers.iter().position(|it| ty.is(&[it])))
        .collect::<Option<Vec<_>>>();
    let widest =
        widest.and_then(|it| it.into_iter().max()).filter(|_| all_are(&["+", "-", "*", "/", "%"]));
    widest.map(|at| DataType::named(numbers[at])).unwrap_or_default()
}

fn check_comparable(cx: &mut Context<'_>, right: &Expr, a: &DataType, b: &DataType) {
    if a.is(&["json"]) && !cx.catalog.has_own_casts {
        cx.fail_at(right.range, Cause::Types, "json cannot be compared").help("cast it to jsonb");
    } else if !casts::are_comparable(cx.catalog, a, b) {
        cx.fail_at(right.range, Cause::Types, format!("{a} cannot be compared with {b}"))
            .help("cast one side to the other's type");
    }
}

fn cast(
    resolver: &mut Resolver<'_, '_>,
    operand: &Expr,
    from: &DataType,
    name: &TypeName,
) -> DataType {
    let to = if resolver.lenient {
        spelt_type(resolver.cx, name)
    } else {
        resolve_type(resolver.cx, name)
    };
    if let Some(user) = resolver.cx.catalog.user_type(&to).cloned() {
        resolver.name(name.path.name.range, Dependency::Type(user.id), &user.name);
    }
    let (from_base, to_base) =
        (resolver.cx.catalog.base_type(from), resolver.cx.catalog.base_type(&to));
    let dates = ["date", "timestamp", "timestamptz"];
    let uses_zone = from_base.is(&["timestamptz"]) != to_base.is(&["timestamptz"])
        && from_base.is(&dates)
        && to_base.is(&dates);
    let is_spelt = |a: &DataType, b: &DataType| {
        a.is(&["text", "varchar"]) && (b.is(&dates) || b.user.is_some() || b.array)
    };
    if uses_zone || is_spelt(&from_base, &to_base) || is_spelt(&to_base, &from_base) {
        raise(resolver, Volatility::Stable);
    }
    if !resolver.lenient {
        check_literal(resolver.cx, operand, &DataType { arguments: Vec::new(), ..to.clone() });
        if casts::between(resolver.cx.catalog, from, &to) == Cast::None {
            resolver
                .cx
                .fail_at(name.range, Cause::Types, format!("there is no cast from {from} to {to}"))
                .help("cast to text first, or convert it with an expression");
        }
    }
    to
}

fn call(resolver: &mut Resolver<'_, '_>, call: &Call, operands: &[DataType]) -> DataType {
    let name = call.function.name.text.as_str();
    if call.bare
        || matches!(name, "current_timestamp" | "localtimestamp" | "current_time" | "localtime")
    {
        raise(resolver, Volatility::Stable);
        let known = [
            ("current_timestamp", "timestamptz"),
            ("localtimestamp", "timestamp"),
            ("current_date", "date"),
        ];
        return known
            .iter()
            .find(|it| it.0 == name)
            .map(|it| DataType::named(it.1))
            .unwrap_or_default();
    }
    let is_unqualified = call.function.qualifier().is_none_or(|it| it.text == "pg_catalog");
    let is_too_new = NEWER_FUNCTIONS.iter().any(|it| it.0 == name && !resolver.cx.since(it.1));
    let own = own_functions(resolver.cx, call);
    if let Some(builtin) =
        builtins::function(name, call.arguments.len()).filter(|_| is_unqualified && !is_too_new)
    {
        let reads_zone = matches!(name, "date_trunc" | "date_part" | "extract" | "date")
            && operands.iter().any(|it| it.is(&["timestamptz"]));
        raise(resolver, if reads_zone { builtin.volatility.1 } else { builtin.volatility.0 });
        note_builtin(resolver, call);
        if own.is_empty() && !resolver.lenient {
            check_text_argument(resolver.cx, call, operands);
        }
        let is_text = operands.first().is_some_and(|it| it.is(&["text", "varchar"]))
            || call.arguments.first().is_some_and(|it| it.as_string().is_some());
        if is_text
            && own.is_empty()
            && matches!(name, "lower" | "upper" | "substr" | "substring" | "btrim")
        {
            return DataType::named("text");
        }
        let is_overloaded = !own.is_empty()
            || !resolver.cx.catalog.extensions.is_empty() && !call.arguments.is_empty();
        return builtin
            .returns
            .filter(|_| !is_overloaded || name == "nextval")
            .map(DataType::named)
            .unwrap_or_default();
    }
    match own.as_slice() {
        [] if SPECIAL_FORMS.contains(&name) => match name {
            "coalesce" | "nullif" | "greatest" | "least" => common_type(operands),
            "trim" => DataType::named("text"),
            _ => DataType::default(),
        },
        [] => foreign_call(resolver, call),
        [only] => {
            resolver.name(call.function.name.range, Dependency::Function(only.id), &only.name);
            raise(
                resolver,
                only.inlined_volatility.map_or(only.volatility, |it| it.min(only.volatility)),
            );
            only.returns.clone()
        }
        several => {
            raise(
                resolver,
                several.iter().map(|it| it.volatility).min().unwrap_or(Volatility::Immutable),
            );
            DataType::default()
        }
    }
}

/// Nothing converts to text by itself, which is easy to forget with the commonest functions.
fn check_text_argument(cx: &mut Context<'_>, call: &Call, operands: &[DataType]) {
    let takes_text = [
        "lower",
        "upper",
        "length",
        "char_length",
        "btrim",
        "md5",
        "replace",
        "left",
        "substr",
        "split_part",
    ];
    let Some(given) = operands.first().filter(|_| takes_text.iter().any(|it| call.is(it))) else {
        return;
    };
    let takes_bytes =
        given.is(&["bytea"]) && ["length", "md5", "substr", "btrim"].iter().any(|it| call.is(it));
    if !takes_bytes && !casts::are_comparable(cx.catalog, given, &DataType::named("text")) {
        let message = format!("`{}` takes text, not {given}", call.function);
        cx.fail_at(call.arguments[0].range, Cause::Types, message).help("cast it with `::text`");
    }
}

fn own_functions(cx: &Context<'_>, call: &Call) -> Vec<std::sync::Arc<Function>> {
    let fits = |it: &Function| {
        it.name == call.function.name.text && it.arity.contains(&call.arguments.len())
    };
    let in_schema = |schema: &str| {
        let found: Vec<_> = cx
            .catalog
            .functions_tagged(Tag::Object(&call.function.name.text))
            .filter(|it| fits(it) && it.schema == schema)
            .cloned()
            .collect();
        (!found.is_empty()).then_some(found)
    };
    cx.search(&call.function, in_schema).unwrap_or_default()
}

fn note_builtin(resolver: &mut Resolver<'_, '_>, call: &Call) {
    let argument = |at: usize| call.arguments.get(at)?.without_casts().as_string();
    match (call.function.name.text.as_str(), argument(0), argument(1)) {
        // As text, the name is looked up only when the call runs.
        ("nextval", ..)
            if call
                .arguments
                .iter()
                .any(|it| matches!(&it.kind, ExprKind::Cast(_, ty) if ty.spelling == "text")) => {}
        ("nextval", Some(sequence), _) => {
            let mut path = path_in_string(sequence);
            path.name.range = call.arguments[0].without_casts().range;
            path.qualifiers.iter_mut().for_each(|it| it.range = path.name.range);
            match resolver.cx.find_relation(&path) {
                Some(found) => resolver.depend(Dependency::Relation(found.id)),
                None if !resolver.lenient => resolver.cx.missing("sequence", &path, None),
                None => {}
            }
        }
        ("set_config", Some(name), Some(value)) if name == "search_path" && resolver.runs => {
            resolver.cx.set_search_path(std::slice::from_ref(value), false);
        }
        _ => {}
    }
}

/// A call of a function that is neither PostgreSQL's nor the history's.
fn foreign_call(resolver: &mut Resolver<'_, '_>, call: &Call) -> DataType {
    let (path, name) = (&call.function, call.function.name.text.as_str());
    if path.qualifier().is_some_and(|it| it.text == "auth")
        && extensions::AUTH_FUNCTIONS.contains(&name)
    {
        raise(resolver, Volatility::Stable);
        return DataType::named(if name == "uid" { "uuid" } else { "" });
    }
    let known = extensions::of_function(name);
    let catalog = &resolver.cx.catalog;
    let may_exist = match known {
        Some(_) => extensions::has_unlisted(catalog),
        None => {
            !catalog.extensions.is_empty()
                || catalog.may_define(name)
                || name.starts_with("pg_")
                || builtins::type_named(name, false).is_some()
        }
    };
    if !may_exist && !resolver.lenient {
        let similar =
            nearest(name, catalog.functions.values().map(|it| it.name.as_str())).map(str::to_owned);
        report_missing(resolver.cx, "function", path, known.map(|it| it.0), similar);
    }
    let Some((_, volatility, returns)) = known else {
        resolver.opaque_function.get_or_insert_with(|| path.to_string());
        return DataType::default();
    };
    raise(resolver, volatility);
    DataType::named(returns)
}
