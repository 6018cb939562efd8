//! Rewrites a file into what the interpreter follows, with calls that tell the session the rest.
//!
//! The names of those calls start with `%`, which no name in JavaScript does.

use std::sync::Arc;

use forewarn_base::TextRange;
use forewarn_code::{Call, Entry, Function, Kind, Node, Parameter, Program, Takes};

use crate::nodes::number;

/// `(number)`: a module's exports.
pub(super) const MODULE: &str = "%module";
/// `(exports)`: what a default import gets.
pub(super) const DEFAULT: &str = "%default";
/// `()`: the call at which an imported function is entered.
pub(super) const SITE: &str = "%site";
/// `(value)`: an async function returns it, which starts a builder.
pub(super) const STARTED: &str = "%started";
/// `()`: the arguments of `Promise.all` follow.
pub(super) const RACE: &str = "%race";
/// `(race, promises)`.
pub(super) const ALL: &str = "%all";
/// `(start, end)`: the numbers that a counting loop meets.
pub(super) const COUNT: &str = "%count";
pub(super) const EXPORTS: [&str; 2] = ["exports", "module.exports"];

pub(super) struct Preparation<'a> {
    text: &'a str,
    /// It is another file than the migration, so its places mean nothing in a finding.
    is_foreign: bool,
    /// The number of a module, given its name and whether its exports are only passed on.
    import: &'a mut dyn FnMut(&str, bool) -> Option<usize>,
    imported: Vec<&'a str>,
    is_async: bool,
}

/// `name` of `require("name")`.
pub(super) fn required(node: &Node) -> Option<&str> {
    let call = node.as_call().filter(|it| it.callee.as_name() == Some("require"))?;
    call.arguments.first()?.as_str()
}

fn name(range: TextRange, name: &str) -> Node {
    Node::new(range, Kind::Name(name.into()))
}

fn call(range: TextRange, callee: Node, arguments: Vec<Node>) -> Node {
    Node::new(
        range,
        Kind::Call(Call { callee, arguments, keywords: Vec::new(), block: None }.into()),
    )
}

fn marker(range: TextRange, marker: &str, arguments: Vec<Node>) -> Node {
    call(range, name(range, marker), arguments)
}

fn binary(left: &Node, operator: &str, right: Node) -> Node {
    Node::new(left.range, Kind::Binary(left.clone().into(), operator.into(), right.into()))
}

fn each(target: Node, items: Node, body: Node) -> Kind {
    Kind::For { target: target.into(), items: items.into(), body: body.into(), collects: false }
}

/// The names that a statement declares, each with its value.
fn declared(statement: &Node) -> Vec<(&str, &Node)> {
    match &statement.kind {
        Kind::Block(inner) => inner.iter().flat_map(declared).collect(),
        Kind::Function(function) => function.name.iter().map(|it| (&**it, statement)).collect(),
        Kind::Assign { target, value, declares: true }
            if !matches!(target.kind, Kind::Member(..)) =>
        {
            target.descendants().filter_map(Node::as_name).map(|it| (it, &**value)).collect()
        }
        _ => Vec::new(),
    }
}

impl<'a> Preparation<'a> {
    /// A function of [`EXPORTS`], which gives them as the file leaves them.
    pub fn module(
        program: &'a Program,
        is_foreign: bool,
        import: &'a mut dyn FnMut(&str, bool) -> Option<usize>,
    ) -> Node {
        let is_import = |it: &Node| {
            it.as_function().is_none() && it.descendants().any(|it| required(it).is_some())
        };
        let imported = program.body.iter().flat_map(declared).filter(|it| is_import(it.1));
        let imported = imported.map(|it| it.0).collect();
        let mut this = Self { text: &program.text, is_foreign, import, imported, is_async: false };
        let nowhere = TextRange::default();
        let mut body = Vec::new();
        for statement in &program.body {
            body.push(this.node(statement));
            if this.text[statement.range].starts_with("export ") {
                body.extend(this.export(statement));
            }
        }
        let exports = EXPORTS.map(|it| name(nowhere, it));
        let both = Node::new(nowhere, Kind::List(exports.clone().into()));
        body.push(Node::new(nowhere, Kind::Return(Some(both.into()))));
        let parameters =
            exports.map(|target| Parameter { target, default: None, takes: Takes::One });
        let body = Node::new(nowhere, Kind::Block(body.into()));
        let function = Function { name: None, parameters: parameters.into(), body, frame: 0 };
        Node::new(nowhere, Kind::Function(function.into()))
    }

    /// Adds to `exports` what an `export` declares or passes on.
    fn export(&mut self, statement: &Node) -> Option<Node> {
        let at = |kind| Node::new(TextRange::default(), kind);
        let spread = |it: Node| Entry { key: at(Kind::Spread(it.into())), value: at(Kind::Null) };
        let exports = at(Kind::Name(EXPORTS[0].into()));
        let mut entries = vec![spread(exports.clone())];
        if let Kind::Other("export_statement", parts) = &statement.kind {
            let module = (self.import)(parts.last()?.as_str()?, true)?;
            entries.push(spread(marker(
                exports.range,
                MODULE,
                vec![number(exports.range, module)],
            )));
        }
        entries.extend(declared(statement).into_iter().map(|(it, _)| Entry {
            key: Node::of_str(exports.range, it),
            value: name(exports.range, it),
        }));
        let value = at(Kind::Map(entries.into())).into();
        Some(at(Kind::Assign { target: exports.into(), value, declares: true }))
    }

    fn place(&self, range: TextRange) -> TextRange {
        if self.is_foreign { TextRange::default() } else { range }
    }

    fn node(&mut self, node: &Node) -> Node {
        let kind = self.special(node).unwrap_or_else(|| self.parts(node));
        // A call that is a statement has that statement's place.
        let length = self.text[node.range].trim_end_matches(';').len();
        Node::new(self.place(TextRange::new(node.range.start, node.range.start + length)), kind)
    }

    fn shared(&mut self, node: &Node) -> Arc<Node> {
        self.node(node).into()
    }

    fn all<T: FromIterator<Node>>(&mut self, nodes: &[Node]) -> T {
        nodes.iter().map(|it| self.node(it)).collect()
    }

    fn special(&mut self, node: &Node) -> Option<Kind> {
        let range = self.place(node.range);
        let marked = |name, arguments| marker(range, name, arguments);
        Some(match &node.kind {
            Kind::Text(text) if self.is_foreign => Node::of_str(range, text.as_str()).kind,
            Kind::Call(_) if required(node) == Some("bluebird") => Kind::Name("Promise".into()),
            Kind::Call(_) if required(node).is_some() => {
                marked(MODULE, vec![number(range, (self.import)(required(node)?, false)?)]).kind
            }
            Kind::Member(object, name) if &**name == "default" && required(object).is_some() => {
                marked(DEFAULT, vec![self.node(object)]).kind
            }
            Kind::Call(written) => {
                let callee = written.callee.dotted()?;
                if let "Promise.all" | "Promise.allSettled" | "Bluebird.all" = callee.as_str() {
                    let promises = self.node(written.arguments.first()?);
                    return Some(marked(ALL, vec![marked(RACE, Vec::new()), promises]).kind);
                }
                self.imported.contains(&callee.split('.').next()?).then_some(())?;
                Kind::Block([marked(SITE, Vec::new()), Node::new(range, self.parts(node))].into())
            }
            Kind::Return(Some(value)) if self.is_async => {
                Kind::Return(Some(marked(STARTED, vec![self.node(value)]).into()))
            }
            Kind::Other("for_in_statement", parts) => {
                let [target, object, body] = self.all::<Vec<_>>(parts).try_into().ok()?;
                let keys =
                    Node::new(range, Kind::Member(name(range, "Object").into(), "keys".into()));
                each(target, call(range, keys, vec![object]), body)
            }
            Kind::Other("for_statement", parts) => self.counting_loop(parts)?,
            Kind::Other("switch_statement", parts) => self.switch(parts)?,
            _ => return None,
        })
    }

    /// `for (let i = start; i < end; i++)`, whose body leaves `i` alone.
    fn counting_loop(&mut self, parts: &[Node]) -> Option<Kind> {
        let [first, condition, step, body] = parts else { return None };
        let [(counter, start)] = declared(first)[..] else { return None };
        let Kind::Binary(left, operator, end) = &condition.kind else { return None };
        let changes = |it: &Node| match &it.kind {
            Kind::Assign { target, .. } => target.as_name() == Some(counter),
            Kind::Other("update_expression", parts) => {
                parts.first().and_then(Node::as_name) == Some(counter)
            }
            _ => false,
        };
        let spelt = self.text[step.range].replace(' ', "");
        let counts = changes(step) && (spelt.contains("++") || spelt.ends_with("+=1"));
        if !counts || left.as_name() != Some(counter) || body.descendants().any(changes) {
            return None;
        }
        let (range, end) = (self.place(first.range), self.node(end));
        let end = match &**operator {
            "<" => end,
            "<=" => binary(&end, "+", number(range, 1)),
            _ => return None,
        };
        let items = marker(range, COUNT, vec![self.node(start), end]);
        Some(each(name(range, counter), items, self.node(body)))
    }

    /// A chain of conditions. Each way runs on to the end, in a loop of one round that `break` leaves.
    fn switch(&mut self, parts: &[Node]) -> Option<Kind> {
        let [value, cases] = self.all::<Vec<_>>(parts).try_into().ok()?;
        if cases.descendants().any(|it| it.kind == Kind::Continue) {
            return None;
        }
        let at = |kind| Node::new(cases.range, kind);
        let (mut rest, mut tested, mut otherwise) = (at(Kind::Null), Vec::new(), None);
        for case in cases.children().into_iter().rev() {
            let Kind::Other(what, parts) = &case.kind else { return None };
            let (test, statements) = parts.split_at_checked(usize::from(*what == "switch_case"))?;
            rest = at(Kind::Block(statements.iter().cloned().chain([rest]).collect()));
            let once = at(Kind::List([at(Kind::Null)].into()));
            let way = at(each(name(cases.range, "%round"), once, rest.clone()));
            match test.first() {
                Some(test) => tested.push((binary(&value, "==", test.clone()), way)),
                None => otherwise = Some(way),
            }
        }
        let chain = tested.into_iter().fold(otherwise, |otherwise, (condition, then)| {
            Some(at(Kind::If {
                condition: condition.into(),
                then: then.into(),
                otherwise: otherwise.map(Arc::new),
            }))
        });
        Some(chain?.kind)
    }

    fn function(&mut self, node: &Node, function: &Function) -> Kind {
        let mut words = self.text[node.range].split(|it: char| !it.is_alphanumeric());
        let is_async = words.find(|it| !["export", "default"].contains(it)) == Some("async");
        let outer = std::mem::replace(&mut self.is_async, is_async);
        let parameter = |it: &Parameter| Parameter {
            target: self.node(&it.target),
            default: it.default.as_ref().map(|it| self.node(it)),
            takes: it.takes,
        };
        let parameters = function.parameters.iter().map(parameter).collect();
        let body = self.node(&function.body);
        self.is_async = outer;
        Kind::Function(Function { parameters, body, ..function.clone() }.into())
    }

    /// The same, with its parts prepared.
    fn parts(&mut self, node: &Node) -> Kind {
        match &node.kind {
            Kind::Template(all) => Kind::Template(self.all(all)),
            Kind::List(all) => Kind::List(self.all(all)),
            Kind::Block(all) => Kind::Block(self.all(all)),
            Kind::Other(what, all) => Kind::Other(what, self.all(all)),
            Kind::Member(object, name) => Kind::Member(self.shared(object), name.clone()),
            Kind::Index(object, index) => Kind::Index(self.shared(object), self.shared(index)),
            Kind::Call(it) => call(node.range, self.node(&it.callee), self.all(&it.arguments)).kind,
            Kind::Map(entries) => {
                let entry =
                    |it: &Entry| Entry { key: self.node(&it.key), value: self.node(&it.value) };
                Kind::Map(entries.iter().map(entry).collect())
            }
            Kind::Function(function) => self.function(node, function),
            // Its methods are not followed.
            Kind::Class(_) => Kind::Other("class", [].into()),
            Kind::Assign { target, value, declares } => Kind::Assign {
                target: self.shared(target),
                value: self.shared(value),
                declares: *declares,
            },
            Kind::If { condition, then, otherwise } => Kind::If {
                condition: self.shared(condition),
                then: self.shared(then),
                otherwise: otherwise.as_ref().map(|it| self.shared(it)),
            },
            Kind::For { target, items, body, .. } => {
                each(self.node(target), self.node(items), self.node(body))
            }
            Kind::Try { body, handlers } => {
                Kind::Try { body: self.shared(body), handlers: self.all(handlers) }
            }
            Kind::Return(value) => Kind::Return(value.as_ref().map(|it| self.shared(it))),
            Kind::Spread(value) => Kind::Spread(self.shared(value)),
            Kind::Await(value) => Kind::Await(self.shared(value)),
            Kind::Not(value) => Kind::Not(self.shared(value)),
            Kind::Binary(left, operator, right) => {
                Kind::Binary(self.shared(left), operator.clone(), self.shared(right))
            }
            leaf => leaf.clone(),
        }
    }
}
