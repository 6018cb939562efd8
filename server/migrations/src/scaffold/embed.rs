//! SQL inside a migration that is a program: each statement in a call that runs it as it is.

use forewarn_base::{Dialect, Needs};

use super::{Content, Draft, Part, Sql};
use crate::names::stem_of;
use crate::project::parent_of;
use crate::{History, Tool};

pub(super) fn is_code(tool: Tool) -> bool {
    matches!(tool, Tool::Alembic | Tool::Django | Tool::Rails | Tool::Knex)
}

/// The tool's empty `template`, with its body replaced.
pub(super) fn program(history: &History, template: &str, content: &Content) -> Option<String> {
    let is_postgres = history.target.is_some_and(|it| it.dialect == Dialect::Postgres);
    match history.tool {
        Tool::Alembic => alembic(template, content),
        Tool::Django => django(template, content),
        Tool::Rails => rails(template, content),
        Tool::Knex => knex(template, content, is_postgres),
        _ => None,
    }
}

/// These tools have one switch for both directions.
fn is_bare(content: &Content) -> bool {
    [content.up.needs, content.down.needs].contains(&Needs::NoTransaction)
}

/// What precedes the first line that starts with `words`.
fn above<'a>(template: &'a str, words: &str) -> Option<&'a str> {
    let lines = template.split_inclusive('\n');
    let length: usize =
        lines.take_while(|it| !it.trim_start().starts_with(words)).map(str::len).sum();
    (length < template.len()).then(|| &template[..length])
}

fn calls(part: &Part, indent: &str, mark: &str, call: impl Fn(&str) -> String) -> String {
    let spell = |it: &Sql| {
        format!("{}{indent}{}\n", it.comment_lines(&format!("{indent}{mark}")), call(&it.text))
    };
    part.statements.iter().map(spell).collect()
}

fn alembic(template: &str, content: &Content) -> Option<String> {
    let execute = |sql: &str| format!("op.execute({})", python_string(&without_binds(sql)));
    let body = |part: &Part| match part.needs {
        _ if part.statements.is_empty() => "    pass\n".to_owned(),
        Needs::Nothing => calls(part, "    ", "#", execute),
        // All pending revisions share a transaction, which only this block ends.
        Needs::Commit | Needs::NoTransaction => {
            let inner = calls(part, "        ", "#", execute);
            format!("    with op.get_context().autocommit_block():\n{inner}")
        }
    };
    let head = above(template, "def upgrade")?.replace("import sqlalchemy as sa\n", "");
    let (up, down) = (body(&content.up), body(&content.down));
    Some(format!("{head}def upgrade() -> None:\n{up}\n\ndef downgrade() -> None:\n{down}"))
}

/// SQLAlchemy takes `:name` for a parameter, in a string too, and drops a backslash before it.
fn without_binds(sql: &str) -> String {
    let is_word = |it: char| it.is_alphanumeric() || it == '_' || it == '$';
    let mut text = String::new();
    for (at, character) in sql.char_indices() {
        if character == ':' {
            let (before, after) = (&sql[..at], &sql[at + 1..]);
            let is_bind =
                after.starts_with(is_word) && !before.ends_with(|it| it == ':' || is_word(it));
            let is_unescaped = !after.trim_start_matches(is_word).starts_with(':');
            text.extend((is_unescaped && (is_bind || before.ends_with('\\'))).then_some('\\'));
        }
        text.push(character);
    }
    text
}

/// Django orders apps by dependencies alone, so SQL must follow each app whose table it names.
pub(super) fn with_dependencies(draft: &Draft<'_>, template: &str, content: &Content) -> String {
    let texts = content.up.statements.iter().map(|it| it.text.as_str());
    let words: Vec<&str> =
        texts.flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_')).collect();
    let has_prefix = |label: &str| words.iter().any(|it| it.starts_with(&format!("{label}_")));
    let sets_table = |line: &str| {
        line.contains("table")
            && line.split(['"', '\'']).skip(1).step_by(2).any(|it| words.contains(&it))
    };
    let apps = draft.history.django.iter().flat_map(|it| &it.apps).filter_map(|app| {
        let own = || draft.history.migrations.iter().filter(|it| parent_of(&it.up) == app.dir);
        let mut files = own().filter_map(|it| draft.folder.project.read(&it.up));
        let is_named = has_prefix(&app.label) || files.any(|it| it.text.lines().any(sets_table));
        Some((app.label.as_str(), stem_of(&own().next_back()?.up))).filter(|_| is_named)
    });
    let built_in = has_prefix("auth").then_some(("auth", "__first__"));
    let mut list = String::from("dependencies = [");
    for (label, name) in apps.chain(built_in) {
        let start = format!("({label:?}, ");
        if !template.contains(&start) && !list.contains(&start) {
            list += &format!("{start}{name:?}), ");
        }
    }
    template.replacen("dependencies = [", &list, 1).replacen("), ]", ")]", 1)
}

/// Django sends each string of a list as it is, where it would split a lone one.
fn django(template: &str, content: &Content) -> Option<String> {
    let undo = calls(&content.down, &" ".repeat(16), "#", |sql| python_string(sql) + ",");
    // The first operation is the last to be reversed, so it can hold the whole rollback.
    let mut undo = (!undo.is_empty()).then(|| format!("[\n{undo}            ]"));
    let mut operations = String::new();
    for statement in &content.up.statements {
        operations += &format!(
            "{}        migrations.RunSQL(\n            sql=[{}],\n            reverse_sql={},\n        ),\n",
            statement.comment_lines("        #"),
            python_string(&statement.text),
            undo.take().as_deref().unwrap_or("migrations.RunSQL.noop"),
        );
    }
    let head = above(template, "operations")?.split_inclusive('\n');
    let head: String = head.skip_while(|it| it.starts_with('#')).collect();
    let switch = if is_bare(content) { "    atomic = False\n\n" } else { "" };
    Some(format!("{head}{switch}    operations = [\n{operations}    ]\n"))
}

fn python_string(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('\r', "\\r");
    if !text.contains(['"', '\n']) {
        return format!("\"{text}\"");
    }
    // A quote is escaped where it could help to end the string.
    let ends = |at: usize| !text[at + 1..].starts_with(|it| it != '"');
    let escaped = text.char_indices().flat_map(|(at, character)| {
        (character == '"' && ends(at)).then_some('\\').into_iter().chain([character])
    });
    format!("\"\"\"{}\"\"\"", escaped.collect::<String>())
}

fn rails(template: &str, content: &Content) -> Option<String> {
    let execute = |sql: &str| {
        let mut end = "SQL".to_owned();
        while sql.lines().any(|line| line.trim() == end) {
            end.push('_');
        }
        // In quotes, the document has no escapes and no interpolation.
        let lines: String = sql.lines().map(|line| format!("      {line}\n")).collect();
        format!("execute <<~'{end}'\n{lines}    {end}")
    };
    let head = above(template, "def ")?;
    let switch = if is_bare(content) { "  disable_ddl_transaction!\n\n" } else { "" };
    let [up, down] = [&content.up, &content.down].map(|it| calls(it, "    ", "#", execute));
    Some(format!("{head}{switch}  def up\n{up}  end\n\n  def down\n{down}  end\nend\n"))
}

fn knex(template: &str, content: &Content, is_postgres: bool) -> Option<String> {
    let raw = |sql: &str| {
        // Knex numbers each `?` for PostgreSQL, in a string too.
        let sql = if is_postgres { sql.replace('?', "\\?") } else { sql.to_owned() };
        format!("await knex.raw({});", javascript_string(&sql))
    };
    let (mut text, mut parts) = (String::new(), [&content.up, &content.down].into_iter());
    for line in template.split_inclusive('\n').filter(|it| !it.starts_with("  //")) {
        text += line;
        if line.starts_with("export") && line.contains("function") {
            text += &calls(parts.next()?, "  ", "//", raw);
        }
    }
    // All pending migrations share a transaction, unless one of them has none.
    if is_bare(content) || content.up.needs == Needs::Commit {
        let name =
            if template.contains("exports.") { "exports.config" } else { "export const config" };
        text += &format!("\n{name} = {{ transaction: false }};\n");
    }
    parts.next().is_none().then_some(text)
}

fn javascript_string(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('\r', "\\r");
    if text.contains(['"', '\n']) {
        format!("`{}`", text.replace('`', "\\`").replace("${", "\\${"))
    } else {
        format!("\"{text}\"")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sql_stays_text_in_each_language() {
        assert_eq!(python_string(r"a\b"), r#""a\\b""#);
        assert_eq!(python_string(r#"a """ "b""#), r#""""a \"\"" "b\"""""#);
        assert_eq!(javascript_string("\"`${a}\\"), "`\"\\`\\${a}\\\\`");
        assert_eq!(without_binds(r"a::int, ' :b', '1:2', '\:c'"), r"a::int, ' \:b', '1:2', '\\:c'");
    }
}
