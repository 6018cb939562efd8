//! The config's JSON Schema, for editors. It has one spelling of each key and value, although the
//! reader forgives a few others.

use forewarn_base::Dialect;
use forewarn_gate::policy::{FileClass, Mode, StepKind};
use forewarn_migrations::Tool;
use serde_json::{Map, Value, json};

use super::{boundaries, gate, lint, parse};
use crate::rules;

/// A key, the schema of its value, and what it means.
type Key<'a> = (&'a str, Value, &'a str);

/// Draft 7, which is the newest that every TOML editor reads.
pub fn json_schema() -> Value {
    let version = json!({"type": "integer", "minimum": 1, "maximum": parse::FORMAT});
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": super::CONFIG_FILE,
    });
    let top = section(
        &parse::TOP_KEYS,
        &[],
        [
            ("version", version, "The format of this file"),
            ("migrations", list(folder()), "Overrides what is detected for a folder of migrations"),
            ("rules", severities_of_rules(), "The severity of each rule"),
            ("kinds", severities_of_kinds(), "The severity of the rules that [rules] leaves out"),
            ("lint", lint(), "Corrects which linters run"),
            ("gate", gate(), "What coding agents must read, and may touch"),
            ("boundaries", list(boundary()), "Limits what some files may import"),
        ],
    );
    for (key, value) in top.as_object().into_iter().flatten() {
        schema[key] = value.clone();
    }
    schema
}

fn folder() -> Value {
    let name_or_number = || json!({"type": ["string", "number"], "minLength": 1});
    section(
        &parse::FOLDER_KEYS,
        &["dir"],
        [
            ("dir", text(), "The folder, from this file's own"),
            ("tool", choice(Tool::ALL.map(Tool::id)), "The migration tool"),
            ("dialect", choice(Dialect::ALL.map(Dialect::id)), "The database"),
            ("db-version", name_or_number(), "The database's version, such as 17 or 3.40.1"),
            ("baseline", name_or_number(), "The last migration that is not to be judged"),
            ("starting-schema", text(), "A SQL dump of what came before the first migration"),
        ],
    )
}

fn severities_of_rules() -> Value {
    table(&[], rules::all().map(|rule| (rule.id, severity(), rule.summary)))
}

fn severities_of_kinds() -> Value {
    table(&[], rules::all().map(|rule| (rule.kind.name(), severity(), "Every rule of this kind")))
}

fn severity() -> Value {
    choice(["error", "warning", "info", "hint", "off"])
}

fn lint() -> Value {
    let built_in = forewarn_lint::names();
    // A command's name will do too, even one from a config further up.
    let any = || list(json!({"anyOf": [choice(built_in.clone()), text()]}));
    let optional = choice(built_in.iter().copied().filter(|it| !it.starts_with("make-")));
    let seconds = json!({"type": "number", "exclusiveMinimum": 0});
    section(
        &lint::KEYS,
        &[],
        [
            ("enable", list(optional), "Linters to run although nothing shows them to be in use"),
            ("disable", any(), "Linters that never run"),
            ("disable-in-editors", any(), "Linters that only `forewarn lint` runs"),
            ("timeout", seconds, "The seconds after which a linter's program is stopped"),
            ("commands", list(lint_command()), "Linters of your own"),
        ],
    )
}

fn lint_command() -> Value {
    let words = || json!({"type": "array", "items": {"type": "string"}, "minItems": 1});
    section(
        &lint::COMMAND_KEYS,
        &["name", "command"],
        [
            ("name", text(), "Its name in reports and diagnostics"),
            ("command", words(), "The program and its arguments, with {files} or {file}"),
            ("files", list(text()), "Globs as in .gitignore"),
            ("stdin", flag(), "It runs once for each file, and reads the text from its input"),
            ("category", choice(["format", "lint", "types"]), "What it checks"),
            ("fix", words(), "A command for `lint --fix` that rewrites the files in place"),
            ("columns", choice(["characters", "bytes", "utf-16"]), "What its columns count"),
        ],
    )
}

fn boundary() -> Value {
    let mut boundary = section(
        &boundaries::KEYS,
        &["from"],
        [
            ("from", texts(), "Globs of the files that it holds for"),
            ("deny", texts(), "Globs of files, and names of packages, that they may not import"),
            ("allow", texts(), "Exceptions to `deny`"),
            ("reason", text(), "Shown with each finding"),
        ],
    );
    boundary["anyOf"] = json!([{"required": ["deny"]}, {"required": ["allow"]}]);
    boundary
}

fn gate() -> Value {
    let folder_or_flag = json!({"type": ["string", "boolean"]});
    section(
        &gate::KEYS,
        &[],
        [
            (
                "mode",
                choice(Mode::ALL.map(Mode::name)),
                "What becomes of a call that breaks a rule",
            ),
            ("enforce-roadmaps", flag(), "A category's roadmap requires its skills"),
            ("ignore", texts(), "More paths for which no skill is asked"),
            ("novahiz", folder_or_flag, "The folder that holds a novahiz catalog, or false"),
            ("novahiz-semantics", choice(["early", "late"]), "How that catalog is read"),
            ("rules", list(gate_rule()), "Each applies where all its selectors hold"),
            ("categories", list(category()), "Kinds of work, told by the prompt's words"),
        ],
    )
}

fn gate_rule() -> Value {
    let classes = one_or_more(choice(FileClass::ALL.map(FileClass::name)));
    let size = json!({"type": "integer", "minimum": 0});
    let mut rule = section(
        &gate::rules::KEYS,
        &[],
        [
            ("id", text(), "Its name in refusals"),
            ("description", json!({"type": "string"}), "Shown in refusals"),
            ("paths", texts(), "Globs, from this file's folder"),
            ("exclude-paths", texts(), "Exceptions to `paths`"),
            ("file-classes", classes, "The kinds of file"),
            ("categories", texts(), "The prompt's categories"),
            ("agents", texts(), "Sub-agents, by name"),
            ("env-files", flag(), "Selects real .env files, and not their templates"),
            ("content", texts(), "prose, style, placeholder or a regular expression"),
            ("content-excludes", texts(), "Exceptions to `content`"),
            ("min-change", size, "The fewest characters that the edit adds"),
            ("require", texts(), "Skills to load before an edit"),
            ("confine-to", texts(), "Globs of all that the sub-agents in `agents` may change"),
            ("deny", one_or_more(choice(["read", "write"])), "What agents may not do"),
        ],
    );
    rule["anyOf"] = ["require", "confine-to", "deny"].map(|it| json!({"required": [it]})).into();
    rule
}

fn category() -> Value {
    let weighed = table(
        &["term"],
        [("term", text(), "A word or phrase"), ("weight", number(), "What it adds to the score")],
    );
    let keywords = || one_or_more(json!({"anyOf": [text(), weighed]}));
    section(
        &gate::categories::KEYS,
        &["id"],
        [
            ("id", text(), "Its name in rules"),
            ("label", text(), "Its name for people"),
            ("priority", number(), "Decides between equal scores"),
            ("keywords", keywords(), "The words and phrases that a prompt is scored by"),
            ("extra-keywords", keywords(), "Added to the keywords that it has"),
            ("negative-keywords", keywords(), "Taken off its score"),
            ("roadmap", text(), "The roadmap's name"),
            ("steps", list(step()), "The roadmap"),
        ],
    )
}

fn step() -> Value {
    section(
        &gate::categories::STEP_KEYS,
        &[],
        [
            ("id", text(), "Its name"),
            ("label", text(), "Its name for people"),
            ("kind", choice(StepKind::NAMED.map(|it| it.0)), "What kind of step it is"),
            ("require", texts(), "Its skills"),
            ("optional", flag(), "It may be left out"),
        ],
    )
}

/// A key that its reader gains or loses stops `cargo xtask generate` and its test here.
fn section<const N: usize>(read: &[&str], required: &[&str], keys: [Key<'_>; N]) -> Value {
    debug_assert_eq!(Vec::from_iter(keys.iter().map(|it| it.0)), read);
    table(required, keys)
}

fn table<'a>(required: &[&str], keys: impl IntoIterator<Item = Key<'a>>) -> Value {
    let described = |(key, mut value, meaning): Key<'_>| {
        value["description"] = meaning.into();
        (key.to_owned(), value)
    };
    let properties: Map<String, Value> = keys.into_iter().map(described).collect();
    let mut table =
        json!({"type": "object", "additionalProperties": false, "properties": properties});
    if !required.is_empty() {
        table["required"] = required.into();
    }
    table
}

fn choice<'a>(values: impl IntoIterator<Item = &'a str>) -> Value {
    json!({"enum": Vec::from_iter(values)})
}

fn list(item: Value) -> Value {
    json!({"type": "array", "items": item})
}

fn one_or_more(item: Value) -> Value {
    json!({"anyOf": [list(item.clone()), item]})
}

fn texts() -> Value {
    one_or_more(text())
}

fn text() -> Value {
    json!({"type": "string", "minLength": 1})
}

fn number() -> Value {
    json!({"type": "number"})
}

fn flag() -> Value {
    json!({"type": "boolean"})
}
