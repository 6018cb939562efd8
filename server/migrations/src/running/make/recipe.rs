//! All that a target would run, and what that does to the database.

use super::makefile::{Makefile, Rule};
use super::shell::{self, Command};
use crate::Tool;
use crate::project::{parent_of, resolve};
use crate::running::connection::Site;

/// How far one script's call of another is followed.
const DEEPEST_SCRIPT: usize = 3;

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
    /// The targets read so far.
    seen: Vec<String>,
}

impl Recipe {
    pub fn of(site: &Site<'_>, makefile: &Makefile, rule: &Rule) -> Self {
        let mut recipe = Self::default();
        recipe.add_rule(site, makefile, &[rule]);
        let names = makefile.assigned().chain(rule.variables.iter().map(|it| it.0.as_str()));
        let value =
            |name: &str| (name.to_owned(), makefile.expand_in(&[rule], &format!("$({name})")).text);
        recipe.exported = names.filter(|name| makefile.exports(name)).map(value).collect();
        recipe
    }

    /// `rules` lead to the one to read, which is the last.
    fn add_rule(&mut self, site: &Site<'_>, makefile: &Makefile, rules: &[&Rule]) {
        let Some(rule) = rules.last().filter(|it| !self.seen.contains(&it.target)) else { return };
        self.seen.push(rule.target.clone());
        for needed in rule.prerequisites.iter().filter_map(|it| makefile.rule(it)) {
            self.add_rule(site, makefile, &[rules, &[needed]].concat());
        }
        for line in &rule.recipe {
            let expanded = makefile.expand_in(rules, line);
            self.used.extend(expanded.used);
            self.lines.push(expanded.text.trim_start_matches(['@', '-', '+']).to_owned());
            for command in shell::commands(&expanded.text) {
                let made = command.words.iter().filter(|_| command.program() == "make");
                for made in made.filter_map(|it| makefile.rule(it)) {
                    self.add_rule(site, makefile, &[rules, &[made]].concat());
                }
                self.add_command(site, makefile, command, 0);
            }
        }
    }

    fn add_command(
        &mut self,
        site: &Site<'_>,
        makefile: &Makefile,
        command: Command,
        depth: usize,
    ) {
        let script = script_of(site, makefile, &command).filter(|_| depth < DEEPEST_SCRIPT);
        self.commands.push(command);
        for inner in shell::commands(&script.unwrap_or_default()) {
            self.add_command(site, makefile, inner, depth + 1);
        }
    }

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
        if self.commands.iter().any(|it| branches.contains(&it.program()) || it.makes_otherwise()) {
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
            let assigned =
                call.assignments.iter().find(|it| it.0 == "STEP").map(|it| it.1.as_str());
            assigned.or(step).map_or(Some(1), number)
        }
        Tool::Knex => call
            .flag(&["migrate:down"])
            .filter(|it| it.is_empty() || it.starts_with('-'))
            .map(|_| 1),
        _ => None,
    }
}

/// The text of what a command runs: a package's script, a shell script, or that of `sh -c`.
fn script_of(site: &Site<'_>, makefile: &Makefile, command: &Command) -> Option<String> {
    let read = |name: &str| site.project.read(&resolve(parent_of(&makefile.path), name));
    if ["npm", "pnpm", "yarn", "bun"].contains(&command.program()) {
        let package: serde_json::Value = serde_json::from_str(&read("package.json")?.text).ok()?;
        let at =
            command.words.iter().skip(1).position(|it| package["scripts"][it].is_string())? + 1;
        let script =
            |prefix: &str| package["scripts"][format!("{prefix}{}", command.words[at])].as_str();
        let (rest, [before, own, after]) = (
            &command.words[at + 1..],
            ["pre", "", "post"].map(|it| script(it).unwrap_or_default()),
        );
        return Some(format!("{before}\n{own} {}\n{after}", rest.join(" ")));
    }
    let is_shell = ["sh", "bash", "zsh"].contains(&command.program());
    if let Some(inline) = command.flag(&["-c"]).filter(|_| is_shell) {
        return Some(inline.to_owned());
    }
    let name = command.words.get(usize::from(is_shell))?;
    let file = read(name)
        .filter(|it| it.path.starts_with(site.project.root) && (is_shell || name.contains('/')))?;
    let is_script = is_shell || file.text.lines().next()?.ends_with("sh");
    (is_script && command.call_of(site.history.tool).is_none()).then(|| file.text.to_string())
}
