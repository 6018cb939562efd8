//! The Agent Skills format. Keys that it does not name are left alone, as clients add their own.

use super::front_matter;

const LONGEST: [(&str, usize); 3] = [("name", 64), ("description", 1024), ("compatibility", 500)];

/// Each is a cause and the way out.
pub(super) fn problems(folder: &str, text: &str) -> Vec<String> {
    let front = front_matter::read(text);
    if !front.is_present {
        return vec![
            "it has no front matter: start it with `name` and `description` between two `---` lines"
                .into(),
        ];
    }
    let malformed = front.malformed.iter();
    let mut problems: Vec<String> = malformed
        .map(|key| format!("`{key}` is not valid YAML: put its value in quotes"))
        .collect();
    match front.text("name") {
        None => problems.push(format!("it has no `name`: add `name: {folder}`")),
        Some(name) if !is_name(&name) => problems.push(format!(
            "the name `{name}` may have only a-z, 0-9 and single hyphens between them"
        )),
        Some(name) if name != folder => problems.push(format!(
            "the name `{name}` differs from the folder `{folder}`, so clients call it by different \
             names: rename one"
        )),
        Some(_) => {}
    }
    if front.text("description").is_none() {
        problems.push("it has no `description`: say what it does and when to use it".into());
    }
    for (key, most) in LONGEST {
        let length = front.text(key).map_or(0, |it| it.chars().count());
        if length > most {
            problems.push(format!("`{key}` has {length} characters: shorten it to {most}"));
        }
    }
    if front.text("metadata").is_some() {
        problems.push("`metadata` must map keys to strings".into());
    }
    problems
}

fn is_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    name.split('-').all(|word| !word.is_empty() && word.bytes().all(is_allowed))
}
