//! Chains of constants and calls.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::syntax::{Call, constant, word};
use super::{Place, Reader, TOP};
use crate::facts::{Arguments, Binds, DefinitionKind, Import, Reference, Segment, Then};
use crate::range;

/// Ruby's own, which are no package.
const CORE: [&str; 44] = [
    "Array",
    "BasicObject",
    "Class",
    "Comparable",
    "Complex",
    "Data",
    "Dir",
    "Encoding",
    "Enumerable",
    "Enumerator",
    "Errno",
    "Exception",
    "FalseClass",
    "Fiber",
    "File",
    "Float",
    "Hash",
    "Integer",
    "Kernel",
    "Marshal",
    "Math",
    "Method",
    "Module",
    "Mutex",
    "NilClass",
    "Numeric",
    "Object",
    "ObjectSpace",
    "Proc",
    "Process",
    "Queue",
    "Random",
    "Range",
    "Rational",
    "Regexp",
    "Set",
    "Signal",
    "String",
    "Struct",
    "Symbol",
    "Thread",
    "Time",
    "TrueClass",
    "Warning",
];
const CORE_ERRORS: [&str; 12] = [
    "Argument",
    "IO",
    "Index",
    "Key",
    "Load",
    "Name",
    "NoMethod",
    "NotImplemented",
    "Range",
    "Runtime",
    "Standard",
    "Type",
];

/// Any object can call these on itself, with or without a method of its own.
const KERNEL: [&str; 26] = [
    "abort",
    "binding",
    "caller",
    "caller_locations",
    "catch",
    "display",
    "exec",
    "exit",
    "fail",
    "fork",
    "format",
    "gets",
    "load",
    "loop",
    "method",
    "open",
    "print",
    "puts",
    "raise",
    "rand",
    "require",
    "select",
    "send",
    "sleep",
    "system",
    "warn",
];

impl<'a> Reader<'a> {
    pub(super) fn chain(&mut self, outermost: Node<'a>, place: Place) {
        if self.done.contains(&outermost.id()) {
            return;
        }
        let (mut node, mut tail) = (outermost, Vec::new());
        while let Some(receiver) = node.child_by_field_name("receiver") {
            tail.push(self.call(node));
            node = receiver;
        }
        tail.reverse();
        let text = self.file.text_of(node);
        let local = self.locals.at(text, range(node)).map(|it| it.ty.clone());
        let mut segments = match (node.kind(), local) {
            ("identifier" | "instance_variable", Some(ty)) => {
                Segment::instance_of(&self.qualified(ty, place))
            }
            ("identifier" | "call", _) => {
                let call = self.call(node);
                let owner = self.receiver(&call.name, place);
                [owner, vec![call]].concat()
            }
            ("self", _) if place.owner.is_some() => {
                self.receiver(tail.first().map_or("", |it| &it.name), place)
            }
            _ => self.path(node, place).unwrap_or_else(|| {
                vec![Segment::literal_if(
                    node.kind(),
                    &["array", "hash", "integer", "string", "string_array", "symbol_array"],
                )]
            }),
        };
        // `User.new(1)` is a call of the class.
        if let Some((class, first)) = segments.last_mut().zip(tail.first())
            && first.name == "new"
            && class.then == Then::Nothing
        {
            class.then = tail.remove(0).then;
        }
        segments.append(&mut tail);
        self.facts.references.extend(Reference::new(segments));
    }

    /// What a call without a receiver is a member of. Nothing at the top of a file.
    fn receiver(&self, name: &str, place: Place) -> Vec<Segment> {
        let Some(owner) = place.owner.filter(|_| !place.is_foreign) else {
            return Vec::from_iter(place.is_foreign.then(Segment::unknown));
        };
        // What a mixin does not define, the class that includes it may.
        let is_mixin =
            self.facts.definitions[owner].kind == DefinitionKind::Module && !place.is_static;
        let is_known = !(is_mixin || KERNEL.contains(&name))
            || self.members.contains_key(&(Some(owner), name.into()));
        Segment::instance_of(&if is_known { self.absolute(owner) } else { Vec::new() })
    }

    /// From the top, if this file shows where the constant is.
    fn qualified(&self, names: Vec<SmolStr>, place: Place) -> Vec<SmolStr> {
        match names.first().and_then(|it| self.holder_of(it, place.owner)) {
            Some(Some(holder)) => [self.absolute(holder), names].concat(),
            Some(None) => [vec![format!("{TOP}{}", names[0]).into()], names].concat(),
            None => names,
        }
    }

    fn path(&mut self, node: Node<'a>, place: Place) -> Option<Vec<Segment>> {
        if node.kind() == "scope_resolution" {
            self.done.extend(node.child_by_field_name("name").map(|it| it.id()));
        }
        let (written, _) = constant(node)?;
        self.done.extend(
            std::iter::successors(Some(node), |it| it.child_by_field_name("scope"))
                .chain(written.clone())
                .map(|it| it.id()),
        );
        let names = self.qualified(self.names(node)?, place);
        let implied = names[..names.len() - written.len()]
            .iter()
            .map(|it| Segment::new(it, Default::default()));
        let segments: Vec<Segment> = implied
            .chain(written.iter().map(|it| Segment::new(self.file.text_of(*it), range(*it))))
            .collect();
        let root = self.file.text_of(written[0]);
        let is_core = CORE.contains(&root)
            || root.strip_suffix("Error").is_some_and(|it| CORE_ERRORS.contains(&it));
        let is_value = written.len() == 1 && !root.contains(char::is_lowercase);
        let is_here = written.len() == 1 && self.holder_of(root, place.owner).is_some();
        let specifier: String = self.file.text_of(node).split_whitespace().collect();
        if !is_core
            && !is_value
            && !is_here
            && self.imported.insert((place.owner, specifier.clone()))
        {
            let import = Import::new(&specifier, Binds::Nothing, range(written[written.len() - 1]));
            self.facts.imports.push(Import { is_type_only: true, is_lazy: true, ..import });
        }
        Some(segments)
    }

    fn call(&mut self, node: Node<'a>) -> Segment {
        self.done.insert(node.id());
        let Some(call) = Call::of(self.file, node) else { return Segment::unknown() };
        let name = node.child_by_field_name("method").unwrap_or(node);
        self.done.insert(name.id());
        if self.setters.contains(&name.id()) {
            return Segment::new(&format!("{}=", call.name), range(name));
        }
        let mut all = Arguments::default();
        for argument in call.arguments {
            match (argument.kind(), argument.child_by_field_name("key")) {
                ("block_argument", _) => {}
                ("splat_argument" | "hash_splat_argument" | "forward_argument", _) => {
                    all.is_open = true
                }
                ("pair", Some(key)) => match word(self.file, key) {
                    Some(key) => all.named.push(key.into()),
                    None => all.is_open = true,
                },
                ("identifier" | "instance_variable" | "call", _) => {
                    let last = argument.child_by_field_name("method").unwrap_or(argument);
                    all.positional.push(self.file.text_of(last).trim_start_matches('@').into());
                }
                _ => all.positional.push(SmolStr::default()),
            }
        }
        Segment { then: Then::Call(Box::new(all)), ..Segment::new(call.name, range(name)) }
    }
}
