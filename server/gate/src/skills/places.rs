//! Where each client keeps its skills.

use std::path::{Path, PathBuf};

use super::{SkillFile, Source};

pub(super) const CLAUDE: &str = "claude-code";
pub(super) const CODEX: &str = "codex";
pub(super) const OPENCODE: &str = "opencode";
const CURSOR: &str = "cursor";
const GEMINI: &str = "gemini";
const COPILOT: &str = "copilot";

/// These also look into folders that group skills.
pub(super) const LOOK_DEEPER: &[&str] = &[CODEX, CURSOR, OPENCODE];
/// These know a skill by its front matter, and skip one that has none.
pub(super) const NEED_FRONT_MATTER: &[&str] = &[CODEX, OPENCODE, GEMINI];

type Clients = &'static [&'static str];

const SHARED: Clients = &[CODEX, CURSOR, OPENCODE, GEMINI, COPILOT];
const IN_PROJECT: &[(&str, Clients)] = &[
    (".claude/skills", &[CLAUDE, CURSOR, OPENCODE, COPILOT]),
    (".agents/skills", SHARED),
    (".cursor/skills", &[CURSOR]),
    (".codex/skills", &[CURSOR]),
    (".opencode/skills", &[OPENCODE]),
    (".opencode/skill", &[OPENCODE]),
    (".gemini/skills", &[GEMINI]),
    (".github/skills", &[COPILOT]),
];
const AT_HOME: &[(&str, Clients)] = &[
    (".agents/skills", SHARED),
    (".cursor/skills", &[CURSOR]),
    (".codex/skills", &[CURSOR]),
    (".gemini/skills", &[GEMINI]),
    (".copilot/skills", &[COPILOT]),
];

#[derive(Clone, Debug, Default)]
pub struct Places {
    pub top: PathBuf,
    pub cwd: PathBuf,
    pub home: Option<PathBuf>,
    /// Claude Code's own folder, if it is not `~/.claude`.
    pub claude_home: Option<PathBuf>,
    /// What stands in for `~/.config`.
    pub config_home: Option<PathBuf>,
}

/// What a novahiz catalog says of skills.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub roots: Vec<PathBuf>,
    /// Its `build/installed-skills.json`, which need not exist.
    pub index: PathBuf,
}

/// A folder of skills.
#[derive(Clone, Debug)]
pub(super) struct Shelf {
    pub(super) dir: PathBuf,
    pub(super) source: Source,
    pub(super) clients: Clients,
    pub(super) plugin: Option<String>,
}

impl Shelf {
    pub(super) fn new(dir: PathBuf, source: Source, clients: Clients) -> Self {
        Self { dir, source, clients, plugin: None }
    }

    pub(super) fn in_project(dir: &Path) -> impl Iterator<Item = Self> {
        IN_PROJECT.iter().map(|(name, clients)| Self::new(dir.join(name), Source::Project, clients))
    }
}

impl Places {
    /// From the working folder up to the top.
    pub(super) fn project_dirs(&self) -> Vec<&Path> {
        let start = if self.cwd.starts_with(&self.top) { &self.cwd } else { &self.top };
        let dirs = start.ancestors().take_while(|up| up.starts_with(&self.top));
        dirs.filter(|dir| Some(*dir) != self.home.as_deref()).collect()
    }

    pub fn claude_dir(&self) -> Option<PathBuf> {
        self.claude_home.clone().or_else(|| Some(self.home.as_ref()?.join(".claude")))
    }

    pub fn opencode_dir(&self) -> Option<PathBuf> {
        let config = self.config_home.clone().or_else(|| Some(self.home.as_ref()?.join(".config")));
        Some(config?.join("opencode"))
    }

    /// Those that no setting has to name, nearest first.
    pub(super) fn shelves(&self) -> Vec<Shelf> {
        let mut shelves: Vec<Shelf> =
            self.project_dirs().into_iter().flat_map(Shelf::in_project).collect();
        let mut add = |dir: Option<PathBuf>, name: &str, clients| {
            shelves.extend(dir.map(|it| Shelf::new(it.join(name), Source::User, clients)));
        };
        add(self.claude_dir(), "skills", &[CLAUDE, CURSOR, OPENCODE]);
        AT_HOME.iter().for_each(|(name, clients)| add(self.home.clone(), name, clients));
        add(self.opencode_dir(), "skills", &[OPENCODE]);
        add(self.opencode_dir(), "skill", &[OPENCODE]);
        add(cfg!(unix).then(|| "/etc/codex".into()), "skills", &[CODEX]);
        shelves
    }
}

/// Of one name's files a client loads the lowest, and of equals the nearest.
pub(super) fn rank(client: &str, file: &SkillFile) -> u8 {
    match (client, file.source) {
        (CLAUDE, Source::User) => 0,
        _ => 1,
    }
}
