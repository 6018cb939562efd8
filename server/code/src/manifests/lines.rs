//! Manifests with one dependency a line: `go.mod` and pip's requirements.

use super::{Dependency, within};

pub(super) fn go_mod(text: &str) -> Option<Vec<Dependency>> {
    let (mut all, mut block) = (Vec::new(), None);
    for line in text.split(['\n', '\r']) {
        let words = line.split("//").next().unwrap_or_default().split_whitespace();
        match (block, &words.collect::<Vec<&str>>()[..]) {
            (None, [verb, "("]) => block = Some(*verb),
            (None, ["require("]) => block = Some("require"),
            (_, [")"]) => block = None,
            (None, ["require", name, version]) | (Some("require"), [name, version]) => {
                all.push(Dependency::new(
                    name.trim_matches('"'),
                    version,
                    within(text, version),
                    false,
                ));
            }
            (Some("require"), [_, ..]) | (None, ["require", _]) => return None,
            _ => {}
        }
    }
    block.is_none().then_some(all)
}

pub(super) fn requirements(text: &str) -> Option<Vec<Dependency>> {
    Some(text.split(['\n', '\r']).filter_map(|line| requirement(text, line, false)).collect())
}

/// `name[extra] >= 1 ; marker`, which is a slice of `text`.
pub(super) fn requirement(text: &str, line: &str, is_dev: bool) -> Option<Dependency> {
    let line = line.trim();
    let line = line.split_once("#egg=").filter(|_| !line.starts_with('#')).map_or(line, |it| it.1);
    let end = line.find(|it: char| !it.is_ascii_alphanumeric() && !"._-".contains(it));
    let (name, rest) = line.split_at(end.unwrap_or(line.len()));
    if !name.starts_with(|it: char| it.is_ascii_alphanumeric()) || rest.starts_with([':', '+', '/'])
    {
        return None;
    }
    let rest = rest.split([';', '#', '\\']).next()?.split(" --").next()?.rsplit(']').next()?;
    let version = rest.trim().trim_matches(['(', ')']);
    let range = within(text, if version.is_empty() { name } else { version });
    Some(Dependency::new(name, version, range, is_dev))
}
