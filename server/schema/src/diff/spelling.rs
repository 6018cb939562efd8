//! SQL text in a form that does not depend on how it was typed.

use forewarn_sql::{Token, TokenKind, lex};

use crate::catalog::{Catalog, DEFAULT_SCHEMA, Expression};

const CLOCKS: [&str; 4] =
    ["now ( )", "current_timestamp ( )", "transaction_timestamp ( )", "current_timestamp"];

impl Catalog {
    /// Without comments, spacing, letter case, quotes around names and outer brackets.
    pub(crate) fn spelling(&self, sql: &str) -> String {
        self.words(sql).join(" ")
    }

    pub(crate) fn spelling_of(&self, expression: &Expression) -> String {
        self.spelling(&self.expression_sql(expression))
    }

    fn words(&self, sql: &str) -> Vec<String> {
        let tokens = lex(sql, self.dialect()).filter(|it| it.kind != TokenKind::Comment);
        let mut words: Vec<String> = Vec::new();
        for word in tokens.map(|it| self.word(&it)) {
            match (words.last().map(String::as_str), word.as_str()) {
                (Some(DEFAULT_SCHEMA), ".") | (Some("or"), "replace") => drop(words.pop()),
                (_, "asc") => {}
                _ => words.push(word),
            }
        }
        while is_enclosed(&words) {
            words = words[1..words.len() - 1].to_vec();
        }
        words
    }

    fn word(&self, token: &Token<'_>) -> String {
        let text = token.text;
        match token.kind {
            TokenKind::Quoted => self.key(text.get(1..text.len() - 1).unwrap_or(text)).into(),
            TokenKind::Word => text.to_lowercase(),
            TokenKind::DollarString => {
                let tag = text[1..].find('$').map_or(0, |at| at + 2);
                let body = text.get(tag..text.len() - tag).unwrap_or(text);
                format!("$${}$$", body.split_whitespace().collect::<Vec<_>>().join(" "))
            }
            _ if text == "!=" => "<>".to_owned(),
            _ => text.to_owned(),
        }
    }

    /// The value of a default that is a constant or the clock, however it is written.
    pub(super) fn plain_value(&self, default: &str) -> Option<String> {
        let words = self.words(default);
        let (value, cast) =
            words.split_at(words.iter().position(|it| it == "::").unwrap_or(words.len()));
        let is_type =
            |it: &String| it.chars().all(|it| it.is_alphanumeric() || "_()[].,:".contains(it));
        if CLOCKS.contains(&words.join(" ").as_str()) {
            return Some("now".to_owned());
        } else if !cast.iter().all(is_type) {
            return None;
        }
        let text = value.concat();
        let bare = text.strip_prefix('\'').and_then(|it| it.strip_suffix('\''));
        match bare.unwrap_or(&text) {
            "true" | "t" => Some("1".to_owned()),
            "false" | "f" => Some("0".to_owned()),
            number if let Ok(number) = number.parse::<f64>() => Some(number.to_string()),
            _ => bare.filter(|_| value.len() == 1).map(|it| format!("'{it}'")),
        }
    }
}

fn is_enclosed(words: &[String]) -> bool {
    let mut depth = 0;
    let closes = words.iter().position(|it| {
        depth += i32::from(it == "(") - i32::from(it == ")");
        depth == 0
    });
    words.len() > 2 && words[0] == "(" && closes == Some(words.len() - 1)
}
