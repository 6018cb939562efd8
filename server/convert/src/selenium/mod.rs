//! Selenium's calls, expression by expression. The driver becomes the page, an element a locator,
//! and a `By` a selector, so variables and functions that pass them along need no change.

mod finders;
mod input;
mod setup;
mod tables;

use forewarn_code::field;
use tree_sitter::Node;

use self::tables::{BY, DRIVER, ELEMENT, GESTURES, MISSING, UNTIL};
use crate::imports::Origin;
use crate::syntax::{
    Chain, Link, args, bare, callee, dotted, is_function, operand, parameters, unawaited,
};
use crate::table::{Filling, Table};
use crate::writer::{Code, Gap, Phase, Writer};

pub const TABLES: &[&Table] = &[&DRIVER, &ELEMENT, &BY, &UNTIL, &GESTURES];

/// They are handled outside the tables.
const SPECIAL: &[&str] = &["findElement", "findElements", "sendKeys"];
const DRIVER_ONLY: &[&str] = &["wait", "perform", "quit", "setTimeouts"];
const PROMISE: &[&str] = &["then", "catch", "finally"];

impl<'a> Writer<'a> {
    fn is_driver(&self, node: Node<'a>) -> bool {
        let text = self.text(bare(node));
        text == self.outline.driver || text == "this.driver"
    }

    /// The driver that a chain starts at, and the links after it.
    fn on_driver<'c>(&self, chain: &'c Chain<'a>) -> Option<(Node<'a>, &'c [Link<'a>])> {
        match &chain.links[..] {
            all if self.is_driver(chain.root) => Some((chain.root, all)),
            [first, rest @ ..] if self.is_driver(first.node) => Some((first.node, rest)),
            _ => None,
        }
    }

    pub fn is_selenium_command(&self, chain: &Chain<'a>, name: &str) -> bool {
        let is_step =
            ["manage", "window", "navigate", "switchTo", "actions", "timeouts"].contains(&name);
        SPECIAL.contains(&name)
            || ELEMENT.has(name)
            || MISSING.contains(&name)
            || self.on_driver(chain).is_some() && !is_step && !PROMISE.contains(&name)
    }

    pub fn selenium_effect(&mut self, node: Node<'a>) -> Result<Option<Vec<String>>, Gap> {
        let call = unawaited(node);
        if let Some((name, value)) = field(node, "left").zip(field(node, "right")) {
            return self.selenium_variable(name, Some(value));
        } else if self.selenium_setup(call)? {
            return Ok(Some(Vec::new()));
        }
        let chain = self.chain(call);
        let last = chain.links.last().filter(|it| it.is_call).map_or("", |it| it.name);
        if last == "sendKeys" && self.context.phase == Phase::Test && !self.is_own_object(&chain) {
            return Ok(Some(
                self.sent_keys(call)?.iter().map(|it| format!("await {it}")).collect(),
            ));
        }
        // Selenium once queued what nobody awaited.
        let is_queued = call == node
            && self.context.phase == Phase::Test
            && callee(call).is_some()
            && (self.on_driver(&chain).is_some()
                || self.outline.helpers.contains_key(chain.head(self.source))
                || chain.links.iter().any(|it| SPECIAL.contains(&it.name) || it.name == "click"));
        Ok(if is_queued { Some(vec![format!("await {}", self.emit(call)?)]) } else { None })
    }

    pub fn selenium_expression(&mut self, node: Node<'a>) -> Result<Option<String>, Gap> {
        self.check_passed_driver(node)?;
        if node.kind() == "await_expression" {
            let inner = unawaited(node);
            if self.chain(inner).links.last().is_none_or(|it| it.name != "findElement") {
                return Ok(None);
            }
            return Ok(Some(format!("await {}({})", self.runtime("existing"), self.emit(inner)?)));
        } else if let Some(class) = field(node, "constructor") {
            return match args(node)[..] {
                [element] if self.text(class) == "Select" => {
                    self.emit(element).map(|it| Some(operand(&it)))
                }
                _ => Ok(None),
            };
        }
        let chain = self.chain(node);
        let Some(last) = chain.links.last().filter(|it| it.node == node) else { return Ok(None) };
        if self.member_of(node, "By").is_some() {
            return self.by(last.name, &last.args).map(Some);
        }
        let receiver = callee(node).and_then(|it| field(it, "object"));
        let Some(receiver) = receiver.filter(|_| !self.is_own_object(&chain)) else {
            return Ok(None);
        };
        let driven = self.on_driver(&chain).filter(|it| !it.1.is_empty());
        let is_ours = self.is_selenium_command(&chain, last.name);
        if is_ours && self.context.phase == Phase::Load {
            self.must_await()?;
        }
        let gives_value = |it: &Link<'a>| {
            SPECIAL.contains(&it.name)
                || PROMISE.contains(&it.name)
                || ["wait", "activeElement"].contains(&it.name)
        };
        match (last.name, driven) {
            ("findElement" | "findElements", _) => self.finder(receiver, last).map(Some),
            (name, _)
                if PROMISE.contains(&name)
                    && self
                        .chain(receiver)
                        .links
                        .last()
                        .is_some_and(|it| it.name == "findElement") =>
            {
                let (element, list) = (self.emit(receiver)?, self.emit_all(&last.args)?.join(", "));
                Ok(Some(format!("{}({element}).{name}({list})", self.runtime("existing"))))
            }
            (name, _) if PROMISE.contains(&name) => Ok(None),
            (_, Some((driver, links))) if !links[..links.len() - 1].iter().any(gives_value) => {
                self.driver_call(driver, links).map(Some)
            }
            ("sendKeys", _) => {
                let calls = self.sent_keys(node)?;
                Ok(Some(match &calls[..] {
                    [only] => only.clone(),
                    _ => format!("(async () => {{ await {}; }})()", calls.join("; await ")),
                }))
            }
            (name, _) if MISSING.contains(&name) => Err(format!("`{name}` has no equivalent")),
            (name, _) if ELEMENT.takes(name, last.args.len()) => {
                let filling = Filling {
                    subject: self.element(receiver)?,
                    args: self.emit_all(&last.args)?,
                    ..Filling::default()
                };
                let written = self.outline.constant(receiver).unwrap_or(receiver);
                if name == "click" && self.text(written).to_lowercase().contains("option") {
                    return Ok(Some(self.fill("#clickOrSelect($v)", &filling)));
                }
                Ok(self.apply(&ELEMENT, name, &filling))
            }
            _ => Ok(None),
        }
    }

    /// A locator, from an element or from Selenium's promise of one.
    fn element(&mut self, node: Node<'a>) -> Code {
        let code = self.emit(node)?;
        let written = self.outline.constant(node).unwrap_or(node);
        let chain = self.chain(written);
        let is_promise = callee(written).is_some()
            && chain.links.last().map_or_else(
                || {
                    self.outline
                        .helpers
                        .get(chain.head(self.source))
                        .is_some_and(|it| self.text(*it).contains("wait"))
                },
                |it| it.name == "wait",
            );
        if !is_promise {
            return Ok(code);
        }
        self.must_await().map(|()| format!("await {code}"))
    }

    /// A page object's methods may have the names of an element's.
    fn is_own_object(&self, chain: &Chain<'a>) -> bool {
        let made = self.outline.constant(chain.root).map_or(chain.root, unawaited);
        let is_made = field(made, "constructor").is_some_and(|it| self.text(it) != "Select")
            || made.kind() == "object";
        chain.links.len() == 1
            && !self.is_driver(chain.root)
            && (is_made
                || chain.root.kind() == "this"
                || self.outline.imported.contains_key(self.text(chain.root)))
    }

    fn check_passed_driver(&self, node: Node<'a>) -> Result<(), Gap> {
        let Some(target) = callee(node).or(field(node, "constructor")) else { return Ok(()) };
        let head = self.chain(target).head(self.source);
        let is_foreign =
            matches!(self.outline.imported.get(head), Some(Origin::Project | Origin::Other))
                && head != "assert";
        match is_foreign && args(node).iter().any(|it| self.is_driver(*it)) {
            true => Err(format!("`{head}` is in another file, and takes Selenium's driver")),
            false => Ok(()),
        }
    }

    /// The last link of `By.id(..)` or `webdriver.By.id(..)`.
    fn member_of(&self, node: Node<'a>, owner: &str) -> Option<Link<'a>> {
        let mut chain = self.chain(node);
        let last = chain.links.pop()?;
        let name = chain.links.last().map_or(self.text(chain.root), |it| it.name);
        (name == owner).then_some(last)
    }

    fn driver_call(&mut self, driver: Node<'a>, links: &[Link<'a>]) -> Code {
        let path = dotted(links);
        let list = links.last().map(|it| it.args.clone()).unwrap_or_default();
        let mut filling = Filling { subject: self.emit(driver)?, ..Filling::default() };
        let gap = format!(
            "`driver.{path}` has no equivalent{}",
            if DRIVER_ONLY.contains(&&*path) { " here" } else { "" }
        );
        match (&*path, &list[..]) {
            ("wait", [condition, rest @ ..]) => {
                filling.options = self
                    .emit_all(rest)?
                    .iter()
                    .take(1)
                    .map(|it| format!("timeout: {it}"))
                    .collect();
                self.wait(*condition, filling)
            }
            _ if path.starts_with("actions.") && path.ends_with(".perform") => {
                self.gestures(&links[1..links.len() - 1], filling)
            }
            _ => {
                // A script is the browser's code.
                let script = list.first().filter(|it| path == "executeScript" && is_function(**it));
                filling.args = script.map(|it| self.text(*it).to_owned()).into_iter().collect();
                filling.args.extend(self.emit_all(&list[usize::from(script.is_some())..])?);
                self.apply(&DRIVER, &path, &filling).ok_or(gap)
            }
        }
    }

    fn wait(&mut self, condition: Node<'a>, mut filling: Filling) -> Code {
        let Some(link) = self.member_of(condition, "until") else {
            let written = self.outline.constant(condition).unwrap_or(condition);
            if !is_function(written) {
                return Err("this condition of `wait` has no equivalent".into());
            }
            filling.args = vec![self.emit(condition)?];
            let takes_driver = !parameters(written).is_empty()
                || self.outline.helpers.values().any(|it| *it == written);
            return Ok(self.fill(
                if takes_driver { "#waitUntil(() => ($0)($v), $o)" } else { "#waitUntil($0, $o)" },
                &filling,
            ));
        };
        let takes_element = link.name.starts_with("element") && !link.name.ends_with("Located");
        for (at, arg) in link.args.iter().enumerate() {
            filling.args.push(match at {
                0 if takes_element => self.element(*arg)?,
                0 if link.name.ends_with("Located") => self.selector(*arg)?,
                _ => self.emit(*arg)?,
            });
        }
        let code = self
            .apply(&UNTIL, link.name, &filling)
            .ok_or_else(|| format!("`until.{}` has no equivalent", link.name))?;
        let whole = condition.parent().and_then(|it| it.parent()).and_then(|it| it.parent());
        let whole = whole
            .and_then(|it| if it.kind() == "await_expression" { it.parent() } else { Some(it) });
        let is_used = whole.is_none_or(|it| it.kind() != "expression_statement");
        let prefix = if filling.args[0].contains("await ") { "async " } else { "" };
        Ok(if takes_element && is_used {
            format!("{code}.then({prefix}() => {})", filling.args[0])
        } else {
            code
        })
    }
}
