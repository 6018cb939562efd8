//! What must be known of a whole file before any of it is rewritten.

use std::collections::{HashMap, HashSet};

use forewarn_code::{Parsed, field};
use tree_sitter::Node;

use crate::imports::{self, Origin};
use crate::syntax::{
    self, Chain, args, callee, descendants, is_function, literal, parameters, unawaited,
};
use crate::{Framework, cypress, suite};

pub struct Outline<'a> {
    pub framework: Framework,
    source: &'a str,
    /// Named functions that drive the browser, and so get `page`.
    pub helpers: HashMap<&'a str, Node<'a>>,
    /// The chain that each Cypress alias names, up to its `as`.
    pub aliases: HashMap<&'a str, Node<'a>>,
    pub imported: HashMap<&'a str, Origin>,
    /// Every value that a name is given.
    values: HashMap<&'a str, Vec<Node<'a>>>,
    /// The name that holds Selenium's driver.
    pub driver: &'a str,
}

pub fn framework(parsed: &Parsed<'_>) -> Option<Framework> {
    let source: &str = parsed.text;
    let (mut has_tests, mut found) = (false, None);
    for node in descendants(parsed.tree.root_node()) {
        match imports::module(node, source) {
            Some("@playwright/test") => return None,
            Some(name) if name.starts_with("selenium-webdriver") => {
                found = Some(Framework::Selenium)
            }
            _ => {}
        }
        let Some(called) = callee(node) else { continue };
        let object = parsed.text_of(field(called, "object").unwrap_or(called));
        let name = field(called, "property").map(|it| parsed.text_of(it));
        has_tests |= suite::is_test(object) || (object, name) == ("test", Some("it"));
        found = found.or(match (object, name) {
            ("cy", Some(_)) => Some(Framework::Cypress),
            // Angular has a `By` too, but no `findElement`.
            (_, Some("findElement" | "findElements")) if source.contains("By.") => {
                Some(Framework::Selenium)
            }
            _ => None,
        });
    }
    let is_own_cy = |it: &Node<'_>| {
        it.kind() == "variable_declarator"
            && field(*it, "name").is_some_and(|it| parsed.text_of(it) == "cy")
    };
    // Cytoscape's graph goes by that name as well.
    let is_other = found == Some(Framework::Cypress)
        && (source.contains("cytoscape") && !source.contains("cy.visit")
            || descendants(parsed.tree.root_node()).iter().any(is_own_cy));
    found.filter(|_| has_tests && !is_other)
}

impl<'a> Outline<'a> {
    pub fn of(parsed: &'a Parsed<'a>, framework: Framework) -> Self {
        let source: &str = parsed.text;
        let (helpers, aliases, imported, values) = Default::default();
        let mut outline =
            Self { framework, source, helpers, aliases, imported, values, driver: "driver" };
        let (mut functions, mut drivers) = (Vec::new(), Vec::new());
        for node in descendants(parsed.tree.root_node()) {
            outline.imported.extend(imports::bindings(node, source));
            let named = match node.kind() {
                "function_declaration" => field(node, "name").zip(Some(node)),
                "variable_declarator" => field(node, "name").zip(field(node, "value")),
                "assignment_expression" => field(node, "left").zip(field(node, "right")),
                _ => None,
            };
            if let Some((name, value)) = named.filter(|it| it.0.kind() == "identifier") {
                let name = parsed.text_of(name);
                outline.values.entry(name).or_default().push(value);
                functions.extend(is_function(value).then_some((name, value)));
                let chain = Chain::of(unawaited(value), source);
                drivers.extend(
                    (chain.links.last().is_some_and(|it| it.name == "build")
                        && parsed.text_of(value).to_lowercase().contains("builder("))
                    .then_some(name),
                );
            }
            let method = callee(node).and_then(|it| field(it, "object").zip(field(it, "property")));
            if let Some((object, _)) = method.filter(|it| parsed.text_of(it.1) == "as")
                && let Some(name) = args(node).first().and_then(|it| literal(*it, source))
            {
                outline.aliases.insert(name, object);
            }
        }
        outline.driver = drivers.first().unwrap_or(&"driver");
        functions.retain(|it| !outline.has_tests(it.1));
        let takes_driver =
            |it: Node<'_>| parameters(it).iter().any(|it| parsed.text_of(*it) == outline.driver);
        functions.retain(|it| framework == Framework::Cypress || !takes_driver(it.1));
        let names = |it: Node<'a>| -> HashSet<&str> { outline.names_in(it).collect() };
        let mut pending: Vec<_> = functions.iter().map(|it| (it.0, it.1, names(it.1))).collect();
        let mut fresh = outline.browser_names().to_vec();
        while let Some(used) = fresh.pop() {
            for (name, function, _) in pending.extract_if(.., |it| it.2.contains(used)) {
                outline.helpers.insert(name, function);
                fresh.push(name);
            }
        }
        outline
    }

    fn browser_names(&self) -> [&'a str; 2] {
        match self.framework {
            Framework::Cypress => ["cy", "localStorage"],
            Framework::Selenium => [self.driver, "Builder"],
        }
    }

    pub fn names_in(&self, node: Node<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
        let source = self.source;
        let is_name =
            |it: &Node<'_>| matches!(it.kind(), "identifier" | "shorthand_property_identifier");
        descendants(node).into_iter().filter(is_name).map(move |it| &source[it.byte_range()])
    }

    pub fn has_tests(&self, node: Node<'a>) -> bool {
        let calls = descendants(node).into_iter().filter_map(callee);
        calls
            .map(|it| field(it, "object").unwrap_or(it))
            .any(|it| suite::is_block(&self.source[it.byte_range()]))
    }

    pub fn drives_browser(&self, node: Node<'a>) -> bool {
        self.names_in(node)
            .any(|it| self.browser_names().contains(&it) || self.helpers.contains_key(it))
    }

    /// Whether it may leave something in the browser for the tests after it.
    pub fn leaves_state(&self, node: Node<'a>) -> bool {
        let is_stateful = |it: Node<'a>| match field(it, "object").zip(field(it, "property")) {
            Some((object, name)) if &self.source[object.byte_range()] == "cy" => {
                !cypress::STATELESS.contains(&&self.source[name.byte_range()])
            }
            _ => self.helpers.contains_key(&self.source[it.byte_range()]),
        };
        match self.framework {
            Framework::Cypress => descendants(node).into_iter().any(is_stateful),
            Framework::Selenium => self.drives_browser(node),
        }
    }

    /// The only value that a name is ever given.
    pub fn constant(&self, node: Node<'a>) -> Option<Node<'a>> {
        match self.values.get(&self.source[node.byte_range()])?[..] {
            [only] => Some(syntax::bare(only)),
            _ => None,
        }
    }

    pub fn declares(&self, name: &str) -> bool {
        self.values.contains_key(name) || self.imported.contains_key(name)
    }
}
