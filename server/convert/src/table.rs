//! The form of the mapping tables.
//!
//! | In a template | Stands for |
//! |---|---|
//! | `$s`, `$v` | The subject, ready for a `.member`, and as it is |
//! | `$f` | The subject's first match |
//! | `$0`, `$t0` | An argument, and the same as text |
//! | `$*` | All arguments |
//! | `$o` | The options, if there are any |
//! | `$!` | `not.` in a negated assertion |
//! | `#name` | A function of `runtime` |

use crate::syntax::operand;
use crate::writer::Writer;
use crate::{assertions, cypress, keys, selenium, suite};

pub struct Table {
    pub name: &'static str,
    /// Rows of one name differ in how many arguments their templates take.
    pub rows: &'static [(&'static str, &'static str)],
}

#[derive(Clone, Default)]
pub struct Filling {
    pub subject: String,
    pub is_single: bool,
    pub args: Vec<String>,
    pub options: Vec<String>,
    pub is_negated: bool,
}

/// Every row of every table.
pub fn mappings() -> Vec<String> {
    let tables =
        [cypress::TABLES, selenium::TABLES, assertions::TABLES, keys::TABLES, suite::TABLES];
    tables.concat().iter().flat_map(|table| table.rows.iter().map(|row| table.id(row))).collect()
}

/// Nothing if it takes any number.
fn arity(template: &str) -> Option<usize> {
    let has =
        |n: &usize| template.contains(&format!("${n}")) || template.contains(&format!("$t{n}"));
    (!template.contains("$*")).then(|| (0..4).rfind(has).map_or(0, |it| it + 1))
}

impl Table {
    fn id(&self, (name, template): &(&str, &str)) -> String {
        format!("{}: {name}/{}", self.name, arity(template).unwrap_or_default())
    }

    pub fn has(&self, name: &str) -> bool {
        self.rows.iter().any(|it| it.0 == name)
    }

    pub fn takes(&self, name: &str, count: usize) -> bool {
        self.row(name, count).is_some()
    }

    fn row(&self, name: &str, count: usize) -> Option<&'static (&'static str, &'static str)> {
        self.rows.iter().find(|it| it.0 == name && arity(it.1).is_none_or(|it| it == count))
    }
}

impl Writer<'_> {
    /// The template for a name with so many arguments.
    pub fn look_up(&mut self, table: &Table, name: &str, count: usize) -> Option<&'static str> {
        let row = table.row(name, count)?;
        self.mappings.insert(table.id(row));
        Some(row.1)
    }

    pub fn apply(&mut self, table: &Table, name: &str, with: &Filling) -> Option<String> {
        let template = self.look_up(table, name, with.args.len())?;
        Some(self.fill(template, with))
    }

    /// In one pass, so that the user's text is never read as a template.
    pub fn fill(&mut self, template: &str, with: &Filling) -> String {
        let (mut code, mut rest) = (String::new(), template.chars().peekable());
        let arg = |digit: Option<char>| {
            digit
                .and_then(|it| with.args.get(it.to_digit(10)? as usize))
                .cloned()
                .unwrap_or_default()
        };
        while let Some(it) = rest.next() {
            if it == '#' {
                let name: String =
                    std::iter::from_fn(|| rest.next_if(char::is_ascii_alphabetic)).collect();
                code += self.runtime(&name);
                continue;
            } else if it != '$' {
                code.push(it);
                continue;
            }
            match rest.next() {
                Some('s') => code += &operand(&with.subject),
                Some('v') => code += &with.subject,
                Some('f') if with.is_single => code += &operand(&with.subject),
                Some('f') => code += &format!("{}.first()", operand(&with.subject)),
                Some('!') => code += if with.is_negated { "not." } else { "" },
                Some('t') => code += &as_text(arg(rest.next())),
                Some(list @ ('*' | 'o')) => {
                    let items = if list == '*' { &with.args } else { &with.options };
                    match (items.is_empty(), list) {
                        (true, _) => code.truncate(code.strip_suffix(", ").unwrap_or(&code).len()),
                        (_, '*') => code += &items.join(", "),
                        _ => code += &format!("{{ {} }}", items.join(", ")),
                    }
                }
                digit if rest.peek() == Some(&'.') => code += &operand(&arg(digit)),
                digit => code += &arg(digit),
            }
        }
        code
    }
}

pub fn as_text(code: String) -> String {
    if code.starts_with(['\'', '"', '`']) { code } else { format!("String({code})") }
}
