//! Copies the tree, and hands what belongs to the old framework to its module.

use std::collections::{BTreeSet, HashMap, HashSet};

use forewarn_code::{Grammar, Parsed, field};
use tree_sitter::Node;

use crate::cypress::Kind;
use crate::imports::Origin;
use crate::outline::Outline;
use crate::syntax::{Chain, callee, descendants, is_function, is_name, mentions, quoted};
use crate::{Framework, Mark, runtime};

/// Why something has no equivalent.
pub type Gap = String;
pub type Code = Result<String, Gap>;

/// Names that the new file needs. The old file's own get a `_`.
const RESERVED: &[&str] = &["page", "browser", "aliases", "test", "Page", "Locator"];

/// When the code at hand runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// As the file loads, where a throw would hide every test.
    Load,
    /// In a test, where it may `await`.
    Test,
    /// In a function whose callers would not wait for it.
    Callback,
}

/// What holds inside one function.
#[derive(Clone)]
pub struct Context<'a> {
    pub phase: Phase,
    /// Its tests have one page between them.
    pub shares_page: bool,
    /// `this` is Mocha's.
    pub has_mocha_this: bool,
    /// The expression that gives the function's result, if its caller uses that.
    pub yielded: Option<Node<'a>>,
    /// Where `cy.get` looks.
    pub within: Option<String>,
    pub variables: HashMap<&'a str, Kind>,
    /// The titles of the suites around it.
    pub suite: String,
}

pub struct Writer<'a> {
    pub source: &'a str,
    pub extension: &'a str,
    pub is_typescript: bool,
    pub outline: Outline<'a>,
    pub context: Context<'a>,
    pub marks: Vec<Mark>,
    pub mappings: BTreeSet<String>,
    pub runtime: HashSet<&'static str>,
    pub titles: HashMap<String, usize>,
    pub uses_aliases: bool,
    counters: HashMap<&'static str, usize>,
    reserved: HashSet<&'static str>,
}

impl<'a> Writer<'a> {
    pub fn new(parsed: &'a Parsed<'a>, outline: Outline<'a>) -> Self {
        Self {
            source: parsed.text,
            extension: parsed.path.extension().and_then(|it| it.to_str()).unwrap_or_default(),
            is_typescript: parsed.grammar != Grammar::JavaScript,
            outline,
            context: Context {
                phase: Phase::Load,
                shares_page: false,
                has_mocha_this: false,
                yielded: None,
                within: None,
                variables: HashMap::new(),
                suite: String::new(),
            },
            marks: Vec::new(),
            mappings: BTreeSet::new(),
            runtime: HashSet::new(),
            titles: HashMap::new(),
            uses_aliases: false,
            counters: HashMap::new(),
            reserved: runtime::functions().map(|it| it.0).chain(RESERVED.iter().copied()).collect(),
        }
    }

    pub fn text(&self, node: Node<'_>) -> &'a str {
        &self.source[node.byte_range()]
    }

    pub fn chain(&self, node: Node<'a>) -> Chain<'a> {
        Chain::of(node, self.source)
    }

    pub fn is_cypress(&self) -> bool {
        self.outline.framework == Framework::Cypress
    }

    /// So that TypeScript lets any member of it be read.
    pub fn untyped(&self, code: &str) -> String {
        if self.is_typescript { format!("({code} as any)") } else { code.to_owned() }
    }

    /// The white space that starts its line.
    pub fn indent(&self, node: Node<'_>) -> &'a str {
        let line = &self.source[node.start_byte() - node.start_position().column..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// A name that neither file has yet.
    pub fn fresh(&mut self, stem: &'static str) -> String {
        loop {
            let count = self.counters.entry(stem).or_default();
            *count += 1;
            let name = format!("{stem}{count}");
            if !self.source.contains(&name) {
                return name;
            }
        }
    }

    /// Changes to the context end with `work`.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context.clone();
        let result = work(self);
        self.context = outer;
        result
    }

    pub fn must_await(&self) -> Result<(), Gap> {
        match self.context.phase {
            Phase::Test => Ok(()),
            Phase::Load => Err("there is no page outside tests and hooks".into()),
            Phase::Callback => Err("the caller of this function would not wait for it".into()),
        }
    }

    pub fn alias(&mut self, name: &str) -> String {
        self.uses_aliases = true;
        if is_name(name) { format!("aliases.{name}") } else { format!("aliases[{}]", quoted(name)) }
    }

    pub fn emit(&mut self, node: Node<'a>) -> Code {
        let text = self.text(node);
        match node.kind() {
            "comment"
                if text.starts_with("/// <reference")
                    && mentions(&text.to_lowercase(), "cypress") =>
            {
                Ok(String::new())
            }
            "identifier" => self.identifier(node),
            "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => {
                let name = self.identifier(node)?;
                Ok(if name == text { name } else { format!("{text}: {name}") })
            }
            "import_specifier"
                if field(node, "alias").is_none() && self.reserved.contains(text) =>
            {
                Ok(format!("{text} as {text}_"))
            }
            "import_specifier" if field(node, "alias").is_none() => Ok(text.into()),
            "type_identifier" | "nested_type_identifier" | "generic_type"
                if !self.new_type(text).is_empty() =>
            {
                Ok(self.new_type(text).into())
            }
            "type_identifier" if self.reserved.contains(text) => Ok(format!("{text}_")),
            kind if kind.ends_with("_statement") || kind.ends_with("_declaration") => {
                self.statement(node)
            }
            "method_definition" => self.function(node),
            _ if is_function(node) => self.function(node),
            "call_expression"
            | "member_expression"
            | "new_expression"
            | "await_expression"
            | "assignment_expression"
            | "subscript_expression" => match self.expression(node)? {
                Some(code) => Ok(code),
                None => self.copy(node),
            },
            _ => self.copy(node),
        }
    }

    /// Playwright's name for a type of the old framework.
    fn new_type(&self, name: &str) -> &'static str {
        match name.split(['<', '.']).next().unwrap_or_default() {
            "WebDriver" | "ThenableWebDriver" => "Page",
            "WebElement" | "JQuery" => "Locator",
            "Cypress" => "any",
            "By" | "Locator" if !self.is_cypress() => "string",
            head if self.outline.imported.get(head) == Some(&Origin::Replaced) => "any",
            _ => "",
        }
    }

    pub fn emit_all(&mut self, nodes: &[Node<'a>]) -> Result<Vec<String>, Gap> {
        nodes.iter().map(|it| self.value(*it)).collect()
    }

    /// An object's value, which may be a shorthand.
    pub fn value(&mut self, node: Node<'a>) -> Code {
        if node.kind() == "shorthand_property_identifier" {
            self.identifier(node)
        } else {
            self.emit(node)
        }
    }

    /// Its own text, around its rewritten children. A child that is gone takes its line along.
    pub fn copy(&mut self, node: Node<'a>) -> Code {
        let (mut code, mut at) = (String::new(), node.start_byte());
        for child in node.named_children(&mut node.walk()) {
            let (between, new) = (&self.source[at..child.start_byte()], self.emit(child)?);
            let is_gone = new.is_empty() && !child.byte_range().is_empty();
            code += if is_gone { between.trim_end() } else { between };
            code += &new;
            at = child.end_byte();
        }
        Ok(code + &self.source[at..node.end_byte()])
    }

    /// As it is called in the new file.
    pub fn renamed(&self, name: &str) -> String {
        match name {
            _ if !self.is_cypress() && name == self.outline.driver => "page".into(),
            _ if self.reserved.contains(name) => format!("{name}_"),
            _ => name.into(),
        }
    }

    fn identifier(&mut self, node: Node<'a>) -> Code {
        let name = self.text(node);
        let is_declared = node.parent().and_then(|it| field(it, "name")) == Some(node);
        let is_foreign = match self.outline.imported.get(name) {
            Some(Origin::Replaced | Origin::Plugin) => name != "expect",
            Some(_) => false,
            None => {
                ["cy", "Cypress", "chai", "jest", "By", "Key", "until"].contains(&name)
                    && (self.is_cypress() == name.to_lowercase().starts_with("cy")
                        || name == "jest")
            }
        };
        match self.context.variables.get(name) {
            _ if is_declared => Ok(self.renamed(name)),
            _ if is_foreign => Err(format!("this use of `{name}` has no equivalent")),
            _ if self.outline.helpers.contains_key(name) => {
                Err(format!("`{name}` now needs `page`, and is not called here"))
            }
            Some(Kind::Elements | Kind::Window | Kind::Document) => {
                Err(format!("`{name}` lives in the browser, and this use of it has no equivalent"))
            }
            _ => Ok(self.renamed(name)),
        }
    }

    fn expression(&mut self, node: Node<'a>) -> Result<Option<String>, Gap> {
        if let Some(code) = self.suite_expression(node)? {
            return Ok(Some(code));
        }
        if let Some(lines) = self.chai(node)? {
            return match &lines[..] {
                [only] => Ok(Some(only.clone())),
                _ => Ok(Some(format!("({})", lines.join(", ")))),
            };
        }
        if callee(node).is_some_and(|it| self.outline.helpers.contains_key(self.text(it))) {
            return self.helper_call(node).map(Some);
        }
        if self.is_cypress() {
            self.cypress_expression(node)
        } else {
            self.selenium_expression(node)
        }
    }

    /// How many calls in it are the old framework's.
    pub fn commands_in(&self, node: Node<'a>) -> usize {
        let is_command = |it: &Node<'a>| {
            let chain = self.chain(*it);
            let Some(last) = chain.links.last() else { return false };
            match self.is_cypress() {
                true => self.text(chain.root) == "cy",
                false => self.is_selenium_command(&chain, last.name),
            }
        };
        descendants(node)
            .iter()
            .filter(|it| it.kind() == "call_expression")
            .filter(|it| is_command(it))
            .count()
    }
}
