//! The attributes of an item, read from their text.

use tree_sitter::Node;

use crate::Parsed;
use crate::languages::compiled::{field, http_method};

#[derive(Clone, Default)]
pub(super) struct Attributes<'a>(pub Vec<Attribute<'a>>);

#[derive(Clone)]
pub(super) struct Attribute<'a> {
    pub node: Node<'a>,
    /// The last name of its path.
    pub name: &'a str,
    /// What follows the name.
    pub rest: &'a str,
}

impl<'a> Attribute<'a> {
    pub(super) fn of(file: &Parsed<'a>, node: Node<'a>) -> Option<Self> {
        let inner = node.named_child(0)?;
        let name = file.text_of(inner.named_child(0)?).rsplit("::").next()?;
        let rest = field(inner, "arguments").or(field(inner, "value"));
        Some(Self { node, name, rest: rest.map_or("", |it| file.text_of(it)) })
    }

    pub(super) fn strings(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.rest.split('"').skip(1).step_by(2)
    }
}

impl<'a> Attributes<'a> {
    pub(super) fn get(&self, name: &str) -> Option<&Attribute<'a>> {
        self.0.iter().find(|it| it.name == name)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub(super) fn is_route(&self) -> bool {
        self.0.iter().any(|it| it.name == "route" || http_method(it.name).is_some())
    }

    pub(super) fn is_hidden(&self) -> bool {
        self.0.iter().any(|it| it.name == "doc" && it.rest == "(hidden)")
    }

    pub(super) fn is_for_tests(&self) -> bool {
        let is_test = |rest: &str| rest == "(test)" || rest.starts_with("(all(test,");
        self.0.iter().any(|it| it.name == "test" || (it.name == "cfg" && is_test(it.rest)))
    }

    /// Those under a `cfg_attr` too.
    pub(super) fn derives(&self) -> impl Iterator<Item = &'a str> {
        let lists = self.0.iter().filter_map(|it| match it.name {
            "derive" => it.rest.strip_prefix('('),
            "cfg_attr" => Some(it.rest.split_once("derive(")?.1),
            _ => None,
        });
        let paths = lists.flat_map(|it| it.split(')').next().unwrap_or_default().split(','));
        paths.filter_map(|it| it.rsplit("::").next()).map(str::trim).filter(|it| !it.is_empty())
    }
}
