//! The rules whose findings are about files, not statements, and the list of all rules.

pub(crate) mod code;
pub(crate) mod gate;
pub(crate) mod history;
pub(crate) mod optimize;

use std::path::Path;

use forewarn_base::{Finding, Kind, Location, Severity, TextRange};
use forewarn_schema::Rule;

pub(crate) static CODE_MIGRATION: Rule = Rule {
    id: "code-migration",
    kind: Kind::Unanalysed,
    severity: Severity::Info,
    summary: "A migration is a program, not SQL, so it was not analysed",
    docs: include_str!("code-migration.md"),
};

pub(crate) static INTERNAL_ERROR: Rule = Rule {
    id: "internal-error",
    kind: Kind::Unanalysed,
    severity: Severity::Error,
    summary: "Forewarn hit a bug of its own in this file",
    docs: include_str!("internal-error.md"),
};

pub(crate) static INVALID_CONFIG: Rule = Rule {
    id: "invalid-config",
    kind: Kind::Unanalysed,
    severity: Severity::Error,
    summary: "`forewarn.toml` has a mistake",
    docs: include_str!("invalid-config.md"),
};

pub(crate) static UNKNOWN_DIALECT: Rule = Rule {
    id: "unknown-dialect",
    kind: Kind::Unanalysed,
    severity: Severity::Info,
    summary: "Nothing settles which database the migrations run on",
    docs: include_str!("unknown-dialect.md"),
};

pub(crate) static UNREADABLE_FILE: Rule = Rule {
    id: "unreadable-file",
    kind: Kind::Unanalysed,
    severity: Severity::Warning,
    summary: "A migration's file could not be read",
    docs: include_str!("unreadable-file.md"),
};

pub(crate) static INVALID_IGNORE: Rule = Rule {
    id: "invalid-ignore",
    kind: Kind::Unanalysed,
    severity: Severity::Warning,
    summary: "An ignore comment is misspelt, and accepts nothing",
    docs: include_str!("invalid-ignore.md"),
};

pub(crate) static UNEXPLAINED_IGNORE: Rule = Rule {
    id: "unexplained-ignore",
    kind: Kind::Unanalysed,
    severity: Severity::Warning,
    summary: "An ignore comment gives no reason",
    docs: include_str!("unexplained-ignore.md"),
};

pub(crate) static UNUSED_IGNORE: Rule = Rule {
    id: "unused-ignore",
    kind: Kind::Unanalysed,
    severity: Severity::Warning,
    summary: "An ignore comment has no finding to accept",
    docs: include_str!("unused-ignore.md"),
};

pub(crate) fn all() -> impl Iterator<Item = &'static Rule> {
    let own = [
        &CODE_MIGRATION,
        &INTERNAL_ERROR,
        &INVALID_CONFIG,
        &UNKNOWN_DIALECT,
        &UNREADABLE_FILE,
        &INVALID_IGNORE,
        &UNEXPLAINED_IGNORE,
        &UNUSED_IGNORE,
    ];
    let of_code = code::ALL.into_iter().chain(&optimize::ALL);
    forewarn_schema::rules().chain(history::ALL).chain(of_code).chain(gate::ALL).chain(own)
}

pub(crate) fn by_id(id: &str) -> Result<&'static Rule, String> {
    all().find(|rule| rule.id == id).ok_or_else(|| {
        let nearest = nearest(id);
        format!("unknown rule `{id}`: did you mean `{nearest}`? `forewarn rules` lists them all")
    })
}

pub(crate) fn nearest(typed: &str) -> &'static str {
    crate::words::nearest(typed, all().map(|rule| rule.id))
}

/// A finding about a whole file, placed on its first line.
pub(crate) fn on_file(rule: &Rule, path: &Path, text: Option<&str>, message: String) -> Finding {
    let first_line = text.and_then(|text| text.split(['\r', '\n']).next()).unwrap_or_default();
    finding_at(rule, Location { path: path.into(), range: TextRange::of(first_line) }, message)
}

pub(crate) fn finding_at(rule: &Rule, location: Location, message: String) -> Finding {
    Finding {
        rule: rule.id,
        kind: rule.kind,
        severity: rule.severity,
        message,
        label: None,
        help: None,
        location,
        related: Vec::new(),
        fixes: Vec::new(),
    }
}
