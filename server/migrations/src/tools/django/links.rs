//! What a migration says of its place among the others.

use forewarn_base::TextRange;
use forewarn_code::{Kind, Language, Node, Program};

use crate::document::Document;

/// An app's label, and a migration's name.
pub(super) type Id = (String, String);

#[derive(Default)]
pub(super) struct Links {
    pub dependencies: Vec<Id>,
    pub run_before: Vec<Id>,
    pub replaces: Vec<Id>,
    /// It depends on whichever app has the user model.
    pub needs_user: bool,
    /// Its dependencies are not all written out.
    pub is_computed: bool,
    pub range: TextRange,
}

fn id(node: &Node) -> Option<Id> {
    let [app, name] = node.as_list()? else { return None };
    Some((app.as_str()?.to_owned(), name.as_str()?.to_owned()))
}

impl Links {
    pub fn of(file: &Document) -> Self {
        let program = Program::parse(Language::Python, file.text.clone());
        let is_it = |node: &&Node| node.as_class().is_some_and(|it| &*it.name == "Migration");
        let Some(class) = program.body.iter().rfind(is_it) else {
            return Self { is_computed: true, ..Self::default() };
        };
        let uses = |name: &'static str| {
            let is_use = move |it: &&Node| match &it.kind {
                Kind::Assign { target, .. } => target.as_name() == Some(name),
                Kind::Call(call) => call.receiver().and_then(Node::as_name) == Some(name),
                _ => false,
            };
            class.descendants().filter(is_use)
        };
        let ids = |name| uses(name).flat_map(Node::descendants).filter_map(id).collect();
        let body = class.as_class().map_or(&[][..], |it| &it.body);
        let (listed, count) = (Node::assigned(body, "dependencies"), uses("dependencies").count());
        let is_swappable =
            |it: &Node| it.as_call().is_some_and(|it| it.name() == Some("swappable_dependency"));
        let items = listed.and_then(Node::as_list);
        let is_plain = count == 1
            && items.is_some_and(|all| all.iter().all(|it| id(it).is_some() || is_swappable(it)));
        Self {
            dependencies: ids("dependencies"),
            run_before: ids("run_before"),
            replaces: ids("replaces"),
            needs_user: uses("dependencies")
                .flat_map(Node::descendants)
                .any(|it| it.last_name() == Some("AUTH_USER_MODEL")),
            is_computed: (count > 0 && !is_plain) || program.error.is_some(),
            range: listed
                .map_or(TextRange::new(class.range.start, class.range.start), |it| it.range),
        }
    }
}
