//! The types and functions of the extensions that migrations commonly use.

use forewarn_sql::ast::Volatility::{self, Immutable, Stable, Volatile};

use forewarn_sql::ast::{DropObjects, Name};

use crate::catalog::{Catalog, Dependency, Dependent, Piece};
use crate::replay::Context;

struct Extension {
    name: &'static str,
    /// All of them.
    types: &'static [&'static str],
    /// Those that we know, with their result types.
    functions: &'static [(&'static str, Volatility, &'static str)],
}

const fn plain(name: &'static str, types: &'static [&'static str]) -> Extension {
    Extension { name, types, functions: &[] }
}

const EXTENSIONS: [Extension; 14] = [
    Extension {
        name: "uuid-ossp",
        types: &[],
        functions: &[
            ("uuid_generate_v1", Volatile, "uuid"),
            ("uuid_generate_v1mc", Volatile, "uuid"),
            ("uuid_generate_v4", Volatile, "uuid"),
            ("uuid_generate_v3", Immutable, "uuid"),
            ("uuid_generate_v5", Immutable, "uuid"),
            ("uuid_nil", Immutable, "uuid"),
        ],
    },
    Extension {
        name: "pgcrypto",
        types: &[],
        functions: &[
            ("gen_random_uuid", Volatile, "uuid"),
            ("gen_random_bytes", Volatile, "bytea"),
            ("gen_salt", Volatile, "text"),
            ("crypt", Immutable, "text"),
            ("digest", Immutable, "bytea"),
            ("hmac", Immutable, "bytea"),
        ],
    },
    Extension { name: "unaccent", types: &[], functions: &[("unaccent", Stable, "text")] },
    Extension { name: "pg_trgm", types: &[], functions: &[("similarity", Immutable, "real")] },
    plain("citext", &["citext"]),
    plain("hstore", &["hstore"]),
    plain("ltree", &["ltree", "lquery", "ltxtquery"]),
    plain("cube", &["cube"]),
    plain("vector", &["vector", "halfvec", "sparsevec"]),
    plain("btree_gin", &[]),
    plain("btree_gist", &[]),
    plain("fuzzystrmatch", &[]),
    plain("pg_stat_statements", &[]),
    plain("plpgsql", &[]),
];

/// Functions that Supabase defines in its `auth` schema. All are stable.
pub(super) const AUTH_FUNCTIONS: [&str; 4] = ["uid", "jwt", "role", "email"];

pub(super) fn of_type(name: &str) -> Option<&'static str> {
    let postgis = matches!(name, "geometry" | "geography").then_some("postgis");
    EXTENSIONS.iter().find(|it| it.types.contains(&name)).map(|it| it.name).or(postgis)
}

/// The extension, and the function's volatility and result type.
pub(super) fn of_function(name: &str) -> Option<(&'static str, Volatility, &'static str)> {
    EXTENSIONS.iter().find_map(|extension| {
        extension.functions.iter().find(|it| it.0 == name).map(|it| (extension.name, it.1, it.2))
    })
}

/// Whether an extension is installed that may define any type or table, or bring in another.
pub(super) fn has_unlisted(catalog: &Catalog) -> bool {
    catalog.extensions.iter().any(|name| !is_listed(name))
}

/// Whether PostgreSQL itself or an installed extension has a type of this name.
pub(crate) fn is_provided_type(catalog: &Catalog, name: &str) -> bool {
    super::type_named(name, true).is_some()
        || of_type(name).is_some_and(|it| catalog.extensions.contains(it))
}

fn is_listed(name: &str) -> bool {
    EXTENSIONS.iter().any(|it| it.name == name)
}

pub(super) fn create(cx: &mut Context<'_>, name: &Name, if_not_exists: bool) {
    if cx.catalog.extensions.insert(name.text.clone()).is_none() {
        cx.created("extension", name.text.to_string());
    } else if !if_not_exists {
        cx.duplicate(name.range, format!("extension `{}`", name.text), None)
            .help("add IF NOT EXISTS");
    }
}

/// Whether an extension is surely not installed.
pub(super) fn lacks(cx: &Context<'_>, extension: &str) -> bool {
    let is_known =
        cx.catalog.extensions.contains(extension) || cx.catalog.outside_names.contains(extension);
    !is_known && !has_unlisted(cx.catalog) && cx.reason_to_exist(&Name::default().into()).is_none()
}

/// DROP EXTENSION. Gives the columns of its types, which go with it.
pub(super) fn remove(cx: &mut Context<'_>, statement: &DropObjects, name: &str) -> Vec<Dependency> {
    cx.catalog.extensions.remove(name);
    let columns = cx
        .catalog
        .relations()
        .filter(|it| it.is_table())
        .flat_map(|table| table.columns.iter().map(|it| (table.id, it)));
    let columns: Vec<_> = columns
        .filter(|it| it.1.ty.user.is_none() && of_type(&it.1.ty.name) == Some(name))
        .map(|it| (it.0, it.1.id))
        .collect();
    if !columns.is_empty() && !statement.cascade {
        let users: Vec<Dependent> =
            columns.iter().map(|it| Dependent::Of(it.0, Piece::Column(it.1))).collect();
        super::drop::fail_for_dependents(cx, &users, |names| {
            format!("extension `{name}` cannot be dropped: it is used by {names}")
        });
    } else if statement.cascade {
        cx.unknown(
            "CASCADE drops the indexes and defaults that use the extension, which we do not follow",
        );
    }
    columns
        .into_iter()
        .filter(|_| statement.cascade)
        .map(|it| Dependency::Column(it.0, it.1))
        .collect()
}
