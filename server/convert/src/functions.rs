//! Functions: local helpers, callbacks that become blocks, and loops.

use forewarn_code::{field, parts};
use tree_sitter::Node;

use crate::cypress::Kind;
use crate::syntax::{
    args, callee, is_async, is_function, operand, parameters, result, returns, unawaited,
};
use crate::writer::{Code, Gap, Phase, Writer};

/// By jQuery's custom, which is all that tells a helper's parameters apart.
fn holds_elements(parameter: &str) -> bool {
    parameter.starts_with('$')
}

impl<'a> Writer<'a> {
    /// Any function but a test's, a hook's, or one that is made a block.
    pub fn function(&mut self, node: Node<'a>) -> Code {
        let is_helper = self.outline.helpers.values().any(|it| *it == node);
        let is_argument = node.parent().is_some_and(|it| it.kind() == "arguments");
        self.nested(|it| {
            it.shadow(node);
            it.context.has_mocha_this &= node.kind() == "arrow_function";
            let is_named = node.kind() == "function_declaration"
                || !is_argument && node.kind() != "method_definition";
            let takes_driver = !it.is_cypress()
                && is_named
                && parameters(node).iter().any(|name| it.text(*name) == it.outline.driver);
            it.context.phase = match it.context.phase {
                _ if is_helper || takes_driver => Phase::Test,
                Phase::Load if is_argument || it.outline.has_tests(node) => Phase::Load,
                // Selenium's callers wait for promises already.
                _ if !it.is_cypress() && is_async(node) => Phase::Test,
                _ => Phase::Callback,
            };
            if is_helper || takes_driver { it.helper(node, is_helper) } else { it.copy(node) }
        })
    }

    /// Its parameters hide what had their names.
    fn shadow(&mut self, function: Node<'a>) {
        for parameter in parameters(function) {
            self.context.variables.remove(self.text(parameter));
        }
    }

    fn helper(&mut self, node: Node<'a>, gets_page: bool) -> Code {
        self.context.within = None;
        let listed = field(node, "parameters").map(parts).unwrap_or_default();
        let own: Vec<Node<'a>> = listed.into_iter().chain(field(node, "parameter")).collect();
        let mut list = self.emit_all(&own)?;
        for name in parameters(node).into_iter().map(|it| self.text(it)).collect::<Vec<&str>>() {
            if self.is_cypress() && holds_elements(name) {
                self.context.variables.insert(name, Kind::Elements);
            }
        }
        if gets_page {
            list.insert(0, if self.is_typescript { "page: Page" } else { "page" }.into());
        }
        let (list, body) = (list.join(", "), self.block(node, &[], &[], true)?);
        let generics = field(node, "type_parameters").map_or("", |it| self.text(it));
        let name = field(node, "name").map(|it| self.renamed(self.text(it))).unwrap_or_default();
        // Code that did not wait for it may use its result at once, as that of a finder.
        let is_plain = !self.is_cypress() && !is_async(node) && !body.contains("await ");
        let prefix = if is_plain { "" } else { "async " };
        Ok(match node.kind() {
            "arrow_function" => format!("{prefix}{generics}({list}) => {body}"),
            _ => format!("{prefix}function {name}{generics}({list}) {body}"),
        })
    }

    pub fn helper_call(&mut self, call: Node<'a>) -> Code {
        let name = callee(call).map_or("", |it| self.text(it));
        if self.context.within.is_some() {
            return Err(format!("`{name}` would look outside the element of `within`"));
        }
        let own = self.outline.helpers.get(name).map(|it| parameters(*it)).unwrap_or_default();
        let mut list = vec!["page".to_owned()];
        for (at, arg) in args(call).into_iter().enumerate() {
            let takes_elements = own.get(at).is_some_and(|it| holds_elements(self.text(*it)));
            list.push(if takes_elements { self.subject_of(arg)?.code } else { self.emit(arg)? });
        }
        let code = format!("{}({})", self.renamed(name), list.join(", "));
        if self.is_cypress() {
            self.must_await()?;
            return Ok(format!("(await {code})"));
        } else if self.context.phase == Phase::Load {
            self.must_await()?;
        }
        Ok(code)
    }

    /// A function's body in braces, between `first` and `last`.
    pub fn block(
        &mut self,
        function: Node<'a>,
        first: &[String],
        last: &[String],
        yields: bool,
    ) -> Code {
        let body = field(function, "body").ok_or("this is no function")?;
        self.context.yielded = self.outcome(function).filter(|_| yields);
        let outer = self.indent(function);
        let inner = match parts(body).first() {
            Some(it) if it.start_position().row > body.start_position().row => {
                self.indent(*it).to_owned()
            }
            _ => format!("{outer}  "),
        };
        let set =
            |lines: &[String]| lines.iter().map(|it| format!("\n{inner}{it}")).collect::<String>();
        let middle = if body.kind() == "statement_block" {
            let code = self.copy(body)?;
            if first.is_empty() && last.is_empty() {
                return Ok(code);
            }
            let code = code[1..code.len() - 1].trim_end();
            if code.trim_start_matches([' ', '\r']).starts_with('\n') || code.is_empty() {
                code.to_owned()
            } else {
                set(&[code.trim_start().to_owned()])
            }
        } else {
            set(&self
                .or_marked(body, |it| if yields { it.returned(body) } else { it.effect(body) }))
        };
        Ok(format!("{{{}{middle}{}\n{outer}}}", set(first), set(last)))
    }

    /// What a function returns, or else the command that ends a callback, which Cypress passes on.
    pub fn outcome(&self, function: Node<'a>) -> Option<Node<'a>> {
        result(function).or_else(|| {
            let last = *parts(field(function, "body")?).last()?;
            let is_callback = function.parent()?.kind() == "arguments";
            let only = *parts(last).first().filter(|_| last.kind() == "expression_statement")?;
            (is_callback && self.is_cypress() && self.is_command(only)).then_some(only)
        })
    }

    /// Gives a callback's parameters their kinds, and says what they are called.
    pub fn bind(&mut self, function: Node<'a>, kinds: &[Kind]) -> Result<Vec<String>, Gap> {
        if !is_function(function) {
            return Err(format!("the callback `{}` is not written in place", self.text(function)));
        }
        let all = parameters(function);
        if all.len() > kinds.len() {
            return Err("the callback takes more arguments than it can be given".into());
        }
        self.shadow(function);
        let names = self.emit_all(&all)?;
        for (parameter, kind) in all.into_iter().zip(kinds) {
            if parameter.kind() != "identifier" && *kind != Kind::Value {
                return Err("what lives in the browser cannot be destructured".into());
            }
            self.context.variables.insert(self.text(parameter), *kind);
        }
        Ok(names)
    }

    /// A callback's body as a statement. One that returns stays a function.
    pub fn inlined(&mut self, function: Node<'a>, first: &[String]) -> Code {
        let block = self.block(function, first, &[], false)?;
        Ok(if returns(function).is_empty() {
            block
        } else {
            format!("await (async () => {block})()")
        })
    }

    /// `for (.. of items)`, with the callback as its body.
    pub fn for_of(&mut self, items: &str, function: Node<'a>, kind: Kind) -> Code {
        if !returns(function).iter().all(|it| !self.text(*it).contains("false")) {
            return Err("the loop is left by `return false`".into());
        }
        self.nested(|it| {
            let is_whole_used = parameters(function).get(2).is_some_and(|whole| {
                it.outline.names_in(function).filter(|name| *name == it.text(*whole)).count() > 1
            });
            if is_whole_used {
                return Err("the callback uses the whole list".into());
            }
            let head = match &it.bind(function, &[kind, Kind::Value, Kind::Value])?[..] {
                [item, index, ..] => format!("[{index}, {item}] of {}.entries()", operand(items)),
                [item] => format!("{item} of {items}"),
                _ => format!("_ of {items}"),
            };
            Ok(format!("for (const {head}) {}", it.inlined(function, &[])?))
        })
    }

    /// `forEach` and lodash's loops would not wait for their callbacks.
    pub fn loop_of(&mut self, node: Node<'a>) -> Result<Option<Vec<String>>, Gap> {
        let (node, chain) = (unawaited(node), self.chain(unawaited(node)));
        let Some(last) = chain.links.last().filter(|_| self.context.phase == Phase::Test) else {
            return Ok(None);
        };
        let Some(&function) = last.args.last().filter(|it| is_function(**it)) else {
            return Ok(None);
        };
        let Some(receiver) = callee(node).and_then(|it| field(it, "object")) else {
            return Ok(None);
        };
        let is_lodash = matches!(self.text(receiver), "Cypress._" | "_");
        if !self.outline.drives_browser(function) && self.commands_in(function) == 0 && !is_lodash {
            return Ok(None);
        }
        let items = match (last.name, &last.args[..]) {
            ("forEach", [_]) => self.emit(receiver)?,
            ("times", [count, _]) if is_lodash => {
                format!("[...Array({}).keys()]", self.emit(*count)?)
            }
            ("each" | "forEach", [list, _]) if is_lodash && parameters(function).len() < 2 => {
                format!("Object.values({})", self.emit(*list)?)
            }
            _ => return Ok(None),
        };
        Ok(Some(vec![self.for_of(&items, function, Kind::Value)?]))
    }
}
