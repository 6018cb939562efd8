//! Classes, modules, methods and constants.

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::syntax::{Call, constant};
use super::{CONSTRUCTOR, Place, Reader, TOP};
use crate::facts::{
    Definition, DefinitionKind, Overrides, Parameter, Passed, Signature, Visibility, shape_of,
};
use crate::{parts, range};

const LITERALS: [&str; 6] = ["string", "integer", "float", "true", "false", "simple_symbol"];
/// Every object has these, or Ruby itself calls them, so nothing is lost with one.
const BUILT_IN: [&str; 20] = [
    "to_s",
    "inspect",
    "hash",
    "==",
    "===",
    "eql?",
    "<=>",
    "dup",
    "clone",
    "freeze",
    "to_json",
    "as_json",
    "respond_to?",
    "respond_to_missing?",
    "initialize_copy",
    "initialize_dup",
    "included",
    "extended",
    "inherited",
    "prepended",
];
/// They give an instance of their receiver: `new`, and Active Record's finders.
const BUILDERS: [&str; 6] = ["new", "find", "find_by", "find_by!", "create!", "find_or_create_by!"];
const MOST_DEPTH: usize = 32;

impl<'a> Reader<'a> {
    pub(super) fn define(&mut self, parent: Option<usize>, definition: Definition) -> usize {
        let at = self.facts.definitions.len();
        self.members.entry((parent, definition.name.clone())).or_default().push(at);
        self.facts.definitions.push(Definition { parent, ..definition });
        at
    }

    pub(super) fn namespace(&mut self, node: Node<'a>) {
        let (place, name) = (self.place(), node.child_by_field_name("name"));
        let superclass = node.child_by_field_name("superclass");
        let start = superclass.or(name).map_or(node.start_byte(), |it| it.end_byte());
        let kind =
            if node.kind() == "class" { DefinitionKind::Class } else { DefinitionKind::Module };
        let owner = name.filter(|_| !place.is_foreign).and_then(|it| self.constant(node, it, kind));
        if let Some(owner) = owner {
            let body = node.child_by_field_name("body").map(|it| self.file.text_of(it));
            let definition = &mut self.facts.definitions[owner];
            definition.header = TextRange::new(node.start_byte(), start);
            definition.shape = body.map_or(0, |it| shape_of(it, &definition.name));
            superclass
                .and_then(|it| it.named_child(0))
                .into_iter()
                .for_each(|it| self.inherit(owner, it));
        }
        let place = Place {
            owner,
            defines: owner.is_some(),
            is_static: false,
            is_foreign: owner.is_none(),
            visibility: Visibility::Public,
        };
        self.enter(TextRange::new(start, node.end_byte()), place, false);
    }

    /// Defines `A::B`. `A` may be a class or a module, so it stands there as an alias.
    fn constant(&mut self, node: Node<'a>, name: Node<'a>, kind: DefinitionKind) -> Option<usize> {
        let (names, is_absolute) =
            constant(name).filter(|it| it.0.len() + self.scopes.len() < MOST_DEPTH)?;
        self.done.extend(
            std::iter::successors(Some(name), |it| it.child_by_field_name("scope"))
                .chain(names.clone())
                .map(|it| it.id()),
        );
        let mut parent = self.place().owner.filter(|_| !is_absolute);
        if let [first, _, ..] = names[..]
            && !is_absolute
        {
            parent = self.holder_of(self.file.text_of(first), parent).unwrap_or(parent);
        }
        for (at, name) in names.iter().enumerate() {
            let kind = if at + 1 < names.len() { DefinitionKind::Alias } else { kind };
            parent = Some(self.define(
                parent,
                Definition::new(self.file.text_of(*name), kind, range(node), range(*name)),
            ));
        }
        parent
    }

    /// The class or module around in which this file defines a constant. `Some(None)` is the top.
    pub(super) fn holder_of(&self, name: &str, owner: Option<usize>) -> Option<Option<usize>> {
        let scopes = super::constants::nesting(&self.facts, owner).map(Some).chain([None]);
        scopes.into_iter().find(|it| self.members.contains_key(&(*it, name.into())))
    }

    /// A constant's names, as references and bases give them.
    pub(super) fn names(&self, node: Node<'_>) -> Option<Vec<SmolStr>> {
        let (names, is_absolute) = constant(node)?;
        let top = is_absolute.then(|| format!("{TOP}{}", self.file.text_of(names[0])).into());
        Some(top.into_iter().chain(names.iter().map(|it| self.file.text_of(*it).into())).collect())
    }

    /// From a constant, or from `Struct.new(:a)` and its like.
    pub(super) fn inherit(&mut self, owner: usize, base: Node<'a>) {
        if let Some(names) = self.names(base) {
            return self.facts.definitions[owner].bases.push(names);
        }
        self.facts.definitions[owner].is_open = true;
        let Some(call) = Call::of(self.file, base) else { return };
        match call.receiver.map(|it| self.file.text_of(it)) {
            Some("Struct") => self.attributes(owner, &call, &["", "="]),
            Some("Data") => self.attributes(owner, &call, &[""]),
            Some("Class") => {
                let base = call.arguments.first().and_then(|it| self.names(*it));
                self.facts.definitions[owner].bases.extend(base);
            }
            _ => {}
        }
    }

    pub(super) fn singleton(&mut self, node: Node<'a>) {
        let is_own = node.child_by_field_name("value").is_some_and(|it| self.is_owner(it));
        let place = self.place();
        let place = Place {
            is_static: true,
            defines: place.defines && is_own,
            is_foreign: !is_own,
            visibility: Visibility::Public,
            ..place
        };
        self.enter(range(node), place, false);
    }

    fn is_owner(&self, node: Node<'_>) -> bool {
        let name = self.place().owner.map(|it| &self.facts.definitions[it].name);
        name.is_some_and(|it| node.kind() == "self" || it == self.file.text_of(node))
    }

    pub(super) fn method(&mut self, node: Node<'a>) {
        let mut place = self.place();
        if let Some(object) = node.child_by_field_name("object") {
            let defines = place.defines && self.is_owner(object);
            place = Place { defines, is_static: true, visibility: Visibility::Public, ..place };
        }
        place.visibility =
            self.wrapped.remove(&node.id()).map_or(place.visibility, |it| it.visibility);
        let name = node.child_by_field_name("name");
        self.done.extend(
            name.iter().flat_map(|it| [*it, it.named_child(0).unwrap_or(*it)]).map(|it| it.id()),
        );
        if let Some(name) = name.filter(|_| place.defines) {
            self.define_method(node, name, place);
        }
        self.enter_code(
            node,
            Place { defines: false, is_foreign: place.is_foreign || !place.defines, ..place },
            false,
        );
    }

    fn define_method(&mut self, node: Node<'a>, name: Node<'a>, place: Place) {
        let text = self.file.text_of(name);
        let (text, kind) = match (place.owner, text) {
            (None, _) => (text, DefinitionKind::Function),
            (Some(owner), "method_missing" | "const_missing") => {
                return self.facts.definitions[owner].is_open = true;
            }
            (_, "name") if place.is_static => return,
            _ if BUILT_IN.contains(&text) => return,
            (_, "new") if place.is_static => (CONSTRUCTOR, DefinitionKind::Constructor),
            (_, CONSTRUCTOR) => (CONSTRUCTOR, DefinitionKind::Constructor),
            _ => (text, DefinitionKind::Method),
        };
        let listed = node.child_by_field_name("parameters");
        let mut words =
            self.file.text_of(node).split(|it: char| !it.is_alphanumeric() && it != '_');
        let overrides = if words.any(|it| it == "super") {
            Overrides::Yes
        } else if kind == DefinitionKind::Constructor
            || text.ends_with('=')
            || (listed.is_none() && !place.is_static)
        {
            // A framework's hooks and a table's columns look like this.
            Overrides::Maybe
        } else {
            Overrides::No
        };
        let definition = Definition {
            overrides,
            visibility: if kind == DefinitionKind::Constructor {
                Visibility::Public
            } else {
                place.visibility
            },
            header: TextRange::new(node.start_byte(), listed.unwrap_or(name).end_byte()),
            signatures: vec![self.signature(listed)],
            is_static: place.is_static,
            shape: node
                .child_by_field_name("body")
                .map_or(0, |it| shape_of(self.file.text_of(it), text)),
            ..Definition::new(text, kind, range(node), range(name))
        };
        self.define(place.owner, definition);
    }

    fn signature(&self, listed: Option<Node<'a>>) -> Signature {
        let mut parameters = Vec::new();
        for node in listed.map(parts).unwrap_or_default() {
            let ways: &[Passed] = match node.kind() {
                "identifier" | "optional_parameter" | "destructured_parameter" => {
                    &[Passed::ByPosition]
                }
                "keyword_parameter" => &[Passed::ByName],
                "splat_parameter" => &[Passed::Rest],
                "hash_splat_parameter" => &[Passed::OtherNames],
                "forward_parameter" => &[Passed::Rest, Passed::OtherNames],
                _ => &[],
            };
            let name = self.file.line_of(node.child_by_field_name("name").unwrap_or(node));
            let default = node.child_by_field_name("value").map(|it| self.file.line_of(it));
            parameters.extend(ways.iter().map(|&passed| Parameter {
                name: name.clone(),
                passed,
                ty: None,
                is_optional: default.is_some(),
                default: default.clone(),
            }));
        }
        // Ruby fills the required ones first, wherever they stand.
        parameters.sort_by_key(|it| !(it.has_position() && it.is_required()));
        Signature { parameters, ..Signature::default() }
    }

    pub(super) fn assignment(&mut self, node: Node<'a>) {
        let Some((left, right)) =
            node.child_by_field_name("left").zip(node.child_by_field_name("right"))
        else {
            return;
        };
        let call = Call::of(self.file, right);
        let built = call
            .as_ref()
            .filter(|it| BUILDERS.contains(&it.name))
            .and_then(|it| self.names(it.receiver?));
        if constant(left).is_none() {
            // `nil` is no value of another type.
            if right.kind() != "nil" || left.kind() != "instance_variable" {
                self.bind(left, built.unwrap_or_default());
            }
            return;
        }
        let place = self.place();
        let Some(at) = Some(left)
            .filter(|_| place.defines)
            .and_then(|it| self.constant(node, it, DefinitionKind::Variable))
        else {
            return;
        };
        let maker = call.as_ref().and_then(|it| Some((self.file.text_of(it.receiver?), it.name)));
        if matches!(maker, Some(("Struct" | "Class", "new") | ("Data", "define"))) {
            self.facts.definitions[at].kind = DefinitionKind::Class;
            self.inherit(at, right);
            let inner = Place {
                owner: Some(at),
                is_static: false,
                visibility: Visibility::Public,
                ..place
            };
            self.wrapped.extend(call.and_then(|it| it.block).map(|it| (it.id(), inner)));
            return;
        }
        let literal =
            call.filter(|it| it.name == "freeze").and_then(|it| it.receiver).unwrap_or(right);
        let value = LITERALS.contains(&literal.kind()).then(|| self.file.line_of(literal));
        let yields = self.names(right).or(built).unwrap_or_default();
        let definition = &mut self.facts.definitions[at];
        // A version is meant to change.
        (definition.value, definition.yields) =
            (value.filter(|_| !definition.name.ends_with("VERSION")), yields);
    }

    /// Gives a class with no superclass the constructor that it has without writing one.
    pub(super) fn complete(&mut self) {
        for at in 0..self.facts.definitions.len() {
            let class = &self.facts.definitions[at];
            let is_alone =
                class.kind == DefinitionKind::Class && class.header.end == class.name_range.end;
            // A mixin may bring another.
            let signatures = Vec::from_iter(class.bases.is_empty().then(Signature::default));
            if is_alone && !self.members.contains_key(&(Some(at), CONSTRUCTOR.into())) {
                let plain = Definition::new(
                    CONSTRUCTOR,
                    DefinitionKind::Constructor,
                    class.name_range,
                    class.name_range,
                );
                self.define(Some(at), Definition { header: class.header, signatures, ..plain });
            }
        }
    }
}
