//! Chai's three styles. Jest's `expect` is Playwright's, but for mocks and snapshots.

use tree_sitter::Node;

use super::Claim;
use super::tables::{ASSERT, FILLERS, VALUE};
use crate::cypress::{Kind, Subject};
use crate::imports::Origin;
use crate::statements::Lines;
use crate::syntax::{Link, args, operand};
use crate::writer::{Gap, Writer};

/// Words that only change the assertion after them.
const FLAGS: &[&str] = &[
    "not", "deep", "nested", "any", "ordered", "a", "an", "include", "includes", "contain",
    "contains", "length", "lengthOf",
];

impl<'a> Writer<'a> {
    pub fn chai(&mut self, node: Node<'a>) -> Result<Option<Vec<String>>, Gap> {
        let chain = self.chain(node);
        let is_root_call = chain.root.kind() == "call_expression";
        let (head, given, links) = match (chain.head(self.source), &chain.links[..]) {
            ("chai", [first, rest @ ..]) => {
                (first.name, first.is_call.then(|| first.args.clone()), rest)
            }
            (head, all) => (head, is_root_call.then(|| args(chain.root)), all),
        };
        let is_chai = match self.outline.imported.get("assert") {
            Some(origin) => *origin == Origin::Replaced,
            None => self.is_cypress() || self.outline.imported.contains_key("chai"),
        };
        match (head, given.as_deref(), links) {
            ("expect", Some(_), [.., last])
                if last.name.len() > 2 && last.name.starts_with("to") =>
            {
                let is_missing =
                    ["Called", "Returned", "Snapshot"].iter().any(|it| last.name.contains(it));
                if is_missing {
                    Err(format!("Jest's `{}` has no equivalent", last.name))
                } else {
                    Ok(None)
                }
            }
            ("expect", Some([actual, message @ ..]), [first, ..])
                if !["resolves", "rejects"].contains(&first.name)
                    && (links.len() > 1 || first.name != "not") =>
            {
                self.expectation(*actual, message.first().copied(), links).map(Some)
            }
            ("assert", Some(list), []) if is_chai => self.assert("ok", list).map(Some),
            ("assert", None, [only]) if is_chai && only.is_call => {
                self.assert(only.name, &only.args).map(Some)
            }
            _ => match chain.links.iter().position(|it| it.name == "should" && !it.is_call) {
                Some(at) if at + 1 < chain.links.len() => {
                    let actual = at.checked_sub(1).map_or(chain.root, |it| chain.links[it].node);
                    self.expectation(actual, None, &chain.links[at..]).map(Some)
                }
                _ => Ok(None),
            },
        }
    }

    fn expectation(
        &mut self,
        actual: Node<'a>,
        message: Option<Node<'a>>,
        links: &[Link<'a>],
    ) -> Lines {
        let mut subject = self.subject_of(actual)?;
        let message = message.map(|it| self.emit(it)).transpose()?;
        let (mut lines, mut words) = (Vec::new(), Vec::new());
        for (at, link) in links.iter().enumerate() {
            words.push(link.name);
            let goes_on =
                !link.is_call && (FLAGS.contains(&link.name) || FILLERS.contains(&link.name));
            if !goes_on || at + 1 == links.len() {
                let claim = Claim { message: message.clone(), ..Claim::new(&words, &link.args) };
                lines.extend(self.assertion(&mut subject, claim)?);
                // Chai's negation lasts to the end of the chain.
                words.retain(|it| *it == "not");
            }
        }
        Ok(lines)
    }

    fn assert(&mut self, name: &str, list: &[Node<'a>]) -> Lines {
        let gap = || format!("`assert.{name}` has no equivalent");
        let (actual, rest) = list.split_first().ok_or_else(gap)?;
        let kind = name.strip_prefix("is").filter(|it| {
            ["Object", "Array", "String", "Number", "Boolean", "Function"].contains(it)
        });
        if let Some(kind) = kind {
            let (actual, type_name) = (self.emit(*actual)?, self.runtime("typeName"));
            let list =
                [vec![format!("{type_name}({actual})")], self.emit_all(rest)?].concat().join(", ");
            return Ok(vec![format!("expect({list}).toBe('{}')", kind.to_lowercase())]);
        }
        let words = self.look_up(&ASSERT, name, 0).ok_or_else(gap)?;
        if let ("==" | "!=", [expected, message @ ..]) = (words, rest) {
            let (actual, expected) =
                (operand(&self.emit(*actual)?), operand(&self.emit(*expected)?));
            let list =
                [vec![format!("{actual} {words} {expected}")], self.emit_all(message)?].concat();
            return Ok(vec![format!("expect({}).toBe(true)", list.join(", "))]);
        }
        let claim = Claim::new(&words.split('.').collect::<Vec<_>>(), rest);
        if !VALUE.has(&claim.key) {
            return Err(gap());
        }
        let mut subject = Subject::new(Kind::Value, self.emit(*actual)?);
        self.assertion(&mut subject, claim)
    }
}
