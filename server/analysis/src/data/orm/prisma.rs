//! Prisma's schema files, and the names that its client is generated with.

use forewarn_base::TextRange;
use smol_str::SmolStr;

use super::flow::{ForeignKey, Role};
use super::{Access, Facts, Field, Model, Orm};

const SCALARS: [&str; 10] = [
    "BigInt",
    "Boolean",
    "Bytes",
    "DateTime",
    "Decimal",
    "Float",
    "Int",
    "Json",
    "String",
    "Unsupported",
];

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    start: usize,
}

impl<'a> Token<'a> {
    fn content(self) -> &'a str {
        self.text.trim_matches('"')
    }

    fn range(self) -> TextRange {
        let start = self.start + usize::from(self.text.starts_with('"'));
        TextRange::new(start, start + self.content().len())
    }

    fn is_word(self) -> bool {
        self.text.starts_with(char::is_alphabetic)
    }
}

/// The tokens of each line, where a line goes on while a bracket is open.
fn lines(text: &str) -> Vec<Vec<Token<'_>>> {
    let (mut lines, mut line, mut start, mut open) = (Vec::new(), Vec::new(), 0, 0_usize);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let is_name = |it: char| it.is_alphanumeric() || matches!(it, '_' | '@');
        let to_line_end = || rest.find('\n').unwrap_or(rest.len());
        let length = match first {
            '/' if rest.starts_with("//") => to_line_end(),
            '/' if rest.starts_with("/*") => rest.find("*/").map_or(rest.len(), |it| it + 2),
            '"' => {
                let mut is_escaped = true;
                let ends = |it: char| {
                    let ends = it == '\n' || (it == '"' && !is_escaped);
                    is_escaped = it == '\\' && !is_escaped;
                    ends
                };
                rest.find(ends)
                    .map_or(rest.len(), |it| it + usize::from(rest[it..].starts_with('"')))
            }
            _ if is_name(first) => rest.find(|it| !is_name(it)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        match first {
            '(' | '[' => open += 1,
            ')' | ']' => open = open.saturating_sub(1),
            '}' if text[..start].ends_with('\n') => open = 0,
            _ => {}
        }
        if open == 0 && matches!(first, '\n' | '}') {
            lines.push(std::mem::take(&mut line));
        }
        if !first.is_whitespace() && first != '/' {
            line.push(Token { text: &rest[..length], start });
        }
        if open == 0 && first == '{' {
            lines.push(std::mem::take(&mut line));
        }
        start += length;
    }
    lines.push(line);
    lines
}

/// What follows an attribute or a label, up to the next attribute.
fn after<'t, 'a>(tokens: &'t [Token<'a>], name: &str) -> Option<&'t [Token<'a>]> {
    let rest = &tokens[tokens.iter().position(|it| it.text == name)? + 1..];
    rest.split(|it| it.text.starts_with('@')).next()
}

fn string_of<'a>(tokens: &[Token<'a>], attribute: &str) -> Option<Token<'a>> {
    after(tokens, attribute)?.iter().find(|it| it.text.starts_with('"')).copied()
}

/// The names in the first list: `[a, b(sort: Desc)]`.
fn listed<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let list = tokens.iter().skip_while(|it| it.text != "[").take_while(|it| it.text != "]");
    let mut open = 0;
    let is_name = |it: &Token<'_>| {
        open += i32::from(it.text == "(") - i32::from(it.text == ")");
        open == 0 && it.is_word()
    };
    list.copied().filter(is_name).collect()
}

pub(super) fn read(text: &str, facts: &mut Facts) {
    let lines = lines(text);
    let opens = |line: &[Token<'_>]| line.last().is_some_and(|it| it.text == "{");
    for (at, line) in lines.iter().enumerate() {
        if let [keyword, name, _] = line[..]
            && matches!(keyword.text, "model" | "view")
            && opens(line)
        {
            let is_inside =
                |it: &&Vec<Token<'_>>| !opens(it) && it.first().is_none_or(|it| it.text != "}");
            model(name, lines[at + 1..].iter().take_while(is_inside), facts);
        }
    }
}

fn model<'a>(name: Token<'a>, lines: impl Iterator<Item = &'a Vec<Token<'a>>>, facts: &mut Facts) {
    let (mut fields, mut mapped, mut schema) = (Vec::new(), None, None);
    let mut name_all = |model: &str, names: &[Token<'_>]| {
        facts.accesses.extend(names.iter().map(|it| Access {
            orm: Orm::Prisma,
            model: model.into(),
            fields: vec![it.text.into()],
            range: it.range(),
            is_certain: true,
        }));
    };
    for line in lines {
        let [first, ty, rest @ ..] = &line[..] else { continue };
        match first.text {
            "@@map" => mapped = string_of(line, "@@map"),
            "@@schema" => schema = string_of(line, "@@schema"),
            "@@id" | "@@unique" | "@@index" | "@@fulltext" => name_all(name.text, &listed(rest)),
            _ if first.is_word() && ty.is_word() => {
                let relation = after(rest, "@relation").unwrap_or_default();
                let list = |label| listed(after(relation, label).unwrap_or_default());
                let own = list("fields");
                name_all(name.text, &own);
                name_all(ty.text, &list("references"));
                if !own.is_empty() {
                    facts.flow.foreign_keys.push(ForeignKey {
                        model: name.text.into(),
                        relation: first.text.into(),
                        target: ty.text.into(),
                        fields: own.iter().map(|it| it.text.into()).collect(),
                    });
                }
                fields.push(field(*first, ty.text, rest));
            }
            _ => {}
        }
    }
    let table = mapped.unwrap_or(name);
    facts.models.push(Model {
        orm: Orm::Prisma,
        name: name.text.into(),
        tables: vec![qualified(schema.map(Token::content), table.content())],
        range: table.range(),
        is_mapped: mapped.is_some(),
        fields,
        bases: Vec::new(),
        has_every_column: false,
    });
}

/// An enum may be in another file, so a field of any other type has both a column and a target.
fn field(name: Token<'_>, ty: &str, attributes: &[Token<'_>]) -> Field {
    let mapped = string_of(attributes, "@map");
    let column = mapped.unwrap_or(name);
    let default = after(attributes, "@default");
    let is_left_to_database =
        |it: &Token<'_>| matches!(it.text, "autoincrement" | "dbgenerated" | "sequence");
    Field {
        name: name.text.into(),
        column: after(attributes, "@relation").is_none().then(|| column.content().into()),
        range: column.range(),
        is_mapped: mapped.is_some(),
        target: (!SCALARS.contains(&ty)).then(|| ty.into()),
        is_filled: after(attributes, "@updatedAt").is_some()
            || default.is_some_and(|it| !it.iter().any(is_left_to_database)),
    }
}

pub(super) fn qualified(schema: Option<&str>, table: &str) -> SmolStr {
    match schema {
        None | Some("public") => table.into(),
        Some(schema) => format!("{schema}.{table}").into(),
    }
}

/// Drizzle's relational queries take the same form, with `columns` and `with`.
pub(super) fn role_of_argument(name: &str) -> Option<Role> {
    Some(match name {
        "where" | "orderBy" | "cursor" | "having" | "by" | "distinct" => Role::Filter,
        "_avg" | "_count" | "_max" | "_min" | "_sum" => Role::Filter,
        "select" | "include" | "omit" | "columns" | "with" => Role::Selection,
        "data" | "update" => Role::Changes,
        "create" => Role::NewRow,
        _ => return None,
    })
}

/// The models that a generated type may belong to, the longest name first.
pub(super) fn readings_of_type(name: &str) -> impl Iterator<Item = (&str, Role)> {
    let starts = name.char_indices().rev().filter(|(_, it)| it.is_uppercase());
    let reading = |(at, _)| {
        let (model, rest) = name.split_at(at);
        let begins = |all: &[&str]| all.iter().any(|it| rest.starts_with(it));
        let role = match rest {
            "GetPayload" | "Model" | "ScalarFieldEnum" | "Delegate" | "GroupByOutputType" => {
                Role::Row
            }
            "Select" | "Include" | "Omit" | "SelectScalar" => Role::Selection,
            _ if rest.ends_with("Args") => {
                let verbs = [
                    "Aggregate",
                    "Args",
                    "Count",
                    "Create",
                    "Default",
                    "Delete",
                    "Find",
                    "GroupBy",
                    "Up",
                ];
                begins(&verbs).then_some(Role::Arguments)?
            }
            _ if !rest.ends_with("Input") || rest.contains("Nested") => return None,
            _ if begins(&["Where", "OrderBy", "ScalarWhere"]) => Role::Filter,
            _ if begins(&["Create", "Update", "Unchecked"]) => Role::Changes,
            _ => return None,
        };
        Some((model, role))
    };
    [(name, Role::Row)].into_iter().chain(starts.filter_map(reading))
}
