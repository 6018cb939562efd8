//! Which names may stand for a model.

use forewarn_code::parts;
use tree_sitter::Node;

use super::Reader;
use super::syntax::{Class, last_name};
use crate::data::orm::reading::Walk;
use crate::data::orm::reading::naming::{is_capitalised, namesake};
use crate::data::orm::reading::{Holds, Trail, all_of, child, is_in};

/// Their classes are no models of the project, whatever they are called.
const LIBRARIES: &str = "alembic collections dataclasses datetime decimal django email enum \
    fastapi flask http httpx pathlib pydantic requests rest_framework sqlalchemy sqlmodel \
    starlette threading typing unittest uuid werkzeug";
const MODEL_MODULES: &str = "database db entities model orm tables";
const LISTS: &str = "Collection DynamicMapped Iterable Iterator List Manager Query QuerySet \
    Sequence Set WriteOnlyMapped list set";

impl<'a> Reader<'a, '_> {
    /// Reads the imports and the models, before the code that uses them.
    pub(super) fn survey(&mut self, root: Node<'a>) {
        for import in all_of(root, "import_from_statement") {
            let Some(module) = child(import, "module_name") else { continue };
            for name in import.children_by_field_name("name", &mut import.walk()) {
                let name = self.text(child(name, "alias").unwrap_or(name));
                self.imports.insert(name, self.text(module));
            }
        }
        for node in all_of(root, "class_definition") {
            let Some(class) = Class::of(self.source, node) else { continue };
            match self.django_model(&class).or_else(|| self.sqlalchemy_model(&class)) {
                Some(model) => self.facts.models.push(model),
                None => drop(self.plain_classes.insert(class.name.text)),
            }
        }
        for function in parts(root).into_iter().map(|it| child(it, "definition").unwrap_or(it)) {
            if let (Some(name), Some(result)) =
                (child(function, "name"), child(function, "return_type"))
            {
                self.results.declare(self.text(name), self.annotated(result));
            }
        }
    }

    /// `User` or `models.User`. In `schemas.User` it is only a namesake.
    pub(super) fn class_named(&self, dotted: &str) -> Option<Trail> {
        let (module, name) = dotted.rsplit_once('.').unwrap_or(("", dotted));
        let origin = self.imports.get(dotted.split('.').next()?).copied().unwrap_or_default();
        let is_foreign = is_in(origin.split('.').next()?, LIBRARIES);
        let may_be_model = match last_name(module) {
            "" => !self.plain_classes.contains(name),
            module => module.ends_with("models") || is_in(module, MODEL_MODULES),
        };
        let is_class = is_capitalised(name) && !name.contains(['_', '(', '[']);
        (is_class && may_be_model && !is_foreign).then(|| Trail::new(name, Holds::Class))
    }

    /// What a variable or attribute may hold, going by its name alone.
    pub(super) fn guess(name: &str) -> Option<Trail> {
        let name = Some(name).filter(|it| !is_in(it, "self cls"))?;
        Some(Trail::new(&namesake(name)?, Holds::Row).doubted())
    }

    /// `User`, `Optional["User"]`, `User | None`, `Mapped[list[User]]` and the like.
    pub(super) fn annotated(&self, annotation: Node<'_>) -> Option<Trail> {
        let words =
            self.text(annotation).split(|it: char| it.is_whitespace() || "[]|,\"'".contains(it));
        let (mut holds, mut found, mut takes_one) = (Holds::Row, None, false);
        for word in words.filter(|it| !it.is_empty()) {
            match last_name(word) {
                "Optional" | "Union" | "None" | "Mapped" => {}
                "Annotated" | "QuerySet" if !takes_one => {
                    takes_one = true;
                    holds = if word.ends_with("QuerySet") { Holds::Rows } else { holds };
                }
                "type" | "Type" if holds == Holds::Row => holds = Holds::Class,
                list if is_in(list, LISTS) && holds == Holds::Row => holds = Holds::Rows,
                _ if found.is_none() => found = Some(self.class_named(word)?),
                _ if takes_one => break,
                _ => return None,
            }
        }
        found.map(|it| it.holding(holds))
    }

    /// The names in the target of an assignment or a loop. The rest of it is code.
    pub(super) fn bind(&mut self, target: Node<'a>, value: Option<Trail>) {
        let mut pending = vec![(target, value)];
        while let Some((target, value)) = pending.pop() {
            match target.kind() {
                "identifier" => self.variables.declare(self.text(target), value),
                "attribute" | "subscript" => {
                    self.value(target);
                    let is_own = |it| is_in(self.text(it), "self cls");
                    let owner = child(target, "object").filter(|it| is_own(*it));
                    if let Some(name) = owner.and(child(target, "attribute")) {
                        self.members.agree(self.text(name), value);
                    }
                }
                _ => pending.extend(parts(target).into_iter().map(|it| (it, None))),
            }
        }
    }
}
