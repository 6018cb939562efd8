//! Routes of Spring and JAX-RS.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::{Annotation, Reader, declarators};
use crate::facts::{Route, UNKNOWN_PATH, is_guard, unread};
use crate::{parts, range};

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
/// On these, the same annotations describe someone else's server.
const CLIENTS: [&str; 2] = ["FeignClient", "RegisterRestClient"];
/// Parts of the names of annotations that let everyone through.
const INERT: [&str; 12] = [
    "Api",
    "Consumes",
    "Controller",
    "CrossOrigin",
    "Deprecated",
    "Mapping",
    "Operation",
    "Produces",
    "Response",
    "Suppress",
    "Transactional",
    "Valid",
];
const MOST_PIECES: usize = 64;

impl<'a> Reader<'a> {
    pub(super) fn routes(&mut self, method: Node<'a>, owner: usize) {
        let own = self.annotations(method);
        let Some((mark, verbs)) = own.iter().find_map(|it| Some((it, self.verbs(it)?))) else {
            return;
        };
        let class =
            self.bodies_around().next().map(|it| self.annotations(it.node)).unwrap_or_default();
        if class.iter().any(|it| CLIENTS.contains(&it.name)) {
            return;
        }
        let parameters = method.child_by_field_name("parameters").map(parts).unwrap_or_default();
        let on_parameters: Vec<_> =
            parameters.into_iter().flat_map(|it| self.annotations(it)).collect();
        let is_open = own.iter().any(|it| self.is_open(it));
        let marks = class.iter().filter(|_| !is_open).chain(&own).chain(&on_parameters);
        let mut guards: Vec<SmolStr> =
            marks.filter(|it| self.is_guard(it)).map(|it| self.file.line_of(it.node)).collect();
        // A project's own annotation may stand for a guard.
        let others = class.iter().chain(&own).filter(|it| {
            !self.is_open(it)
                && !self.is_guard(it)
                && !INERT.iter().any(|mark| it.name.contains(mark))
        });
        guards.extend(others.filter_map(|it| unread(it.name)));
        let handler = [self.facts.names_of(owner), vec![self.name_of(method).into()]].concat();
        for prefix in self.paths(&class) {
            for path in self.paths(&own) {
                let steps: Vec<&str> =
                    prefix.split('/').chain(path.split('/')).filter(|it| !it.is_empty()).collect();
                self.facts.routes.extend(verbs.iter().map(|verb| Route {
                    method: (*verb).into(),
                    path: format!("/{}", steps.join("/")).into(),
                    range: range(mark.node),
                    handler: handler.clone(),
                    guards: guards.clone(),
                }));
            }
        }
    }

    fn verbs(&self, mark: &Annotation<'a>) -> Option<Vec<&'static str>> {
        let named = |name: &str| METHODS.into_iter().find(|it| it.eq_ignore_ascii_case(name));
        match mark.name.strip_suffix("Mapping") {
            Some("Request") => {
                let written =
                    self.values(mark, &["method"]).into_iter().map(|it| self.file.text_of(it));
                let verbs: Vec<_> =
                    written.filter_map(|it| named(it.rsplit('.').next()?)).collect();
                Some(if verbs.is_empty() { vec!["ANY"] } else { verbs })
            }
            Some(verb) => Some(vec![named(verb)?]),
            // Retrofit's client has the same names, with arguments.
            None => METHODS
                .into_iter()
                .find(|it| *it == mark.name && mark.node.kind() == "marker_annotation")
                .map(|it| vec![it]),
        }
    }

    /// At least one.
    fn paths(&self, marks: &[Annotation<'a>]) -> Vec<String> {
        let mapping = marks.iter().find(|it| {
            it.name == "Path" || (it.name.ends_with("Mapping") && self.verbs(it).is_some())
        });
        let values = mapping.map(|it| self.values(it, &["value", "path"])).unwrap_or_default();
        if values.is_empty() {
            vec![String::new()]
        } else {
            values.into_iter().map(|it| self.string(it)).collect()
        }
    }

    fn values(&self, mark: &Annotation<'a>, keys: &[&str]) -> Vec<Node<'a>> {
        let arguments = mark.node.child_by_field_name("arguments").map(parts).unwrap_or_default();
        let chosen = arguments.into_iter().filter_map(|it| match it.child_by_field_name("key") {
            Some(key) => {
                it.child_by_field_name("value").filter(|_| keys.contains(&self.file.text_of(key)))
            }
            None => keys.contains(&"value").then_some(it),
        });
        chosen
            .flat_map(
                |it| if it.kind().ends_with("array_initializer") { parts(it) } else { vec![it] },
            )
            .collect()
    }

    /// Through `+` and the constants of the types around.
    fn string(&self, node: Node<'a>) -> String {
        let (mut all, mut pending) = (String::new(), vec![node]);
        for _ in 0..MOST_PIECES {
            let Some(next) = pending.pop() else { break };
            let text = self.file.text_of(next);
            match (next.kind(), self.constant(text)) {
                ("string_literal", _) => all.push_str(text.trim_matches('"')),
                ("binary_expression", _) => pending.extend(parts(next).into_iter().rev()),
                (_, Some(value)) => pending.push(value),
                _ => all.push_str(UNKNOWN_PATH),
            }
        }
        all
    }

    fn constant(&self, written: &str) -> Option<Node<'a>> {
        let (class, name) = written.rsplit_once('.').unwrap_or(("", written));
        let mut bodies =
            self.bodies_around().filter(|it| class.is_empty() || self.name_of(it.node) == class);
        let field = bodies.find_map(|it| it.fields.get(name))?;
        declarators(*field)
            .into_iter()
            .find(|it| self.name_of(*it) == name)?
            .child_by_field_name("value")
    }

    fn is_open(&self, mark: &Annotation<'a>) -> bool {
        mark.name == "PermitAll" || self.file.text_of(mark.node).ends_with("(\"permitAll()\")")
    }

    /// `@AuthenticationPrincipal` gives null to a stranger, and stops nobody.
    fn is_guard(&self, mark: &Annotation<'a>) -> bool {
        let is_check = is_guard(mark.name)
            || matches!(mark.name, "DenyAll" | "RequiresRoles" | "RequiresUser");
        is_check && !self.is_open(mark) && mark.name != "AuthenticationPrincipal"
    }
}
