//! Our own skills. They are in the binary, so they always count as installed.

use super::stamp;

#[derive(Debug)]
pub struct Bundled {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! bundle {
    ($($name:literal),*) => {
        &[$(Bundled {
            name: $name,
            text: include_str!(concat!("../../../../skills/", $name, "/SKILL.md")),
        }),*]
    };
}

pub const ALL: &[Bundled] = bundle![
    "safe-migrations",
    "plan",
    "clarify",
    "task",
    "analyse",
    "implement",
    "converge",
    "audit",
    "pair"
];

/// By its name, or that of its installed folder.
pub fn named(name: &str) -> Option<&'static Bundled> {
    ALL.iter().find(|it| [it.name, it.folder()].iter().any(|own| own.eq_ignore_ascii_case(name)))
}

impl Bundled {
    /// Where it is installed. A skill becomes the command `/name`, and `/plan` is the clients' own.
    pub fn folder(&self) -> &'static str {
        if self.name == "plan" { "forewarn-plan" } else { self.name }
    }

    /// The text of its installed copy.
    pub fn installed(&self) -> String {
        let [own, installed] = [self.name, self.folder()].map(|name| format!("name: {name}"));
        stamp::stamped(&self.text.replacen(&own, &installed, 1), stamp::MARKDOWN)
    }
}
