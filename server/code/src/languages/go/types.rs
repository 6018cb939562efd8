//! Types: which one a declaration names, and how it is spelt.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use super::references::is_built_in;
use crate::facts::{Binds, Parameter, Passed, Signature};
use crate::languages::compiled::{MOST_DEPTH, field, fields, parameter, respelled};
use crate::{parts, range};

/// Stands last in a local's type, for a slice, map or channel of that type.
pub(super) const MANY: &str = "[]";

impl<'a> Reader<'a> {
    /// The names of `T`, `*pkg.T` or `T[int]`. Nothing for any other type.
    pub(super) fn type_names(&self, node: Node<'a>) -> Vec<SmolStr> {
        let inner = |it: &Node<'a>| match it.kind() {
            "pointer_type" | "parenthesized_type" | "type_elem" => it.named_child(0),
            "generic_type" => field(*it, "type"),
            _ => None,
        };
        let node = std::iter::successors(Some(node), inner).last().unwrap_or(node);
        let text = self.file.text_of(node);
        match node.kind() {
            "type_identifier" | "identifier" if self.locals.at(text, range(node)).is_none() => {
                vec![text.into()]
            }
            "qualified_type" => text.split('.').map(|it| it.trim().into()).collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn local_type(&self, node: Node<'a>) -> Vec<SmolStr> {
        match element(node) {
            Some(element) => many(self.type_names(element)),
            None => self.type_names(node),
        }
    }

    /// Nothing if it has a type parameter or an unexported name, which may stand for the old type.
    pub(super) fn spelling(&self, node: Node<'a>) -> Option<SmolStr> {
        self.spell(node, 0).map(Into::into)
    }

    /// Without the names of parameters and results, which are no part of a type.
    fn spell(&self, node: Node<'a>, depth: usize) -> Option<String> {
        let text = self.file.text_of(node);
        let spell = |it: Node<'a>| self.spell(it, depth + 1);
        Some(match node.kind() {
            _ if depth > MOST_DEPTH => return None,
            "comment" => String::new(),
            "type_identifier" if self.locals.at(text, range(node)).is_some() => return None,
            "type_identifier" if self.aliases.contains_key(text) => {
                self.spell(self.aliases[text], depth + 4)?
            }
            "type_identifier" if !text.starts_with(char::is_uppercase) && !is_built_in(text) => {
                return None;
            }
            "type_identifier" if text == "uint8" => "byte".into(),
            "type_identifier" if text == "rune" => "int32".into(),
            "interface_type" if parts(node).is_empty() => "any".into(),
            "parenthesized_type" => spell(node.named_child(0)?)?,
            // A file may give a package any name.
            "qualified_type" => {
                let (package, name) = text.split_once('.')?;
                format!("{}.{name}", self.package_name(package))
            }
            "parameter_list" => {
                let each = declared(node).into_iter().map(|(_, it)| {
                    let dots = if it.kind().starts_with("variadic") { "..." } else { "" };
                    Some(format!("{dots}{}", spell(field(it, "type")?)?))
                });
                format!("({})", each.collect::<Option<Vec<String>>>()?.join(", "))
            }
            "function_type" => {
                let result = self.result(node, depth + 1)?;
                let result = if result == "()" { "" } else { &result };
                format!("func{} {result}", spell(field(node, "parameters")?)?).trim_end().into()
            }
            _ if node.child_count() == 0 => text.into(),
            _ => respelled(node, spell)?,
        })
    }

    fn package_name<'s>(&'s self, bound: &'s str) -> &'s str {
        let binds = Binds::Name(bound.into());
        let import = self.facts.imports.iter().find(|it| it.binds == binds);
        import.map_or(bound, |it| super::usual_name(&it.specifier))
    }

    fn result(&self, function: Node<'a>, depth: usize) -> Option<String> {
        let Some(result) = field(function, "result") else { return Some("()".into()) };
        let is_single = result.kind() == "parameter_list" && declared(result).len() == 1;
        self.spell(if is_single { first_result(function)? } else { result }, depth)
    }

    pub(super) fn signature(&self, function: Node<'a>) -> Signature {
        let listed = field(function, "parameters").map(declared).unwrap_or_default();
        let each = listed.into_iter().enumerate().map(|(place, (name, node))| {
            let ty = field(node, "type").and_then(|it| self.spelling(it));
            let plain = parameter(name.map_or("", |it| self.file.text_of(it)), place, ty);
            if node.kind().starts_with("variadic") {
                Parameter { passed: Passed::Rest, ..plain }
            } else {
                plain
            }
        });
        let returns = self.result(function, 0).map(Into::into);
        Signature { parameters: each.collect(), returns, ..Signature::default() }
    }
}

/// A larger number of the same family, or a channel that now goes both ways.
pub(super) fn is_widening(old: &str, new: &str) -> bool {
    const FAMILIES: [&[&str]; 4] = [
        &["int8", "int16", "int32", "int", "int64"],
        &["byte", "uint16", "uint32", "uint", "uint64"],
        &["float32", "float64"],
        &["complex64", "complex128"],
    ];
    let one_way = old.strip_prefix("<-chan ").or(old.strip_prefix("chan<- "));
    FAMILIES.iter().any(|all| all.iter().skip_while(|it| **it != old).any(|it| *it == new))
        || one_way.is_some() && one_way == new.strip_prefix("chan ")
}

pub(super) fn many(mut names: Vec<SmolStr>) -> Vec<SmolStr> {
    names.extend((!names.is_empty()).then(|| MANY.into()));
    names
}

/// The type of what a slice, array or map holds.
pub(super) fn element(ty: Node<'_>) -> Option<Node<'_>> {
    field(ty, if ty.kind() == "map_type" { "value" } else { "element" })
}

/// Each parameter's name with its declaration, which `a, b int` share.
pub(super) fn declared(list: Node<'_>) -> Vec<(Option<Node<'_>>, Node<'_>)> {
    let mut all = Vec::new();
    for declaration in parts(list) {
        let names = fields(declaration, "name");
        all.extend(names.is_empty().then_some((None, declaration)));
        all.extend(names.into_iter().map(|it| (Some(it), declaration)));
    }
    all
}

pub(super) fn first_result(function: Node<'_>) -> Option<Node<'_>> {
    let result = field(function, "result")?;
    if result.kind() == "parameter_list" {
        field(*parts(result).first()?, "type")
    } else {
        Some(result)
    }
}
