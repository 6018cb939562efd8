//! The simple commands in a recipe or a script, as far as reading can tell.

use std::path::PathBuf;

use crate::Tool;

/// What may stand before a tool without changing where it runs or what it connects to.
const LAUNCHERS: [&str; 20] = [
    "bun", "bundle", "bunx", "cargo", "do", "else", "env", "exec", "go", "npx", "pdm", "pipenv",
    "pnpm", "poetry", "run", "then", "time", "tool", "uv", "yarn",
];

#[derive(Clone, Debug, Default)]
pub(crate) struct Command {
    /// The `NAME=value` words before the program, or after `export`.
    pub assignments: Vec<(String, String)>,
    pub words: Vec<String>,
    /// What its rule, its callers and the earlier commands of its shell have set.
    pub inherited: Vec<(String, String)>,
    /// Where it runs. None after a `cd` that cannot be followed.
    pub dir: Option<PathBuf>,
    /// Whether the script that it starts was read.
    pub is_followed: bool,
    /// How many subshells open before it, and close after it.
    pub opens: usize,
    pub closes: usize,
}

pub(super) fn commands(script: &str) -> Vec<Command> {
    let token = pattern!(
        r#"(?m)(?:^|[ \t])#.*|(?<end>[;&|\n]+)|(?<word>(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\([^)\n]*\)|\\.|[^\s;&|"'])+)"#
    );
    let mut commands = vec![Command::default()];
    for found in token.captures_iter(&script.replace("\\\n", " ")) {
        if found.name("end").is_some() {
            commands.push(Command::default());
        }
        let (Some(word), Some(command)) = (found.name("word"), commands.last_mut()) else {
            continue;
        };
        let quoted = pattern!(r#""((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)"#);
        let (mut word, is_first) = (word.as_str(), command.words.is_empty());
        if is_first && word.trim_start_matches(['@', '-', '+']).starts_with('(') {
            command.opens += 1;
        }
        if word.ends_with(')') && word.matches(')').count() > word.matches('(').count() {
            command.closes += 1;
            word = &word[..word.len() - 1];
        }
        let word = quoted.replace_all(word, "$1$2$3");
        let word =
            if is_first { word.trim_start_matches(['@', '-', '+', '(', '{']) } else { &word };
        match pattern!(r"(?s)^(\w+)=(.*)").captures(word).filter(|_| is_first) {
            Some(it) => command.assignments.push((it[1].to_owned(), it[2].to_owned())),
            None if is_first && ["", "export", "env", "then", "else", "do"].contains(&word) => {}
            None => command.words.push(word.to_owned()),
        }
    }
    // Rake takes its `NAME=value` arguments as variables.
    for command in commands.iter_mut().filter(|it| it.call_of(Tool::Rails).is_some()) {
        let pairs = command
            .words
            .iter()
            .filter_map(|it| it.split_once('='))
            .filter(|it| !it.0.starts_with('-'));
        command.assignments.extend(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())));
    }
    commands.retain(|it| {
        !it.words.is_empty() || !it.assignments.is_empty() || it.opens + it.closes > 0
    });
    commands
}

impl Command {
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| base_name(word))
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|it| it == word)
    }

    /// The value of `--flag value` or `--flag=value`.
    pub fn flag(&self, names: &[&str]) -> Option<&str> {
        self.words.iter().enumerate().find_map(|(at, word)| match word.split_once('=') {
            Some((name, value)) => names.contains(&name).then_some(value),
            None if names.contains(&word.as_str()) => {
                Some(self.words.get(at + 1).map_or("", String::as_str))
            }
            None => None,
        })
    }

    /// The tool's own command, if this one calls it, and whether it does so on this machine with
    /// this environment.
    pub fn call_of(&self, tool: Tool) -> Option<(Self, bool)> {
        let names: &[&str] = match tool {
            Tool::GolangMigrate => &["migrate", "golang-migrate"],
            Tool::Drizzle => &["drizzle-kit"],
            Tool::Django => &["manage.py", "django-admin"],
            Tool::Rails => &["rails", "rake"],
            Tool::Plain => &["psql", "mysql", "mariadb", "sqlite3"],
            _ => &[tool.id()],
        };
        let is_tool = |word: &String| {
            names.contains(&base_name(word).split(['@', ':']).next().unwrap_or_default())
        };
        let at =
            self.words.iter().position(is_tool).filter(|_| {
                !self.only_prints() && !self.only_names() && self.program() != "make"
            })?;
        let is_launcher = |word: &String| {
            let name = base_name(word);
            LAUNCHERS.contains(&name)
                || name.starts_with("python")
                || ["-m", "-y", "--"].contains(&name)
        };
        // `go run ./cmd/migrate` is the project's own program.
        let is_own = self.has("go") && self.words[at].starts_with(['.', 'c']);
        let own = Self { words: self.words[at..].to_vec(), ..self.clone() };
        Some((own, self.words[..at].iter().all(is_launcher))).filter(|_| !is_own)
    }

    pub fn is_make(&self) -> bool {
        self.launched().first().is_some_and(|it| ["make", "gmake"].contains(&base_name(it)))
    }

    /// Whether it calls make with variables of its own.
    pub fn makes_otherwise(&self) -> bool {
        let assigns = |word: &String| word.contains('=') && !word.starts_with('-');
        self.program() == "make" && (self.words.iter().any(assigns) || !self.assignments.is_empty())
    }

    /// The variables that the recipe sets for it, the last one winning.
    pub fn variables(&self) -> impl DoubleEndedIterator<Item = &(String, String)> {
        self.inherited.iter().chain(&self.assignments)
    }

    /// Its words from the program that does the work on, without `if`, `npx` and the like.
    pub fn launched(&self) -> &[String] {
        let leads = |word: &&String| {
            LAUNCHERS.contains(&base_name(word))
                || ["if", "elif", "while", "until", "!", "sudo", "xargs"].contains(&word.as_str())
        };
        &self.words[self.words.iter().take_while(leads).count()..]
    }

    /// Whether it only looks for a program, installs it, or enters a folder of that name.
    pub fn only_names(&self) -> bool {
        let program = self.launched().first().map_or("", |it| base_name(it));
        ["which", "type", "hash", "test", "[", "[[", "cd", "pushd", "mkdir", "install"]
            .contains(&program)
            || program == "command" && self.has("-v")
            || ["brew", "pip", "pip3", "gem", "apt-get"].contains(&program)
    }

    pub fn only_prints(&self) -> bool {
        ["echo", "printf", "read"].contains(&self.program())
    }
}

pub(super) fn base_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}
