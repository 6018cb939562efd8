//! Imports, and the blocks that make them conditional.

use tree_sitter::Node;

use super::Reader;
use super::syntax::Call;
use crate::facts::{Binds, Import, Visibility};
use crate::{parts, range};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Condition {
    /// `if TYPE_CHECKING:`
    Checking,
    /// `if __name__ == "__main__":`
    Script,
    /// A `try` that expects an import to fail.
    Attempt,
}

impl<'a> Reader<'a> {
    pub(super) fn condition(&mut self, node: Node<'a>) {
        let test = node.child_by_field_name("condition").map_or("", |it| self.file.text_of(it));
        let catches_import = |clause: &Node<'_>| {
            let caught = self.file.text_of(*clause).split(':').next().unwrap_or_default();
            caught.contains("ImportError") || caught.contains("ModuleNotFoundError")
        };
        let condition = match node.kind() {
            "try_statement" if parts(node).iter().skip(1).any(catches_import) => Condition::Attempt,
            _ if test.ends_with("TYPE_CHECKING") && !test.starts_with("not") => Condition::Checking,
            _ if test.starts_with("__name__ ==") && test.contains("__main__") => Condition::Script,
            _ => return,
        };
        let block = node.child_by_field_name("consequence").or(node.child_by_field_name("body"));
        self.conditions.extend(block.map(|it| (range(it), condition)));
    }

    pub(super) fn is_under(&self, condition: Condition) -> bool {
        self.conditions.iter().any(|it| it.1 == condition)
    }

    fn new_import(&self, specifier: &str, binds: Binds, node: Node<'_>) -> Import {
        let specifier: String = specifier.split([' ', '\\', '\r', '\n', '\t']).collect();
        Import {
            is_type_only: self.is_under(Condition::Checking),
            is_optional: self.is_under(Condition::Attempt),
            is_lazy: self.function_body().is_some() || self.is_under(Condition::Script),
            ..Import::new(&specifier, binds, range(node))
        }
    }

    pub(super) fn import(&mut self, node: Node<'a>) {
        let module = node.child_by_field_name("module_name");
        let from = module.map(|it| self.file.text_of(it));
        for item in parts(node).into_iter().filter(|it| Some(*it) != module) {
            let name = item.child_by_field_name("name").unwrap_or(item);
            let alias = item.child_by_field_name("alias");
            let (text, bound) = (self.file.text_of(name), alias.unwrap_or(name));
            let binds = match self.file.text_of(bound) {
                "*" => Binds::All,
                bound => Binds::Name(bound.into()),
            };
            let mut import = self.new_import(from.unwrap_or(text), binds, name);
            import.names.extend((from.is_some() && text != "*").then(|| text.into()));
            let bound = self.file.text_of(bound);
            // `import a as a` is the convention for a re-export.
            let is_offered =
                alias.is_some() && bound == text || from.is_some_and(|it| self.gathers(it));
            import.visibility = match is_offered {
                _ if import.is_lazy => Visibility::Private,
                true => self.visibility(bound),
                false => Visibility::Internal,
            };
            if self.holder().is_some() {
                self.store(alias.unwrap_or(name), Vec::new());
            }
            // `import a.b` binds `a`. The whole is a name too, since `a` may be a bare folder.
            if let Some((top, _)) = bound.split_once('.') {
                let (specifier, binds) = (top.into(), Binds::Name(top.into()));
                let implied = Import { specifier, binds, is_implied: true, ..import.clone() };
                self.facts.imports.push(implied);
                import.visibility = Visibility::Private;
            }
            self.facts.imports.push(import);
        }
    }

    /// Whether this is a package's `__init__` that takes names from its own modules.
    fn gathers(&self, module: &str) -> bool {
        let mut path = self.file.path.iter().rev();
        let is_package = path.next().is_some_and(|it| it == "__init__.py" || it == "__init__.pyi");
        let is_inside = |package| module.split('.').rev().skip(1).any(|it| package == it);
        let is_child = module.starts_with('.') && !module.starts_with("..");
        is_package && (is_child || path.next().is_some_and(is_inside))
    }

    pub(super) fn dynamic_import(&mut self, call: &Call<'a>) {
        if !matches!(call.name, "import_module" | "__import__") {
            return;
        }
        let Some(node) = call.argument(0, "name") else { return };
        let Some(name) = self.string(node).filter(|it| !it.is_empty()) else { return };
        let specifier = match call.argument(1, "package") {
            _ if !name.starts_with('.') => name.to_owned(),
            Some(it) if self.file.text_of(it) == "__package__" => name.to_owned(),
            Some(it) if self.file.text_of(it) == "__name__" => {
                if self.file.path.ends_with("__init__.py") { name.to_owned() } else { return }
            }
            package => match package.and_then(|it| self.string(it)) {
                Some(package) if !name.starts_with("..") => format!("{package}{name}"),
                _ => return,
            },
        };
        let import = Import { is_lazy: true, ..self.new_import(&specifier, Binds::Nothing, node) };
        self.facts.imports.push(import);
    }
}
