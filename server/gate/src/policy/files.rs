//! What a file's name alone tells: its class, and whether it is generated or holds secrets.

use std::path::Path;

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FileClass {
    Code,
    Design,
    Text,
    Data,
    Config,
    #[default]
    Other,
}

const EXTENSIONS: [(FileClass, &str); 5] = [
    (
        FileClass::Code,
        "bash c cc cjs clj cpp cs cts dart erl ex exs go h hpp java js kt kts lua mjs mts php ps1 \
         py rb rs scala sh sql swift ts zsh",
    ),
    (FileClass::Design, "astro css htm html jsx less sass scss styl svelte tsx vue"),
    (FileClass::Text, "adoc markdown md mdx rst txt"),
    (FileClass::Data, "csv json jsonc toml tsv xml yaml yml"),
    (FileClass::Config, "cfg conf env gitattributes gitignore ini"),
];

const GENERATED_FOLDERS: [&str; 6] =
    ["__snapshots__", "build", "coverage", "dist", "node_modules", "vendor"];
const LOCK_FILES: [&str; 6] = [
    "bun.lock",
    "bun.lockb",
    "npm-shrinkwrap.json",
    "package-lock.json",
    "pnpm-lock.yaml",
    "yarn.lock",
];

/// Parts of the name of an env file that is made to be shared.
const SHARED_ENV: &str = "age default defaults dist enc encrypted example examples gpg in j2 \
                          jinja sample schema skel spec stub template tmpl tpl vault";

impl FileClass {
    pub const ALL: [Self; 6] =
        [Self::Code, Self::Design, Self::Text, Self::Data, Self::Config, Self::Other];

    pub fn name(self) -> &'static str {
        match self {
            Self::Code => "code",
            Self::Design => "design",
            Self::Text => "text",
            Self::Data => "data",
            Self::Config => "config",
            Self::Other => "other",
        }
    }

    pub fn of_path(path: &Path) -> Self {
        Self::of(&path.file_name().unwrap_or_default().to_string_lossy().to_lowercase())
    }

    /// `path` has `/` between its parts, and is in lower case.
    pub(crate) fn of(path: &str) -> Self {
        let name = file_name(path);
        let extension = name.rsplit_once('.').map(|it| it.1);
        let known = EXTENSIONS.iter().find(|it| it.1.split(' ').any(|it| Some(it) == extension));
        match known {
            Some((class, _)) => *class,
            None if name.starts_with('.') => Self::Config,
            None => Self::Other,
        }
    }
}

/// Dependencies and what a tool writes, for which no skill is asked.
pub(super) fn is_ignored_by_default(path: &str) -> bool {
    let name = file_name(path);
    path.rsplit('/').skip(1).any(|it| GENERATED_FOLDERS.contains(&it))
        || LOCK_FILES.contains(&name)
        || [".min.", ".generated."].iter().any(|it| name.contains(it))
        || [".map", ".snap"].iter().any(|it| name.ends_with(it))
}

/// `.env`, `.env.local` or `prod.env`, but neither `.env.example` nor `.env.d.ts`.
pub(super) fn is_env_file(path: &str) -> bool {
    let name = file_name(path);
    let is_variant = name.strip_prefix(".env").is_some_and(|it| it.starts_with(['.', '-', '_']));
    let is_shared =
        name.split(['.', '-', '_']).any(|it| SHARED_ENV.split(' ').any(|word| word == it));
    let is_source = matches!(FileClass::of(name), FileClass::Code | FileClass::Text);
    (is_variant || name.ends_with(".env")) && !is_shared && !is_source
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
