//! The old file's imports, and the head of the new one.

use forewarn_code::{field, parts};
use tree_sitter::Node;

use crate::syntax::{Chain, args, callee, descendants, literal, mentions};
use crate::writer::Writer;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Playwright takes its place.
    Replaced,
    Plugin,
    /// Another of the project's files, which may drive the browser in the old way.
    Project,
    Other,
}

const REPLACED: &[&str] =
    &["selenium-webdriver", "chromedriver", "geckodriver", "chai", "mocha", "jest", "cypress"];

pub fn origin(module: &str) -> Origin {
    match module.split('/').next().unwrap_or_default() {
        package if REPLACED.contains(&package) || module == "@jest/globals" => Origin::Replaced,
        "." | ".." | "@" | "~" => Origin::Project,
        _ if module.contains("cypress") || module.starts_with("chai-") => Origin::Plugin,
        _ => Origin::Other,
    }
}

/// What an `import` statement or a `require` call loads.
pub fn module<'a>(node: Node<'_>, source: &'a str) -> Option<&'a str> {
    if node.kind() == "import_statement" {
        let clause = || parts(node).into_iter().find_map(|it| field(it, "source"));
        return literal(field(node, "source").or_else(clause)?, source);
    }
    (&source[callee(node)?.byte_range()] == "require")
        .then(|| literal(*args(node).first()?, source))?
}

/// The same through a declarator, and members of what is required.
pub fn loaded<'a>(node: Node<'a>, source: &'a str) -> Option<&'a str> {
    let value = if node.kind() == "variable_declarator" { field(node, "value")? } else { node };
    module(Chain::of(value, source).root, source)
}

/// The names that an import or a declarator takes from a module.
pub fn bindings<'a>(node: Node<'a>, source: &'a str) -> Vec<(&'a str, Origin)> {
    let holder = match node.kind() {
        "import_statement" => Some(node),
        "variable_declarator" => field(node, "name"),
        _ => None,
    };
    let Some((holder, module)) = holder.and_then(|it| Some((it, loaded(node, source)?))) else {
        return Vec::new();
    };
    let is_name =
        |it: &Node<'_>| matches!(it.kind(), "identifier" | "shorthand_property_identifier_pattern");
    let names = descendants(holder).into_iter().filter(is_name);
    names.map(|it| (&source[it.byte_range()], origin(module))).collect()
}

impl<'a> Writer<'a> {
    /// Whether it only takes something from what Playwright replaces, as `{ By } = webdriver` does.
    pub fn is_replaced_import(&self, node: Node<'a>) -> bool {
        if let Some(module) = loaded(node, self.source) {
            return origin(module) == Origin::Replaced;
        }
        let value =
            if node.kind() == "variable_declarator" { field(node, "value") } else { Some(node) };
        let Some(chain) = value.map(|it| Chain::of(it, self.source)) else { return false };
        let path = chain.path();
        self.outline.imported.get(self.text(chain.root)) == Some(&Origin::Replaced)
            && ["", "By", "Key", "until", "Builder", "expect", "assert", "should"].contains(&&*path)
    }

    pub fn file(&mut self, root: Node<'a>) -> String {
        let shared = self.share_page(root, false);
        let body = self.copy(root).unwrap_or_default();
        let nodes = descendants(root);
        let is_commonjs = match self.extension {
            "cjs" => true,
            "js" | "jsx" => {
                nodes.iter().all(|it| !matches!(it.kind(), "import_statement" | "export_statement"))
                    && nodes.iter().any(|it| module(*it, self.source).is_some())
            }
            _ => false,
        };
        let mut preamble = shared;
        let may_ask = [".click(", "dispatchEvent(", "'Enter'"].iter().any(|it| body.contains(it));
        if self.is_cypress() && may_ask && preamble.is_empty() {
            preamble.push(format!(
                "test.beforeEach(({{ page }}) => {}(page));",
                self.runtime("acceptDialogs")
            ));
        }
        if self.uses_aliases {
            let kind = if self.is_typescript { ": Record<string, any>" } else { "" };
            preamble.insert(0, format!("const aliases{kind} = {{}};"));
        }
        let preamble: String = preamble.iter().map(|it| format!("{it}\n")).collect();
        // The lines that stay first: a `#!`, and directives.
        let mut body = body.trim_start();
        let mut first = String::new();
        while ["#!", "'use strict';", "\"use strict\";"].iter().any(|it| body.starts_with(it)) {
            let (line, rest) = body.split_once('\n').unwrap_or((body, ""));
            (first, body) = (format!("{first}{line}\n"), rest.trim_start());
        }
        let is_import = |it: &&str| {
            (it.starts_with("import ") || it.contains(" = require("))
                && it.trim_end().ends_with(';')
                && !it.starts_with("//")
        };
        let length = body.split_inclusive('\n').take_while(is_import).map(str::len).sum();
        let (imports, body) = (&body[..length], body[length..].trim_start());
        let gap = if preamble.is_empty() { "" } else { "\n" };
        let rest = format!(
            "{preamble}{gap}{}\n{}",
            body.trim_end(),
            self.runtime_text(&(preamble.clone() + body))
        );
        let types = ["Locator", "Page"].iter().filter(|it| {
            self.is_typescript && mentions(&rest, it) && rest.contains(&format!(": {it}"))
        });
        let types: String = types.map(|it| format!(", type {it}")).collect();
        match is_commonjs {
            true => {
                format!(
                    "{first}const {{ test, expect }} = require('@playwright/test');\n{imports}\n{rest}"
                )
            }
            false => format!(
                "{first}import {{ test, expect{types} }} from '@playwright/test';\n{imports}\n{rest}"
            ),
        }
    }
}
