//! Types: which one a declaration names, and how it is spelt.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use crate::facts::Signature;
use crate::languages::compiled::{MOST_DEPTH, field, names_of, parameter, respelled};
use crate::{parts, range};

/// A method call goes through these to what they hold.
const POINTERS: [&str; 8] = ["Box", "Arc", "Rc", "Cow", "Pin", "LazyLock", "Lazy", "MutexGuard"];

impl<'a> Reader<'a> {
    /// The type whose members a value has, once any `Option` or `Result` is taken off.
    pub(super) fn type_names(&self, ty: Node<'a>) -> Vec<SmolStr> {
        let inner = |it: &Node<'a>| match it.kind() {
            "generic_type" if self.is_wrapper(*it, &POINTERS) || self.is_fallible(*it) => {
                parts(field(*it, "type_arguments")?).into_iter().find(|it| it.kind() != "lifetime")
            }
            "reference_type" => field(*it, "type"),
            "dynamic_type" | "abstract_type" => field(*it, "trait"),
            "bounded_type" => it.named_child(0),
            _ => None,
        };
        self.named(std::iter::successors(Some(ty), inner).last().unwrap_or(ty))
    }

    /// The names of a path with any arguments. Nothing for another type.
    pub(super) fn named(&self, ty: Node<'a>) -> Vec<SmolStr> {
        let ty = field(ty, "type").filter(|_| ty.kind().starts_with("generic_type")).unwrap_or(ty);
        if ty.kind().ends_with("identifier") { names_of(&self.path(ty)) } else { Vec::new() }
    }

    fn last_name(&self, generic: Node<'a>) -> &'a str {
        field(generic, "type").map_or("", |it| self.file.text_of(field(it, "name").unwrap_or(it)))
    }

    fn is_wrapper(&self, generic: Node<'a>, names: &[&str]) -> bool {
        names.contains(&self.last_name(generic))
    }

    fn is_fallible(&self, generic: Node<'a>) -> bool {
        self.is_wrapper(generic, &["Option"]) || self.last_name(generic).ends_with("Result")
    }

    /// Without paths and lifetimes, which can change while the type stays. Nothing if it is generic.
    pub(super) fn spelling(&self, ty: Node<'a>) -> Option<SmolStr> {
        self.spell(ty, 0).map(Into::into)
    }

    fn spell(&self, node: Node<'a>, depth: usize) -> Option<String> {
        let (text, spell) = (self.file.text_of(node), |it| self.spell(it, depth + 1));
        Some(match node.kind() {
            _ if depth > MOST_DEPTH => return None,
            "abstract_type" | "macro_invocation" | "bracketed_type" | "identifier" => return None,
            "lifetime" | "line_comment" | "block_comment" => String::new(),
            "scoped_type_identifier" => {
                // `Self::Item` and `T::Item` stand for some other type.
                let owner = self.file.text_of(field(node, "path")?).rsplit("::").next()?;
                (!owner.starts_with(|it: char| it.is_uppercase() || it == '<')).then_some(())?;
                self.file.text_of(field(node, "name")?).into()
            }
            "type_identifier" if text == "Self" => {
                match self.holders.iter().rfind(|it| !it.own_type.is_empty()) {
                    Some(holder) if field(holder.node, "type_parameters").is_some() => return None,
                    Some(holder) => holder.own_type.last()?.to_string(),
                    None => text.into(),
                }
            }
            "type_identifier" if self.locals.at(text, range(node)).is_some() => return None,
            "type_identifier" => match self.plain_alias(text) {
                Some(target) => spell(target)?,
                None => text.into(),
            },
            "reference_type" => {
                let is_mutable = parts(node).iter().any(|it| it.kind() == "mutable_specifier");
                format!("&{}{}", if is_mutable { "mut " } else { "" }, spell(field(node, "type")?)?)
            }
            "type_arguments" => {
                let types = parts(node).into_iter().filter(|it| it.kind() != "lifetime");
                let types = types.map(spell).collect::<Option<Vec<String>>>()?;
                if types.is_empty() { String::new() } else { format!("<{}>", types.join(", ")) }
            }
            "parameter" => spell(field(node, "type")?)?,
            _ if node.child_count() == 0 => text.into(),
            _ => respelled(node, spell)?.trim_end_matches([' ', '+']).into(),
        })
    }

    /// What an alias of this file stands for, if that is a plain name.
    fn plain_alias(&self, name: &str) -> Option<Node<'a>> {
        let item = self.namespaces.item(&self.namespaces.absolute(&[name])?)?;
        field(item, "type").filter(|it| item.kind() == "type_item" && it.named_child_count() == 0)
    }

    pub(super) fn signature(&self, function: Node<'a>) -> Signature {
        let listed = field(function, "parameters").map(parts).unwrap_or_default();
        let listed = listed.into_iter().filter(|it| it.kind() == "parameter" && !is_receiver(*it));
        let each = listed.enumerate().map(|(place, it)| {
            let name = field(it, "pattern").map_or("", |it| self.file.text_of(it));
            parameter(
                name.trim_start_matches('_'),
                place,
                field(it, "type").and_then(|it| self.spelling(it)),
            )
        });
        let returns = field(function, "return_type");
        let is_future = returns.is_some_and(|it| self.file.text_of(it).contains("Future"));
        Signature {
            parameters: each.collect(),
            returns: returns
                .map_or(Some("()".into()), |it| self.spelling(it).filter(|_| !is_future)),
            is_async: is_future || self.has_modifier(function, "async"),
        }
    }

    pub(super) fn has_modifier(&self, function: Node<'a>, word: &str) -> bool {
        let modifiers = parts(function).into_iter().find(|it| it.kind() == "function_modifiers");
        modifiers.is_some_and(|it| self.file.text_of(it).contains(word))
    }
}

pub(super) fn is_receiver(parameter: Node<'_>) -> bool {
    parameter.kind() == "self_parameter"
        || field(parameter, "pattern").is_some_and(|it| it.kind() == "self")
}
