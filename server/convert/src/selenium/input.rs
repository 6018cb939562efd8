//! `sendKeys`, and the gestures of `actions()`.

use forewarn_code::field;
use tree_sitter::Node;

use super::tables::GESTURES;
use crate::keys::{self, Stroke};
use crate::statements::Lines;
use crate::syntax::{Link, args, callee, descendants, entries};
use crate::table::{Filling, as_text};
use crate::writer::{Code, Gap, Writer};

impl<'a> Writer<'a> {
    pub(super) fn sent_keys(&mut self, call: Node<'a>) -> Lines {
        let receiver =
            callee(call).and_then(|it| field(it, "object")).ok_or("`sendKeys` has no element")?;
        let chain = self.chain(receiver);
        if self.on_driver(&chain).is_some()
            && chain.links.iter().any(|it| ["alert", "actions"].contains(&it.name))
        {
            return Err("`sendKeys` has no equivalent here".into());
        }
        let (field, mut strokes) = (self.element(receiver)?, Vec::new());
        for arg in args(call) {
            self.add_strokes(arg, &mut strokes)?;
        }
        self.typing(&field, strokes)
    }

    fn add_strokes(&mut self, node: Node<'a>, strokes: &mut Vec<Stroke>) -> Result<(), Gap> {
        let has_keys = descendants(node).iter().any(|it| self.text(*it) == "Key");
        let is_sum = field(node, "operator").is_some_and(|it| it.kind() == "+");
        match (self.member_of(node, "Key"), field(node, "left").zip(field(node, "right"))) {
            (Some(link), _) if link.name == "chord" => {
                link.args.iter().try_for_each(|it| self.add_strokes(*it, strokes))?;
                strokes.push(Stroke::Release);
            }
            (Some(link), _) if link.name == "NULL" => strokes.push(Stroke::Release),
            (Some(link), _) => {
                let key = self.look_up(&keys::SELENIUM, link.name, 0);
                strokes.push(Stroke::Key(
                    key.ok_or_else(|| format!("`Key.{}` has no equivalent", link.name))?.into(),
                ));
            }
            (_, Some((left, right))) if has_keys && is_sum => {
                self.add_strokes(left, strokes)?;
                self.add_strokes(right, strokes)?;
            }
            _ => strokes.push(Stroke::Text(as_text(self.emit(node)?))),
        }
        Ok(())
    }

    pub(super) fn gestures(&mut self, links: &[Link<'a>], mut filling: Filling) -> Code {
        let (mut calls, mut under_pointer) = (Vec::new(), None);
        for link in links {
            let gap =
                || format!("the action `{}` has no equivalent with these arguments", link.name);
            filling.args = match (link.name, &link.args[..]) {
                ("move", [options]) => match entries(*options, self.source)[..] {
                    [("origin", element)] => vec![self.value(element)?],
                    _ => return Err(gap()),
                },
                ("click" | "doubleClick" | "contextClick", []) => {
                    Vec::from_iter(under_pointer.clone())
                }
                ("dragAndDrop", [_, offset]) if offset.kind() == "object" => return Err(gap()),
                (_, list) => self.emit_all(list)?,
            };
            if link.name != "pause" {
                under_pointer = filling.args.last().cloned();
            }
            calls.push(self.apply(&GESTURES, link.name, &filling).ok_or_else(gap)?);
        }
        Ok(match &calls[..] {
            [only] => only.clone(),
            _ => format!(
                "(async () => {{ {} }})()",
                calls.iter().map(|it| format!("await {it};")).collect::<Vec<_>>().join(" ")
            ),
        })
    }
}
