//! Reads the text of a query.

use std::iter::Peekable;

use tree_sitter::Language;

#[derive(Default)]
pub(super) struct Pattern {
    /// Several for `[(a) (b)]`.
    pub kinds: Vec<Kind>,
    pub field: Option<u16>,
    pub children: Vec<Self>,
    /// That of its capture.
    pub name: Option<String>,
    /// It has the anchor `.` before it, or after it.
    pub is_first: bool,
    pub is_last: bool,
}

pub(super) enum Kind {
    Id(u16),
    AnyNamed,
}

struct Reader<'a> {
    language: &'a Language,
    tokens: Peekable<std::vec::IntoIter<&'a str>>,
}

pub(super) fn read(language: &Language, source: &str) -> Result<Vec<Pattern>, String> {
    let mut reader = Reader { language, tokens: tokens(source).into_iter().peekable() };
    let mut all = Vec::new();
    while reader.tokens.peek().is_some() {
        all.push(reader.pattern()?);
    }
    Ok(all)
}

fn tokens(mut rest: &str) -> Vec<&str> {
    let is_word = |it: char| it.is_alphanumeric() || matches!(it, '_' | '@' | ':');
    let mut all = Vec::new();
    while let Some(first) = rest.chars().next() {
        let end = match first {
            ';' => rest.find('\n'),
            '"' => rest[1..].find('"').map(|it| it + 2),
            _ if is_word(first) => rest.find(|it| !is_word(it)),
            _ => Some(first.len_utf8()),
        };
        let (token, after) = rest.split_at(end.unwrap_or(rest.len()));
        all.extend((first != ';' && !first.is_whitespace()).then_some(token));
        rest = after;
    }
    all
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<&'a str, String> {
        self.tokens.next().ok_or_else(|| "it ends too early".into())
    }

    fn takes(&mut self, token: &str) -> bool {
        self.tokens.next_if(|it| *it == token).is_some()
    }

    fn kind(&self, name: &str, is_named: bool) -> Result<Kind, String> {
        match self.language.id_for_node_kind(name, is_named) {
            _ if name == "_" && is_named => Ok(Kind::AnyNamed),
            id if id != 0 && id != u16::MAX && self.language.node_kind_is_visible(id) => {
                Ok(Kind::Id(id))
            }
            _ => Err(format!("`{name}` is no kind of node")),
        }
    }

    fn pattern(&mut self) -> Result<Pattern, String> {
        let mut pattern = Pattern::default();
        if let Some(name) = self.tokens.next_if(|it| it.ends_with(':')) {
            let id = self.language.field_id_for_name(name.trim_end_matches(':'));
            pattern.field = Some(id.ok_or_else(|| format!("`{name}` is no field"))?.into());
        }
        match self.next()? {
            "(" => self.node(&mut pattern)?,
            "[" => {
                while !self.takes("]") {
                    let choice = self.pattern()?;
                    if choice.name.is_some()
                        || choice.field.is_some()
                        || !choice.children.is_empty()
                    {
                        return Err("only bare kinds may stand in `[ ]`".into());
                    }
                    pattern.kinds.extend(choice.kinds);
                }
            }
            text if text.starts_with('"') => {
                pattern.kinds.push(self.kind(text.trim_matches('"'), false)?)
            }
            other => return Err(format!("`{other}` is not supported here")),
        }
        pattern.name = self.tokens.next_if(|it| it.starts_with('@')).map(|it| it[1..].to_owned());
        Ok(pattern)
    }

    fn node(&mut self, pattern: &mut Pattern) -> Result<(), String> {
        let name = self.next()?;
        pattern.kinds.push(self.kind(name, true)?);
        loop {
            let is_anchored = self.takes(".");
            if self.takes(")") {
                pattern.children.last_mut().into_iter().for_each(|it| it.is_last = is_anchored);
                return Ok(());
            }
            pattern.children.push(Pattern { is_first: is_anchored, ..self.pattern()? });
        }
    }
}
