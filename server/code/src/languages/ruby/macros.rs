//! Calls that load files, declare members or change their visibility.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::syntax::{Call, word};
use super::{Place, Reader, TOP};
use crate::facts::{
    Binds, Definition, DefinitionKind, Import, Overrides, Parameter, Passed, Signature, Visibility,
};
use crate::range;

/// Their blocks run with some other object as `self`.
const REBINDERS: [&str; 7] = [
    "instance_eval",
    "instance_exec",
    "class_eval",
    "class_exec",
    "module_eval",
    "refine",
    "configure",
];

/// Active Record's, whose names nothing else in a model may have.
fn is_record(name: &str) -> bool {
    matches!(name, "scope" | "has_many" | "has_one" | "belongs_to" | "has_and_belongs_to_many")
}

impl<'a> Reader<'a> {
    pub(super) fn declaration(&mut self, node: Node<'a>) {
        let place = self.place();
        if self.done.contains(&node.id()) || (node.kind() == "identifier" && !place.defines) {
            return;
        }
        let Some(call) = Call::of(self.file, node) else { return };
        let is_own = call.receiver.is_none_or(|it| it.kind() == "self");
        let is_anonymous = call
            .receiver
            .is_some_and(|it| matches!(self.file.text_of(it), "Class" | "Module" | "Struct"));
        if let Some(block) = call.block.filter(|_| is_anonymous || REBINDERS.contains(&call.name)) {
            self.wrapped.entry(block.id()).or_insert(Place {
                defines: false,
                is_foreign: true,
                ..place
            });
        }
        if let Some(owner) = place.owner.filter(|_| {
            matches!(
                call.name,
                "class_eval"
                    | "module_eval"
                    | "const_set"
                    | "define_method"
                    | "define_singleton_method"
            )
        }) {
            self.facts.definitions[owner].is_open = true;
        }
        match (call.name, place.owner) {
            ("require" | "require_relative" | "require_dependency" | "load" | "autoload", _)
                if is_own =>
            {
                self.require(&call)
            }
            (_, Some(owner)) if is_own && place.defines => self.member_macro(&call, owner),
            (_, Some(owner)) if is_own && call.name.starts_with("attr_") => {
                self.facts.definitions[owner].is_open = true
            }
            _ => {}
        }
    }

    fn require(&mut self, call: &Call<'a>) {
        let Some(&argument) = call.arguments.get(usize::from(call.name == "autoload")) else {
            return;
        };
        let expanded = Call::of(self.file, argument)
            .filter(|it| it.name == "expand_path" && it.arguments.len() == 2);
        let literal = expanded.as_ref().map_or(argument, |it| it.arguments[0]);
        let Some(path) =
            word(self.file, literal).filter(|it| literal.kind() == "string" && !it.is_empty())
        else {
            return;
        };
        let start = match expanded.map(|it| self.file.text_of(it.arguments[1])) {
            Some("__FILE__") => "./_/",
            Some("__dir__" | "File.dirname(__FILE__)") => "./",
            Some(_) => return,
            None if call.name == "load" && !path.ends_with(".rb") => return,
            None if call.name == "require_relative" => "./",
            None => "",
        };
        let is_lazy = call.name == "autoload" || !self.place().defines;
        let import = Import::new(&format!("{start}{path}"), Binds::Nothing, range(literal));
        self.facts.imports.push(Import { is_lazy, ..import });
    }

    fn member_macro(&mut self, call: &Call<'a>, owner: usize) {
        let (place, words) = (self.place(), call.words());
        match call.name {
            "public" | "public_class_method" => self.show(call, owner, Visibility::Public),
            // Subclasses and includers call these from other files.
            "private" | "protected" | "private_class_method" | "private_constant" => {
                self.show(call, owner, Visibility::Internal)
            }
            "module_function" if call.arguments.is_empty() => {
                let last = self.scopes.len() - 1;
                self.scopes[last].place =
                    Place { is_static: true, visibility: Visibility::Public, ..place };
            }
            "module_function" => self.show(call, owner, Visibility::Public),
            "include" | "extend" | "prepend" => {
                call.arguments
                    .iter()
                    .filter(|it| it.kind() != "self")
                    .for_each(|it| self.inherit(owner, *it));
            }
            "included" | "class_methods" | "prepended" => {
                let inner = Place {
                    is_static: call.name == "class_methods",
                    visibility: Visibility::Public,
                    ..place
                };
                self.wrapped.extend(call.block.map(|it| (it.id(), inner)));
            }
            "attr" | "attr_reader" | "mattr_reader" | "cattr_reader" => {
                self.attributes(owner, call, &[""])
            }
            "attr_writer" | "mattr_writer" | "cattr_writer" => self.attributes(owner, call, &["="]),
            "attr_accessor" | "mattr_accessor" | "cattr_accessor" | "class_attribute" => {
                self.attributes(owner, call, &["", "="])
            }
            "delegate" if call.option("prefix").is_none() && !words.is_empty() => {
                words.iter().for_each(|it| self.untyped(owner, call.node, *it));
            }
            "before_action"
            | "before_filter"
            | "prepend_before_action"
            | "append_before_action"
            | "around_action"
            | "skip_before_action"
            | "skip_before_filter"
            | "allow_unauthenticated_access" => self.filter(call, owner),
            "def_delegators" => {
                words.iter().skip(1).for_each(|it| self.untyped(owner, call.node, *it))
            }
            "def_delegator" => {
                words.last().into_iter().for_each(|it| self.untyped(owner, call.node, *it))
            }
            name if is_record(name)
                || matches!(name, "alias_method" | "define_method" | "define_singleton_method") =>
            {
                let first = words.first().filter(|it| Some(&it.1) == call.arguments.first());
                first.into_iter().for_each(|it| self.untyped(owner, call.node, *it));
            }
            // A macro that we do not know may write methods.
            _ => {
                self.facts.definitions[owner].is_open |= !call.arguments.is_empty()
                    && !words.is_empty()
                    && call.node.parent().is_some_and(|it| it.kind() == "body_statement")
            }
        }
    }

    fn show(&mut self, call: &Call<'a>, owner: usize, visibility: Visibility) {
        let (place, last) = (self.place(), self.scopes.len() - 1);
        if call.arguments.is_empty() {
            let is_bare = matches!(call.name, "public" | "private" | "protected");
            if is_bare && call.node.parent().is_some_and(|it| it.kind() == "body_statement") {
                self.scopes[last].place.visibility = visibility;
            }
            return;
        }
        self.wrapped
            .extend(call.arguments.iter().map(|it| (it.id(), Place { visibility, ..place })));
        let is_static = place.is_static || call.name.ends_with("class_method");
        for (name, _) in call.words() {
            for at in self.members.get(&(Some(owner), name.into())).into_iter().flatten() {
                let member = &mut self.facts.definitions[*at];
                if member.is_static == is_static {
                    member.visibility = visibility;
                }
            }
        }
    }

    fn declared(&self, statement: Node<'a>, name: &str, at: Node<'a>) -> Definition {
        let place = self.wrapped.get(&statement.id()).copied().unwrap_or(self.place());
        Definition {
            visibility: place.visibility,
            is_static: place.is_static,
            overrides: if statement
                .child_by_field_name("method")
                .is_some_and(|it| is_record(self.file.text_of(it)))
            {
                Overrides::No
            } else {
                Overrides::Maybe
            },
            header: Call::of(self.file, statement).map_or(range(statement), |it| it.head()),
            ..Definition::new(name, DefinitionKind::Method, range(at), range(at))
        }
    }

    /// A method whose parameters are not written here.
    fn untyped(&mut self, owner: usize, statement: Node<'a>, (name, at): (&str, Node<'a>)) {
        self.define(Some(owner), self.declared(statement, name, at));
    }

    pub(super) fn attributes(&mut self, owner: usize, call: &Call<'a>, endings: &[&str]) {
        let words = call.words();
        self.facts.definitions[owner].is_open |= words.len() < call.arguments.len();
        for (name, at) in words {
            for ending in endings {
                let value = Parameter {
                    name: "value".into(),
                    passed: Passed::ByPosition,
                    ty: None,
                    default: None,
                    is_optional: false,
                };
                let signature = Signature {
                    parameters: Vec::from_iter((*ending == "=").then_some(value)),
                    ..Signature::default()
                };
                let declared = self.declared(call.node, &format!("{name}{ending}"), at);
                self.define(Some(owner), Definition { signatures: vec![signature], ..declared });
            }
        }
    }

    pub(super) fn alias(&mut self, node: Node<'a>) {
        let (place, Some(name)) = (self.place(), node.child_by_field_name("name")) else { return };
        self.done.insert(name.id());
        if let Some(owner) = place.owner.filter(|_| place.defines) {
            self.untyped(owner, node, (self.file.text_of(name).trim_start_matches(':'), name));
        }
    }

    /// A definition's names from the top, which mean it with all that reopens it.
    pub(super) fn absolute(&self, at: usize) -> Vec<SmolStr> {
        let names = self.facts.names_of(at);
        [vec![format!("{TOP}{}", names[0]).into()], names].concat()
    }
}
