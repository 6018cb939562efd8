//! The text of `type`, with its `{keys}`.

use forewarn_code::{field, parts};
use tree_sitter::Node;

use super::{Call, Subject};
use crate::keys::{self, Stroke};
use crate::statements::Lines;
use crate::syntax::bare;
use crate::table::as_text;
use crate::writer::{Gap, Writer};

impl<'a> Writer<'a> {
    pub(super) fn typed(&mut self, subject: &mut Subject, call: &mut Call<'a>) -> Lines {
        let [text] = call.args[..] else { return Err(call.gap()) };
        // A field that is covered takes keys without it, and a hidden one fails.
        call.take("force");
        let is_verbatim =
            call.take("parseSpecialCharSequences").is_some_and(|it| self.text(it) == "false");
        let strokes = match is_verbatim {
            true => vec![Stroke::Text(as_text(self.emit(text)?))],
            false => self.strokes(text, true)?,
        };
        subject.is_found = true;
        Ok(self.typing(&subject.code, strokes)?.iter().map(|it| format!("await {it}")).collect())
    }

    fn strokes(&mut self, node: Node<'a>, follows_names: bool) -> Result<Vec<Stroke>, Gap> {
        let node = bare(node);
        let has_keys = |it: Node<'a>| self.text(it).replace("${", "").contains('{');
        if let Some(value) = self
            .outline
            .constant(node)
            .filter(|it| follows_names && it.kind() == "string" && has_keys(*it))
        {
            return self.strokes(value, false);
        }
        let sides = field(node, "left").zip(field(node, "right"));
        match (node.kind(), sides) {
            ("string" | "template_string", _) if has_keys(node) => self.split(node),
            ("binary_expression", Some((left, right)))
                if has_keys(node) && field(node, "operator").is_some_and(|it| it.kind() == "+") =>
            {
                let mut strokes = self.strokes(left, follows_names)?;
                strokes.extend(self.strokes(right, follows_names)?);
                Ok(strokes)
            }
            ("ternary_expression" | "binary_expression", _) if has_keys(node) => {
                Err("the keys to type depend on a condition".into())
            }
            _ => Ok(vec![Stroke::Text(as_text(self.emit(node)?))]),
        }
    }

    fn split(&mut self, string: Node<'a>) -> Result<Vec<Stroke>, Gap> {
        let quote = &self.text(string)[..1];
        let (mut strokes, mut text) = (Vec::new(), String::new());
        let flush = |text: &mut String| {
            (!text.is_empty())
                .then(|| Stroke::Text(format!("{quote}{}{quote}", std::mem::take(text))))
        };
        for part in parts(string) {
            if part.kind() != "string_fragment" {
                text += &self.emit(part)?;
                continue;
            }
            let mut rest = self.text(part);
            while let Some((before, key, after)) = rest
                .split_once('{')
                .and_then(|(before, it)| it.split_once('}').map(|it| (before, it.0, it.1)))
            {
                (text, rest) = (text + before, after);
                if key == "{" {
                    text += if quote == "`" { "\\{" } else { "{" };
                    continue;
                }
                strokes.extend(flush(&mut text));
                for name in key.split('+') {
                    let known = self.look_up(&keys::CYPRESS, &name.to_lowercase(), 0);
                    let letter = (key.contains('+') && name.chars().count() == 1).then_some(name);
                    strokes.push(Stroke::Key(
                        known
                            .or(letter)
                            .ok_or_else(|| format!("the key `{{{key}}}` has no equivalent"))?
                            .into(),
                    ));
                }
                strokes.extend(key.contains('+').then_some(Stroke::Release));
            }
            text += rest;
        }
        strokes.extend(flush(&mut text));
        Ok(strokes)
    }
}
