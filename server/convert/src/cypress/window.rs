//! Code that Cypress runs in the browser, where Playwright's tests run in Node.

use std::collections::BTreeSet;

use forewarn_code::field;
use tree_sitter::Node;

use super::Kind;
use crate::syntax::{descendants, is_function};
use crate::writer::{Gap, Writer};

/// A spec shares these with the page that it tests.
const SHARED: &[&str] = &["localStorage", "sessionStorage"];
const GLOBALS: &[&str] =
    &["JSON", "String", "Number", "Date", "Math", "Object", "Event", "CustomEvent"];

impl<'a> Writer<'a> {
    /// A read, a call or an assignment on the window or the document, as `page.evaluate`.
    pub(super) fn in_window(&mut self, node: Node<'a>) -> Result<Option<String>, Gap> {
        let chain = self.chain(field(node, "left").unwrap_or(node));
        let head = self.text(chain.root);
        let is_global = !self.outline.declares(head) && !self.context.variables.contains_key(head);
        let is_storage = SHARED.contains(&head)
            || head == "window" && chain.links.first().is_some_and(|it| SHARED.contains(&it.name));
        if chain.links.is_empty() {
            return Ok(None);
        } else if is_global && !is_storage && ["window", "document"].contains(&head) {
            return Err(format!("there is no `{head}` where Playwright's tests run"));
        } else if self.global_of(head).is_none() && !(is_global && is_storage) {
            return Ok(None);
        }
        self.must_await()?;
        let (mut code, mut at, mut passed) = (String::new(), node.start_byte(), BTreeSet::new());
        for part in descendants(node) {
            let name = self.text(part);
            if is_function(part)
                || matches!(
                    part.kind(),
                    "this" | "await_expression" | "shorthand_property_identifier"
                )
            {
                return Err("this code cannot be sent to the browser".into());
            } else if part.kind() != "identifier"
                || SHARED.contains(&name)
                || GLOBALS.contains(&name)
                || name == "window"
            {
                continue;
            }
            code += &self.source[at..part.start_byte()];
            at = part.end_byte();
            match self.global_of(name) {
                Some(global) if self.is_typescript => code += &format!("({global} as any)"),
                Some(global) => code += global,
                None => {
                    let name = self.emit(part)?;
                    code += &name;
                    passed.insert(name);
                }
            }
        }
        code += &self.source[at..node.end_byte()];
        let passed = passed.into_iter().collect::<Vec<_>>().join(", ");
        Ok(Some(match passed.is_empty() {
            true => format!("(await page.evaluate(() => {code}))"),
            false => format!("(await page.evaluate(({{ {passed} }}) => {code}, {{ {passed} }}))"),
        }))
    }

    /// `$found[0].member`, which reads a node of the page.
    pub(super) fn of_dom_element(&mut self, node: Node<'a>) -> Result<Option<String>, Gap> {
        let chain = self.chain(node);
        let Some((list, index)) = field(chain.root, "object").zip(field(chain.root, "index"))
        else {
            return Ok(None);
        };
        let is_plain = chain
            .links
            .iter()
            .flat_map(|it| &it.args)
            .all(|it| matches!(it.kind(), "string" | "number"));
        let is_assigned = node
            .parent()
            .is_some_and(|it| it.kind().contains("assignment") && field(it, "left") == Some(node));
        let members = self
            .source
            .get(chain.root.end_byte()..node.end_byte())
            .filter(|it| it.starts_with('.'));
        let Some(members) = members.filter(|_| is_plain && !is_assigned && self.is_command(list))
        else {
            return Ok(None);
        };
        let (list, index) = (self.subject_of(list)?, self.emit(index)?);
        let it = if self.is_typescript { "it: any" } else { "it" };
        let code = format!("(await {}.nth({index}).evaluate(({it}) => it{members}))", list.code);
        Ok((list.kind == Kind::Elements).then_some(code))
    }

    fn global_of(&self, name: &str) -> Option<&'static str> {
        match self.context.variables.get(name)? {
            Kind::Window => Some("window"),
            Kind::Document => Some("document"),
            _ => None,
        }
    }
}
