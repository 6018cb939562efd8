//! All that a target would run, and what that does to the database.

use super::shell::Command;
use crate::Tool;
use crate::running::connection::Site;

#[derive(Clone, Default)]
pub(crate) struct Recipe {
    /// Those of its prerequisites and of the targets that it makes too, with variables filled in.
    pub lines: Vec<String>,
    /// Those of the project's scripts that it calls too.
    pub commands: Vec<Command>,
    /// The variables of make that it uses.
    pub used: Vec<String>,
    /// The variables that the Makefile hands its shell.
    pub exported: Vec<(String, String)>,
    /// Its own name, and then those of the targets that it makes.
    pub targets: Vec<String>,
    /// The includes and the calls of make that could not be followed.
    pub unread: Vec<String>,
    /// Whether it calls make on another file, which has variables of its own.
    pub leaves_makefile: bool,
}

impl Recipe {
    /// The first command that resets or drops the database.
    pub fn wipe(&self) -> Option<String> {
        let wipes = pattern!(
            r"(?ix) \bdrop\s+(database|schema|owned)\b | \b(dropdb|reset_db|reset_schema|sqlflush)\b
            | (^|\s)(db|database|migrate|migration|migrations|schema|prisma)[:_-](\w+:)?(reset|drop|purge|wipe|fresh|clean|truncate_all)\b
            | \bdb:(setup|schema:load|structure:load|seed:replant)\b | --force-reset | flywayClean | flyway:clean
            | \b(migrate|dbmate|goose|flyway|sqlx|diesel|prisma|supabase|atlas|mysqladmin|manage\.py|django-admin)\b.*\s(reset|drop|clean|flush)(\s|$)
            | \bsupabase\b.*\s(migration\s+down|stop\s.*--no-backup)
            | compose\b.*\sdown\s(.*\s)?(-v|--volumes)\b | \b(docker|podman)\s+volume\s+(rm|prune)\b
            | ^rm\s.*\.(db|sqlite3?)\*?(\s|$)"
        );
        // What is echoed counts only if a database's client may be reading it.
        let has_client = self.commands.iter().any(|it| it.call_of(Tool::Plain).is_some());
        let run = self.commands.iter().filter(|it| has_client || !it.only_prints());
        run.map(|it| it.words.join(" ")).find(|line| wipes.is_match(line))
    }

    pub fn calls(&self, tool: Tool) -> Vec<(Command, bool)> {
        self.commands.iter().filter_map(|it| it.call_of(tool)).collect()
    }

    /// Whether it calls the tool with any of these verbs.
    pub fn does(&self, tool: Tool, verbs: &[&str]) -> bool {
        self.calls(tool)
            .iter()
            .any(|(call, _)| call.words[1..].iter().any(|it| verbs.contains(&it.as_str())))
    }

    /// How many migrations it undoes. None if that cannot be read from it.
    pub fn count(&self, site: &Site<'_>) -> Option<usize> {
        let branches = ["for", "while", "until", "xargs", "if", "case"];
        let (tool, calls) = (site.history.tool, self.calls(site.history.tool));
        let is_down =
            |call: &&Command| call.words[1..].iter().any(|it| DOWN_VERBS.contains(&it.as_str()));
        let downs: Vec<&Command> = calls.iter().map(|it| &it.0).filter(is_down).collect();
        if self.leaves_makefile
            || !self.unread.is_empty()
            || self
                .commands
                .iter()
                .any(|it| branches.contains(&it.program()) || it.makes_otherwise())
        {
            return None;
        }
        let step = self.exported.iter().find(|it| it.0 == "STEP").map(|it| it.1.as_str());
        let counts =
            downs.iter().map(|call| count_of(tool, call, step.or(site.variables.get("STEP"))));
        counts
            .sum::<Option<u64>>()
            .and_then(|it| usize::try_from(it).ok())
            .filter(|count| *count > 0)
    }
}

pub(super) const DOWN_VERBS: [&str; 14] = [
    "down",
    "down-to",
    "rollback",
    "downgrade",
    "revert",
    "undo",
    "redo",
    "zero",
    "db:rollback",
    "db:migrate:down",
    "db:migrate:redo",
    "migrate:down",
    "migrate:rollback",
    "goto",
];

fn count_of(tool: Tool, call: &Command, step: Option<&str>) -> Option<u64> {
    let number = |text: &str| text.parse::<u32>().ok().map(u64::from);
    let one_unless = |flags: &[&str]| call.flag(flags).is_none().then_some(1);
    match tool {
        Tool::GolangMigrate => number(call.flag(&["down"])?),
        Tool::Dbmate => Some(1),
        Tool::Goose => call.has("down").then_some(1),
        Tool::Flyway => one_unless(&["-target"]),
        Tool::Sqlx => one_unless(&["--target-version"]),
        Tool::Diesel if call.has("revert") => {
            one_unless(&["--all", "-a"]).and(call.flag(&["--number", "-n"]).map_or(Some(1), number))
        }
        Tool::Atlas => {
            one_unless(&["--to-version", "--to-tag"]).and(number(call.flag(&["down"])?).or(Some(1)))
        }
        Tool::Alembic => number(call.flag(&["downgrade"])?.strip_prefix('-')?),
        Tool::Rails if call.has("db:rollback") => {
            let assigned = call.variables().rfind(|it| it.0 == "STEP").map(|it| it.1.as_str());
            assigned.or(step).map_or(Some(1), number)
        }
        Tool::Knex => call
            .flag(&["migrate:down"])
            .filter(|it| it.is_empty() || it.starts_with('-'))
            .map(|_| 1),
        _ => None,
    }
}
