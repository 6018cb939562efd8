//! `build.gradle` and `build.gradle.kts`, which are programs: only plain declarations are read.

use std::collections::HashMap;

use super::{Dependency, within};

const CONFIGURATIONS: [&str; 8] = [
    "implementation",
    "api",
    "compile",
    "compileonly",
    "runtime",
    "runtimeonly",
    "processor",
    "dependency",
];

/// A string, and the code between it and the one before it on its line.
type Quoted<'t> = (&'t str, &'t str);

pub(super) fn dependencies(text: &str) -> Option<Vec<Dependency>> {
    let lines = lines(text)?;
    let variables: HashMap<&str, &str> = lines.iter().filter_map(|it| variable(it)).collect();
    let dependency = |line: &Vec<Quoted<'_>>| {
        let (code, first) = *line.first()?;
        let configuration = words(code)
            .map(str::to_lowercase)
            .find(|word| CONFIGURATIONS.iter().any(|it| word.ends_with(it)))?;
        let field = |name| Some(line.iter().find(|it| words(it.0).next_back() == Some(name))?.1);
        let mut written = first.split('@').next()?.split(':');
        let (group, artifact) =
            field("group").zip(field("name")).or(written.next().zip(written.next()))?;
        let version = field("version").or(written.next()).filter(|it| !it.is_empty());
        let version = version.map(|version| {
            let name = words(version).next_back().filter(|_| version.starts_with('$'));
            name.and_then(|it| variables.get(it).copied()).unwrap_or(version)
        });
        let (name, range) = (format!("{group}:{artifact}"), within(text, version.unwrap_or(first)));
        let found =
            Dependency::new(&name, version.unwrap_or(""), range, configuration.contains("test"));
        (!group.is_empty()).then_some(Dependency { is_shared: true, ..found })
    };
    Some(lines.iter().filter_map(dependency).collect())
}

fn words(code: &str) -> impl DoubleEndedIterator<Item = &str> {
    code.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}

/// `name = '1'`, `val name by extra("1")`, `extra["name"] = "1"` or `set('name', '1')`.
fn variable<'t>(line: &[Quoted<'t>]) -> Option<(&'t str, &'t str)> {
    match *line {
        [(code, value)] => {
            let (left, _) = code.split_once(" by ").or(code.split_once('='))?;
            Some((words(left.split(':').next()?).next_back()?, value))
        }
        [(code, name), (_, value)]
            if matches!(words(code).next_back()?, "set" | "extra" | "ext") =>
        {
            Some((name, value))
        }
        _ => None,
    }
}

/// The strings of each line, without comments. A line that ends in `(` or `,` goes on. Nothing
/// while a brace or a dependency's string is left open.
fn lines(text: &str) -> Option<Vec<Vec<Quoted<'_>>>> {
    let (mut all, mut line, mut depth) = (Vec::new(), Vec::new(), 0);
    let (mut code, mut at) = (0, 0);
    while let Some(step) = text[at..].find(['"', '\'', '/', '\n', '{', '}']) {
        at += step;
        let rest = &text[at..];
        let past = |end: &str| rest[2..].find(end).map(|it| 2 + it + end.len());
        at += match rest.as_bytes() {
            [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', ..] => past("*/")?,
            [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => past(&rest[..3])?,
            [quote @ (b'"' | b'\''), ..] => match string_end(rest, *quote) {
                Some(end) => {
                    line.push((&text[code..at], &rest[1..end]));
                    code = at + end + 1;
                    end + 1
                }
                None if rest.lines().next()?.contains(':') => return None,
                None => 1,
            },
            [b'\n', ..] if !text[code..at].trim_end().ends_with(['(', ',']) => {
                all.push(std::mem::take(&mut line));
                code = at + 1;
                1
            }
            _ => {
                depth += i32::from(rest.starts_with('{')) - i32::from(rest.starts_with('}'));
                1
            }
        };
    }
    all.push(line);
    (depth == 0).then_some(all)
}

/// The closing quote on the same line, past escapes and `${…}`.
fn string_end(text: &str, quote: u8) -> Option<usize> {
    let (mut last, mut is_in_code) = (0, false);
    for (at, byte) in text.bytes().enumerate().skip(1).take_while(|it| it.1 != b'\n') {
        match byte {
            b'{' if last == b'$' && quote == b'"' => is_in_code = true,
            b'}' => is_in_code = false,
            _ if byte == quote && last != b'\\' && !is_in_code => return Some(at),
            _ => {}
        }
        last = if last == b'\\' { 0 } else { byte };
    }
    None
}
