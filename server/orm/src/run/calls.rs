//! Calls of the file's own functions, and the way to the library for all others.

use forewarn_code::{Call, Entry, Function, Kind, Language, Node, Takes};

use super::flow::Exit;
use super::{Library, Run, unknown};

/// Methods that call a function for each item. The last ones are ActiveRecord's.
const LOOPS: [&str; 11] = [
    "each",
    "each_pair",
    "each_with_index",
    "forEach",
    "map",
    "collect",
    "flatMap",
    "flat_map",
    "times",
    "find_each",
    "in_batches",
];

impl Run {
    pub(super) fn closure(&mut self, node: &Node, function: &Function) -> Node {
        let function = Function { frame: self.variables.current, ..function.clone() };
        let name = function.name.clone();
        let value = Node::new(node.range, Kind::Function(function.into()));
        name.into_iter().for_each(|name| self.set(&name, value.clone()));
        value
    }

    pub(super) fn call(&mut self, library: &mut dyn Library, node: &Node, written: &Call) -> Node {
        let callee = self.callee(library, &written.callee);
        let (arguments, keywords) =
            (self.items(library, &written.arguments), self.entries(library, &written.keywords));
        let block = written.block.as_ref().map(|it| self.value(library, it));
        let call = Call { callee, arguments, keywords, block };
        if self.exit.is_some() || self.is_exhausted() {
            return unknown(node.range);
        }
        if let Some(function) = call.callee.as_function() {
            return self.follow(library, function, &call.arguments, &call.keywords);
        }
        if let Some(value) =
            self.iterate(library, &call).or_else(|| self.builtin(node.range, written, &call))
        {
            return value;
        }
        let node = Node::new(node.range, Kind::Call(call.into()));
        node.as_call().and_then(|call| library.call(self, &node, call)).unwrap_or(node)
    }

    /// Keeps its place in the code, and its name unless the file defines it.
    fn callee(&mut self, library: &mut dyn Library, written: &Node) -> Node {
        let is_ruby = self.language == Language::Ruby;
        let own = match &written.kind {
            Kind::Member(object, name) if matches!(object.as_name(), Some("self" | "this")) => {
                self.get(name).filter(|it| it.as_function().is_some())
            }
            _ => written.dotted().and_then(|it| self.get(&it)),
        };
        match (own.filter(|it| !is_ruby || it.as_function().is_some()), &written.kind) {
            (Some(own), _) => Node { range: written.range, ..own },
            (None, Kind::Name(_)) => written.clone(),
            (None, Kind::Member(object, name)) => {
                let object = self.value(library, object);
                let method = object.get(name).or((&**name == "call" && is_ruby).then_some(&object));
                let method = method.filter(|it| it.as_function().is_some()).cloned();
                method.unwrap_or_else(|| {
                    Node::new(written.range, Kind::Member(object.into(), name.clone()))
                })
            }
            (None, _) => self.value(library, written),
        }
    }

    /// Follows a function or block, and gives its value. Anything else gives an unknown one.
    pub fn invoke(
        &mut self,
        library: &mut dyn Library,
        function: &Node,
        arguments: &[Node],
    ) -> Node {
        match function.as_function() {
            Some(function) => self.follow(library, function, arguments, &[]),
            None => unknown(function.range),
        }
    }

    /// Follows a function that may be called any number of times, with arguments that are not known.
    pub fn invoke_perhaps(&mut self, library: &mut dyn Library, function: &Node) {
        let count = function.as_function().map_or(0, |it| it.parameters.len());
        self.repeatedly(library, function, |run, library| {
            let value = run.invoke(library, function, &vec![unknown(function.range); count]);
            library.awaited(run, value);
        });
    }

    fn follow(
        &mut self,
        library: &mut dyn Library,
        function: &Function,
        arguments: &[Node],
        keywords: &[Entry],
    ) -> Node {
        // A recursion whose end cannot be decided has shown all that it does after two rounds.
        let (body, outer) = (function.body.range, self.entered.len());
        if self.entered.iter().filter(|it| **it == body).count() == 2 {
            return unknown(body);
        }
        self.entered.extend(library.out().is_conditional.then_some(body));
        let (frame, may_have_returned) = (self.variables.current, self.doubt.may_have_returned);
        self.variables.enter(function.frame);
        self.bind(library, function, arguments, keywords);
        let mut value = self.value(library, &function.body);
        self.variables.current = frame;
        self.entered.truncate(outer);
        // In Ruby, `return` in a block leaves the method around it.
        if self.language == Language::Ruby && function.name.is_none() {
            return value;
        }
        if let Some(Exit::Return(returned)) = self.exit.take_if(|it| matches!(it, Exit::Return(_)))
        {
            value = returned;
        } else if self.language != Language::Ruby {
            library.discarded(self, &value);
            value.kind = Kind::Null;
        }
        if self.doubt.may_have_returned && !may_have_returned {
            value = unknown(library.awaited(self, value).range);
        }
        self.doubt.may_have_returned = may_have_returned;
        self.tell_doubt(library);
        value
    }

    fn bind(
        &mut self,
        library: &mut dyn Library,
        function: &Function,
        arguments: &[Node],
        keywords: &[Entry],
    ) {
        let parameters = &function.parameters;
        let is_spread = |it: &Node| matches!(it.kind, Kind::Spread(_));
        let is_open = arguments.iter().chain(keywords.iter().map(|it| &it.key)).any(is_spread);
        let is_named =
            |entry: &&Entry| parameters.iter().any(|it| it.target.as_name() == entry.key.as_str());
        let others: Vec<Entry> = keywords.iter().filter(|it| !is_named(it)).cloned().collect();
        let others = Node::new(function.body.range, Kind::Map(others.into()));
        // Ruby hands keywords as one last hash to a method that takes none.
        let takes_keywords =
            parameters.iter().any(|it| matches!(it.takes, Takes::Keyword | Takes::OtherKeywords));
        let is_hash = self.language == Language::Ruby && !takes_keywords && !keywords.is_empty();
        let mut positional = arguments.iter().chain(is_hash.then_some(&others)).cloned();
        for parameter in parameters {
            let range = parameter.target.range;
            let named = || Entry::find(keywords, parameter.target.as_name()?).cloned();
            let given = match parameter.takes {
                _ if is_open => Some(unknown(range)),
                Takes::One => positional.next().or_else(named),
                Takes::Keyword => named(),
                Takes::Rest => Some(Node::new(range, Kind::List(positional.by_ref().collect()))),
                Takes::OtherKeywords => Some(others.clone()),
            };
            let value = given.or_else(|| Some(self.value(library, parameter.default.as_ref()?)));
            let value = value.unwrap_or_else(|| Node::new(range, Kind::Null));
            match parameter.target.as_name() {
                Some(name) => self.set(name, value),
                None => self.assign(library, &parameter.target, value, true),
            }
        }
    }

    fn iterate(&mut self, library: &mut dyn Library, call: &Call) -> Option<Node> {
        let (name, items) = (call.name().filter(|it| LOOPS.contains(it))?, call.receiver()?);
        let function = call.block.as_ref().or(call.arguments.first())?;
        let count = function.as_function()?.parameters.len();
        let takes_apart = self.language == Language::Ruby && count > 1 && name != "each_with_index";
        let mut position = 0;
        let values = self.each(library, items, function, |run, library, item| {
            let index = Node::new(item.range, Kind::Number(position.to_string().into()));
            position += 1;
            let arguments = match item.as_list() {
                Some(parts) if takes_apart => parts.to_vec(),
                _ if item == unknown(items.range) => vec![item; count],
                _ => vec![item, index],
            };
            let value = run.invoke(library, function, &arguments);
            if name.contains("ach") {
                library.discarded(run, &value);
            }
            value
        });
        Some(match values.as_list() {
            Some(_) if name.contains("ach") => Node::new(items.range, Kind::Null),
            Some(lists) if name.starts_with("flat") => {
                let flat =
                    lists.iter().flat_map(|it| it.as_list().unwrap_or(std::slice::from_ref(it)));
                Node::new(values.range, Kind::List(flat.cloned().collect()))
            }
            _ => values,
        })
    }
}
