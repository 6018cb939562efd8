//! A chain of Cypress commands: statements, and a subject that passes from link to link.

mod callbacks;
mod elements;
mod network;
mod page;
mod subject;
mod tables;
mod typing;
mod window;

use forewarn_code::field;
use tree_sitter::Node;

pub use self::subject::{Kind, Subject};
use self::tables::{ACTIONS, JQUERY, JQUERY_CHANGES, PAGE, QUERIES, READINGS, VIEWPORTS};
use crate::imports::Origin;
use crate::statements::Lines;
use crate::syntax::{self, Link, callee, entries, operand};
use crate::table::Table;
use crate::writer::{Gap, Phase, Writer};

pub const TABLES: &[&Table] =
    &[&PAGE, &READINGS, &QUERIES, &ACTIONS, &JQUERY, &JQUERY_CHANGES, &VIEWPORTS];

/// Commands that leave nothing in the browser. A request may leave a cookie.
pub const STATELESS: &[&str] = &["fixture", "wrap", "log", "task", "exec", "readFile", "wait"];

/// A longer subject gets a name, so that no template repeats it without bound.
const LONG_SUBJECT: usize = 160;

/// A command's arguments, apart from its options.
struct Call<'a> {
    name: &'a str,
    args: Vec<Node<'a>>,
    options: Vec<(&'a str, Node<'a>)>,
}

impl<'a> Call<'a> {
    fn take(&mut self, key: &str) -> Option<Node<'a>> {
        let at = self.options.iter().position(|it| it.0 == key)?;
        Some(self.options.remove(at).1)
    }

    /// Refuses the options that nothing has taken.
    fn finish(&self) -> Result<(), Gap> {
        self.options.first().map_or(Ok(()), |it| {
            Err(format!("the option `{}` of `{}` has no equivalent", it.0, self.name))
        })
    }

    fn gap(&self) -> Gap {
        format!("`{}` has no equivalent with these arguments", self.name)
    }
}

impl<'a> Writer<'a> {
    pub fn is_command(&self, node: Node<'a>) -> bool {
        let chain = self.chain(node);
        match callee(chain.root) {
            Some(name) => self.outline.helpers.contains_key(self.text(name)),
            None if self.text(chain.root) == "cy" => !chain.links.is_empty(),
            None => self.context.variables.get(self.text(chain.root)) == Some(&Kind::Elements),
        }
    }

    pub fn cypress_effect(&mut self, node: Node<'a>) -> Result<Option<Vec<String>>, Gap> {
        let chain = self.chain(node);
        let head = chain.head(self.source);
        if matches!(head, "cy" | "Cypress") && chain.path() == "on" {
            return self.listener(&chain.links[0], head == "cy").map(Some);
        } else if self.is_command(node) {
            return Ok(Some(self.commands(node, false)?.0));
        }
        let made = self.outline.constant(chain.root).unwrap_or(chain.root);
        let class = field(made, "constructor").map_or(head, |it| self.text(it));
        let is_imported = self.outline.imported.get(class) == Some(&Origin::Project);
        if is_imported && node.kind() == "call_expression" && self.context.phase == Phase::Test {
            return Err(format!("`{class}` is in another file, which may use Cypress"));
        }
        Ok(None)
    }

    pub fn cypress_variable(
        &mut self,
        keyword: &str,
        name: Node<'a>,
        value: Node<'a>,
    ) -> Result<Option<Vec<String>>, Gap> {
        if !self.is_command(value) {
            return Ok(None);
        }
        let (mut lines, subject) = self.run(value, true)?;
        let code = if subject.kind == Kind::Nothing { "undefined" } else { &subject.code };
        lines.push(format!("{keyword} {} = {code}", self.emit(name)?));
        self.context.variables.insert(self.text(name), subject.kind);
        Ok(Some(lines))
    }

    pub fn cypress_expression(&mut self, node: Node<'a>) -> Result<Option<String>, Gap> {
        if !self.is_command(node) {
            let is_base = self.text(node).replace('"', "'");
            if ["Cypress.config('baseUrl')", "Cypress.config().baseUrl"].contains(&&*is_base) {
                return self.must_await().map(|()| Some("test.info().project.use.baseURL".into()));
            } else if let Some(name) =
                field(node, "property").filter(|_| self.text(node).starts_with("Cypress."))
            {
                let first = self.chain(node).links.first().map_or(self.text(name), |it| it.name);
                return Err(format!("`Cypress.{first}` has no equivalent"));
            }
            return match self.of_dom_element(node)? {
                None => self.in_window(node),
                found => Ok(found),
            };
        }
        let is_branch = node.parent().is_some_and(|it| {
            matches!(it.kind(), "ternary_expression" | "binary_expression")
                && it.parent().is_some_and(|it| it.kind() == "expression_statement")
        });
        if is_branch && self.chain(node).head(self.source) == "cy" {
            let (lines, _) = self.commands(node, false)?;
            return Ok(Some(format!("await (async () => {{ {}; }})()", lines.join(";\n"))));
        }
        match self.run(node, true)? {
            (lines, subject) if lines.is_empty() && subject.kind == Kind::Value => {
                Ok(Some(operand(&subject.code)))
            }
            _ => Err("a chain of commands is used as a value".into()),
        }
    }

    /// What an argument of `expect` or `cy.wrap` stands for.
    pub fn subject_of(&mut self, node: Node<'a>) -> Result<Subject, Gap> {
        let subject = if self.is_cypress() && self.is_command(node) {
            let (lines, subject) = self.run(node, true)?;
            if !lines.is_empty() {
                return Err("a chain of commands is used as a value".into());
            }
            subject
        } else {
            match self.context.variables.get(self.text(node)) {
                Some(Kind::Window) => Subject::new(Kind::Window, "window".into()),
                Some(Kind::Document) => Subject::new(Kind::Document, "document".into()),
                _ => Subject::new(Kind::Value, self.emit(node)?),
            }
        };
        Ok(Subject { is_command: false, is_live: false, ..subject })
    }

    /// The statements, and the code of what the chain yields.
    pub fn commands(&mut self, node: Node<'a>, yields: bool) -> Result<(Vec<String>, String), Gap> {
        let (mut lines, mut subject) = self.run(node, yields)?;
        if !yields {
            lines.extend(self.found(&mut subject));
        }
        let is_kept = matches!(subject.kind, Kind::Elements | Kind::Value | Kind::Route);
        Ok((lines, if is_kept { subject.code } else { String::new() }))
    }

    fn run(&mut self, node: Node<'a>, yields: bool) -> Result<(Vec<String>, Subject), Gap> {
        self.must_await()?;
        let (chain, mut lines) = (self.chain(node), Vec::new());
        let head = chain.head(self.source);
        let mut subject = if callee(chain.root).is_some() {
            let call = self.helper_call(chain.root)?;
            let call = call[1..call.len() - 1].to_owned();
            let mut subject =
                Subject { is_found: false, ..Subject::new(self.kind_of(chain.root, 0), call) };
            match (chain.links.is_empty(), yields) {
                (true, false) if !self.returns_query(head) => {
                    return Ok((vec![subject.code], Subject::nothing()));
                }
                (true, true) if subject.kind != Kind::Nothing => {}
                _ if subject.kind == Kind::Nothing => lines.push(std::mem::take(&mut subject.code)),
                _ => lines.extend(self.named(&mut subject)),
            }
            subject
        } else if head == "cy" {
            Subject::nothing()
        } else {
            Subject::new(Kind::Elements, self.renamed(head))
        };
        for (at, link) in chain.links.iter().enumerate() {
            let is_used = yields || at + 1 < chain.links.len();
            if subject.code.len() > LONG_SUBJECT && subject.kind == Kind::Elements && head == "cy" {
                lines.extend(self.named(&mut subject));
            }
            let before = lines
                .last()
                .and_then(|it| it.strip_prefix(&format!("const {} = ", subject.code)))
                .map(str::to_owned);
            // An alias is name enough.
            if let Some(code) = before.filter(|_| link.name == "as") {
                lines.pop();
                subject.code = code;
            }
            lines.extend(self.step(&mut subject, link, is_used, head != "cy")?);
        }
        Ok((lines, subject))
    }

    /// Whether a helper leaves it to its caller to wait for the elements.
    fn returns_query(&self, helper: &str) -> bool {
        let result = self.outline.helpers.get(helper).and_then(|it| syntax::result(*it));
        let last =
            result.filter(|it| self.is_command(*it)).and_then(|it| self.chain(it).links.pop());
        last.is_some_and(|it| it.name == "get" || QUERIES.has(it.name))
    }

    /// `is_jquery` if the chain starts at a variable, so that jQuery's methods may follow.
    fn step(
        &mut self,
        subject: &mut Subject,
        link: &Link<'a>,
        is_used: bool,
        is_jquery: bool,
    ) -> Lines {
        let name = link.name;
        let is_chained = link.is_call
            && ["should", "and", "then", "as", "its", "invoke", "each"].contains(&name);
        if is_jquery
            && subject.kind == Kind::Value
            && !is_chained
            && !PAGE.has(name)
            && name != "get"
        {
            let list = if link.is_call {
                format!("({})", self.emit_all(&link.args)?.join(", "))
            } else {
                String::new()
            };
            subject.code = format!("{}.{name}{list}", operand(&subject.code));
            return Ok(Vec::from_iter((!is_used).then(|| subject.code.clone())));
        } else if is_jquery
            && subject.kind == Kind::Elements
            && (JQUERY.has(name) || JQUERY_CHANGES.has(name))
        {
            subject.is_found = true;
            return self.jquery(subject, name, &link.args);
        } else if !link.is_call {
            return Err(format!("`.{name}` has no equivalent"));
        }
        if let Some(lines) = self.general_command(subject, link, is_used)? {
            return Ok(lines);
        }
        let mut call = self.call(link);
        let is_query = ["get", "root", "focused"].contains(&name);
        let lines = if is_query
            || name == "contains"
            || subject.kind == Kind::Elements
                && (QUERIES.has(name) || ACTIONS.has(name) || name == "type")
        {
            self.element_command(subject, &mut call)?
        } else {
            let mut lines = Vec::from_iter(self.found(subject));
            lines.extend(self.page_command(subject, &mut call, link, is_used)?);
            lines
        };
        call.finish().map(|()| lines)
    }

    fn call(&self, link: &Link<'a>) -> Call<'a> {
        let mut args = link.args.clone();
        let takes_data =
            ["intercept", "request", "wrap", "log", "trigger", "setCookie"].contains(&link.name);
        let object = args.last().map(|it| self.outline.constant(*it).unwrap_or(*it));
        let object = object.filter(|it| it.kind() == "object" && !takes_data);
        let mut options = object.map(|it| entries(it, self.source)).unwrap_or_default();
        args.truncate(args.len() - usize::from(object.is_some()));
        options.retain(|it| it.0 != "log");
        Call { name: link.name, args, options }
    }
}
