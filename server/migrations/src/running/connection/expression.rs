//! The value of a setting in a config that is code, where it is a literal or reads a variable.

use super::Variables;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Value {
    Text(String),
    /// It reads this variable, which is not set, and has no default.
    Unset(String),
    /// Only running the code would tell.
    Unknown,
}

/// Understands JavaScript, Python, Ruby, HCL and Prisma, as far as they are alike.
pub(crate) fn evaluate(expression: &str, variables: &Variables) -> Value {
    let mut unset = Value::Unknown;
    for alternative in pattern!(r"\s(?:\|\||\?\?|or)\s").split(expression) {
        match evaluate_one(alternative, variables) {
            Value::Unset(name) if unset == Value::Unknown => unset = Value::Unset(name),
            Value::Unset(_) => {}
            Value::Text(text) if text.is_empty() && unset != Value::Unknown => {}
            value => return value,
        }
    }
    unset
}

fn evaluate_one(expression: &str, variables: &Variables) -> Value {
    let expression = expression.trim().trim_end_matches(" as string").trim_end_matches('!');
    let literal = pattern!(r#"^(?:"([^"\\]*)"|'([^'\\]*)'|`([^`\\]*)`|(\d+))$"#);
    if let Some(found) = literal.captures(expression) {
        let (_, [text]) = found.extract();
        let is_template = text.contains("${") || text.contains("#{");
        return if is_template { Value::Unknown } else { Value::Text(text.into()) };
    }
    let converted = pattern!(r"^(?:Number|String|parseInt|int|str)\((.*?)(?:,\s*10)?\)$");
    if let Some(found) = converted.captures(expression) {
        return evaluate(&found[1], variables);
    }
    let read = pattern!(
        r#"(?x)^(?:
            (?:process\.|Bun\.)?env\.(?<property>[A-Z][A-Z0-9_]*)
          | (?:process\.env|os\.environ|ENV|env|getenv|os\.getenv|Deno\.env)(?:\.get|\.fetch|<\w+>)?
            [\[(]\s*["'](?<name>\w+)["']\s*(?:,\s*(?<default>.+?))?\s*[\])]
            (?:\s*\{\s*(?<block>.+?)\s*\})?
        )$"#
    );
    let Some(found) = read.captures(expression) else { return Value::Unknown };
    let group = |a, b| found.name(a).or(found.name(b)).map(|it| it.as_str());
    let name = group("property", "name").unwrap_or_default();
    match (variables.get(name), group("default", "block")) {
        (Some(value), _) => Value::Text(value.into()),
        (None, Some(default)) => evaluate(default, variables),
        (None, None) => Value::Unset(name.into()),
    }
}

/// What follows each `key:` in JavaScript, up to the comma or bracket that ends it.
pub(crate) fn members<'a>(code: &'a str, key: &str) -> Vec<&'a str> {
    let keys = pattern!(r#"(?:^|[\s{,])["']?(\w+)["']?\s*:"#).captures_iter(code);
    keys.filter(|it| &it[1] == key)
        .map(|it| balanced(&code[it.get_match().end()..]).trim())
        .collect()
}

/// The start of `code`, up to the first comma or closing bracket that is not nested or quoted.
pub(crate) fn balanced(code: &str) -> &str {
    let mut depth = 0;
    for token in pattern!(r#""[^"\n]*"|'[^'\n]*'|`[^`]*`|[\[\](){},]"#).find_iter(code) {
        match token.as_str() {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" | "," if depth == 0 => return &code[..token.start()],
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
    }
    code
}

pub(crate) fn without_comments(code: &str) -> String {
    let token = pattern!(r#"("[^"\n]*"|'[^'\n]*'|`[^`]*`)|//.*|/\*(?s:.*?)\*/|(?m:^\s*#.*)"#);
    token.replace_all(code, "$1").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_and_their_defaults_are_read_and_nothing_else_is_guessed() {
        let variables = Variables::inherited(&[("A".into(), "a".into())].into());
        let text = |it: &str| Value::Text(it.into());
        for (expression, value) in [
            ("process.env.A!", text("a")),
            ("process.env['B'] ?? process.env.A as string", text("a")),
            ("process.env.B || 'b'", text("b")),
            ("process.env.B ?? ''", Value::Unset("B".into())),
            ("os.environ.get(\"B\", \"b\")", text("b")),
            ("ENV.fetch(\"B\") { 5 }", text("5")),
            ("getenv(\"B\")", Value::Unset("B".into())),
            ("isProduction ? 'a' : 'b'", Value::Unknown),
            ("`x://${host}`", Value::Unknown),
            ("'a' + b", Value::Unknown),
        ] {
            assert_eq!(evaluate(expression, &variables), value, "{expression}");
        }
    }
}
