//! The rules whose findings are in a project's code.

use forewarn_base::{Kind, Severity};
use forewarn_schema::Rule;

const fn rule(id: &'static str, summary: &'static str, docs: &'static str) -> Rule {
    Rule { id, kind: Kind::Breaks, severity: Severity::Warning, summary, docs }
}

pub(crate) static STALE_QUERY: Rule = rule(
    "stale-query",
    "A query or model does not fit the schema that a migration leaves",
    include_str!("stale-query.md"),
);

pub(crate) static API_CHANGE: Rule = rule(
    "api-change",
    "An export or a route changed in a way that its users may not survive",
    include_str!("api-change.md"),
);

pub(crate) static UNGUARDED_ROUTE: Rule = rule(
    "unguarded-route",
    "A route lost a check of who is asking",
    include_str!("unguarded-route.md"),
);

pub(crate) static MAJOR_BUMP: Rule = rule(
    "major-bump",
    "A dependency moved to another major version, or went while it is still imported",
    include_str!("major-bump.md"),
);

pub(crate) static IMPORT_BOUNDARY: Rule = Rule {
    kind: Kind::Upkeep,
    ..rule(
        "import-boundary",
        "An import crosses a boundary that the config sets",
        include_str!("import-boundary.md"),
    )
};

pub(super) static ALL: [&Rule; 5] =
    [&STALE_QUERY, &API_CHANGE, &UNGUARDED_ROUTE, &MAJOR_BUMP, &IMPORT_BOUNDARY];
