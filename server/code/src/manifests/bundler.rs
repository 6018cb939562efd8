//! A Gemfile or a gemspec.

use tree_sitter::Node;

use super::Dependency;
use crate::{Grammar, parts, range};

pub(super) fn gems(text: &str) -> Option<Vec<Dependency>> {
    let tree = Grammar::Ruby.tree(text).filter(|it| !it.root_node().has_error())?;
    let (mut all, mut pending) = (Vec::new(), vec![(tree.root_node(), false)]);
    while let Some((node, mut is_dev)) = pending.pop() {
        let method = node.child_by_field_name("method").map_or("", |it| &text[range(it)]);
        let arguments = node.child_by_field_name("arguments").map(parts).unwrap_or_default();
        match method {
            "group" => {
                is_dev =
                    is_for_work(&text[range(node.child_by_field_name("arguments").unwrap_or(node))])
            }
            "gem" | "add_dependency" | "add_runtime_dependency" => {
                all.extend(gem(text, &arguments, is_dev))
            }
            "add_development_dependency" => all.extend(gem(text, &arguments, true)),
            _ => {}
        }
        pending.extend(parts(node).into_iter().map(|it| (it, is_dev)));
    }
    Some(all)
}

fn is_for_work(groups: &str) -> bool {
    (groups.contains("development") || groups.contains("test")) && !groups.contains("production")
}

fn gem(text: &str, arguments: &[Node<'_>], is_dev: bool) -> Option<Dependency> {
    let content = |node: Node<'_>| {
        let node = node.child_by_field_name("receiver").unwrap_or(node);
        node.named_child(0).filter(|_| node.kind() == "string").map(range)
    };
    let name = content(*arguments.first()?)?;
    let listed = arguments[1..]
        .iter()
        .flat_map(|it| if it.kind() == "array" { parts(*it) } else { vec![*it] });
    let bounds: Vec<_> = listed.filter_map(content).collect();
    let version = bounds.iter().map(|it| &text[*it]).collect::<Vec<&str>>().join(", ");
    let is_grouped = |it: &str| it.trim_start_matches(':').starts_with("group") && is_for_work(it);
    let is_dev = is_dev || arguments.iter().any(|it| is_grouped(&text[range(*it)]));
    let range = bounds.into_iter().reduce(|all, it| all.cover(it)).unwrap_or(name);
    Some(Dependency::new(&text[name], &version, range, is_dev))
}
