//! The heaviest dependencies between modules, as a Mermaid flowchart.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::Module;

const MOST_NODES: usize = 12;
const MOST_EDGES: usize = 20;
/// Of a longer one, the last two folders are shown.
const LONGEST_LABEL: usize = 36;

pub(super) fn mermaid(modules: &[Module]) -> Option<String> {
    let mut edges = Vec::new();
    for (from, module) in modules.iter().enumerate() {
        edges.extend(module.depends_on.iter().filter_map(|edge| {
            Some((from, modules.iter().position(|it| it.name == edge.module)?, edge))
        }));
    }
    edges.sort_by_key(|it| Reverse(it.2.files));
    let (mut nodes, mut shown) = (BTreeSet::new(), Vec::new());
    for (from, to, edge) in edges {
        let new = [from, to].iter().filter(|it| !nodes.contains(*it)).count();
        if nodes.len() + new <= MOST_NODES && shown.len() < MOST_EDGES {
            nodes.extend([from, to]);
            shown.push((from, to, edge));
        }
    }
    shown.sort_by_key(|it| (it.0, it.1));
    let nodes = nodes.into_iter().map(|it| format!("  m{it}[\"{}\"]\n", label(&modules[it].name)));
    let arrows = shown.iter().map(|(from, to, edge)| {
        format!("  m{from} {}|{}| m{to}\n", if edge.upward { "-.->" } else { "-->" }, edge.files)
    });
    let lines: String = nodes.chain(arrows).collect();
    (!shown.is_empty()).then(|| format!("graph TD\n{lines}"))
}

/// Mermaid reads keywords, HTML and Markdown even between quotes, so all else becomes an entity.
fn label(name: &str) -> String {
    let end = name.rmatch_indices('/').nth(1).filter(|_| name.len() > LONGEST_LABEL);
    let letters: Vec<char> =
        end.map_or(name.into(), |it| format!("…{}", &name[it.0..])).chars().collect();
    let is_letter = |at: Option<usize>| {
        at.and_then(|it| letters.get(it)).is_some_and(|it| it.is_alphanumeric())
    };
    let spell = |(at, &letter): (usize, &char)| {
        let is_inside = is_letter(at.checked_sub(1)) && is_letter(Some(at + 1));
        match letter {
            '/' | '.' | '…' => letter.to_string(),
            _ if letter.is_alphanumeric() || is_inside && matches!(letter, '_' | '-') => {
                letter.to_string()
            }
            _ => format!("#{};", u32::from(letter)),
        }
    };
    letters.iter().enumerate().map(spell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_label() {
        assert_eq!(label("src/my_app-2/é.x"), "src/my_app-2/é.x");
        assert_eq!(
            label("a\"] --> <b>\n`_c_"),
            "a#34;#93;#32;#45;#45;#62;#32;#60;b#62;#10;#96;#95;c#95;"
        );
    }
}
