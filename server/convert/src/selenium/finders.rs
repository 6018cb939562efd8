//! `By`, and `findElement`.

use tree_sitter::Node;

use super::tables::BY;
use crate::syntax::{Link, entries, is_function, is_name, literal, operand};
use crate::writer::{Code, Writer};

impl<'a> Writer<'a> {
    pub(super) fn by(&mut self, name: &str, list: &[Node<'a>]) -> Code {
        let (Some(form), [value]) = (self.look_up(&BY, name, 0), list) else {
            return Err(format!("`By.{name}` has no equivalent"));
        };
        let code = self.value(*value)?;
        let plain = literal(*value, self.source);
        Ok(match (form.strip_suffix('_'), form.split_once("\"\""), plain) {
            (Some(""), ..) => code,
            (Some(prefix), _, Some(_)) => format!("{}{prefix}{}", &code[..1], &code[1..]),
            (Some(prefix), ..) => format!("('{prefix}' + {})", operand(&code)),
            (_, _, Some(text))
                if name == "id"
                    && is_name(&text.replace('-', "_"))
                    && !text.contains('$')
                    && !text.starts_with('-') =>
            {
                format!("'#{text}'")
            }
            (_, Some((before, after)), Some(text)) if !text.contains(['"', '\'', '\\', '\n']) => {
                format!("'{before}\"{text}\"{after}'")
            }
            (_, Some((before, after)), Some(text))
                if before.starts_with("xpath") && text.contains('"') =>
            {
                format!("(\"{before}'\" + {code} + \"'{after}\")")
            }
            (_, Some((before, after)), _) => {
                format!("('{before}' + JSON.stringify({code}) + '{after}')")
            }
            _ => code,
        })
    }

    /// A `By`, or its short form `{ id: .. }`.
    pub(super) fn selector(&mut self, node: Node<'a>) -> Code {
        match entries(self.outline.constant(node).unwrap_or(node), self.source)[..] {
            [(name, value)] => self.by(name, &[value]),
            _ if is_function(node) => Err("a function cannot select elements".into()),
            _ => self.emit(node),
        }
    }

    pub(super) fn finder(&mut self, scope: Node<'a>, link: &Link<'a>) -> Code {
        let [by] = link.args[..] else { return Err(format!("`{}` takes one locator", link.name)) };
        let (mut scope_code, selector) = (operand(&self.element(scope)?), self.selector(by)?);
        // From an element too, Selenium's `//` searches the whole document.
        if selector.get(1..).is_some_and(|it| it.starts_with("xpath=/")) && !self.is_driver(scope) {
            scope_code += ".page()";
        }
        Ok(format!(
            "{scope_code}.locator({selector}).{}()",
            if link.name == "findElement" { "first" } else { "all" }
        ))
    }
}
