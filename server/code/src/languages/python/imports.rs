//! Imports, and which names a module means to offer.

use tree_sitter::Node;

use super::Reader;
use crate::facts::{Binds, Import, Visibility};
use crate::{parts, range};

impl<'a> Reader<'a> {
    pub(super) fn import(&mut self, node: Node<'a>) {
        let module = node.child_by_field_name("module_name");
        let is_checking = |it: Node<'_>| {
            it.child_by_field_name("condition")
                .is_some_and(|it| self.file.text_of(it).ends_with("TYPE_CHECKING"))
        };
        let is_type_only = node.parent().and_then(|it| it.parent()).is_some_and(is_checking);
        let is_lazy = !self.around.is_empty();
        for item in parts(node).into_iter().filter(|it| Some(*it) != module) {
            let name = item.child_by_field_name("name").unwrap_or(item);
            let (text, alias) = (
                self.file.text_of(name),
                item.child_by_field_name("alias").map(|it| self.file.text_of(it)),
            );
            let mut import = Import {
                is_type_only,
                is_lazy,
                ..Import::new(text, Binds::Name(alias.unwrap_or(text).into()), range(name))
            };
            // `import a as a` is the convention for a re-export.
            import.visibility = match (is_lazy, alias) {
                (true, _) => Visibility::Private,
                (_, Some(alias)) if alias == text => Visibility::Public,
                _ => Visibility::Internal,
            };
            match (module, text.split_once('.')) {
                (Some(module), _) if item.kind() == "wildcard_import" => {
                    (import.specifier, import.binds) =
                        (self.file.text_of(module).into(), Binds::All);
                }
                (Some(module), _) => {
                    (import.specifier, import.names) =
                        (self.file.text_of(module).into(), vec![text.into()])
                }
                // It loads `a.b`, but binds `a`.
                (None, Some((top, _))) if alias.is_none() => {
                    self.facts.imports.push(Import {
                        specifier: top.into(),
                        binds: Binds::Name(top.into()),
                        is_implied: true,
                        ..import.clone()
                    });
                    import.binds = Binds::Nothing;
                }
                (None, _) => {}
            }
            self.facts.imports.push(import);
        }
    }

    pub(super) fn list(&mut self, names: Option<Node<'_>>) {
        let items = names.filter(|it| matches!(it.kind(), "list" | "tuple")).map(parts);
        self.listed =
            items.map(|items| items.iter().filter_map(|it| self.names(*it).pop()).collect());
    }

    /// With `__all__`, it alone says what is public.
    pub(super) fn apply_listing(&mut self) {
        let Some(listed) = &self.listed else { return };
        let of =
            |name| if listed.contains(name) { Visibility::Public } else { Visibility::Internal };
        for definition in self.facts.definitions.iter_mut().filter(|it| it.parent.is_none()) {
            definition.visibility = of(&definition.name);
        }
        for import in self.facts.imports.iter_mut().filter(|it| !it.is_lazy) {
            if let Binds::Name(name) = &import.binds {
                import.visibility =
                    if listed.contains(name) { Visibility::Public } else { Visibility::Internal };
            }
        }
    }
}
