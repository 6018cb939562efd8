//! Which database a recipe connects to.

use super::recipe::{DOWN_VERBS, Recipe};
use super::shell::Command;
use crate::Tool;
use crate::running::connection::{Database, Site, Variables};

/// With these, `localhost` is another machine.
const REMOTE_SHELLS: [&str; 7] = ["ssh", "kubectl", "heroku", "fly", "flyctl", "gcloud", "aws"];
/// These make a tool read another config than the one that we do.
const REDIRECTING_FLAGS: [&str; 24] = [
    "--settings",
    "--config",
    "-c",
    "--knexfile",
    "--cwd",
    "--connection",
    "--env-file",
    "-env",
    "-e",
    "-n",
    "--name",
    "-x",
    "--var",
    "--database",
    "-database",
    "--database-url",
    "--url",
    "-u",
    "-url",
    "--db-url",
    "--linked",
    "--remote",
    "-configFiles",
    "-environment",
];

pub(crate) enum Reach {
    Url(String),
    /// It calls the tool as we would, with this `--env`.
    AsConfigured(Option<String>),
    Unknown,
}

impl Recipe {
    /// The calls that say which database it is for: those that migrate, if any does.
    fn deciding_calls(&self, tool: Tool) -> Vec<(Command, bool)> {
        let mut calls = self.calls(tool);
        let migrates = |(call, _): &(Command, bool)| {
            super::applies(call) || DOWN_VERBS.iter().any(|it| call.has(it))
        };
        if calls.iter().any(migrates) {
            calls.retain(migrates);
        }
        calls
    }

    /// Whether its calls of the tool differ in where they connect.
    pub fn is_split(&self, site: &Site<'_>) -> bool {
        let place = |call: &(Command, bool)| {
            let variables = self.variables_with(site, call.0.variables(), "the Makefile");
            match self.reach_of(site.history.tool, std::slice::from_ref(call), &variables) {
                Reach::Url(url) => (Database::of_url(&url, &variables), None),
                Reach::AsConfigured(environment) => {
                    let mut given = variables.added();
                    given.retain(|it| !["STEP", "VERSION", "VERBOSE"].contains(&it.0.as_str()));
                    (None, Some((environment, given, call.0.dir.clone())))
                }
                Reach::Unknown => (None, None),
            }
        };
        let places: Vec<_> = self.deciding_calls(site.history.tool).iter().map(place).collect();
        places.windows(2).any(|pair| pair[0] != pair[1])
    }

    /// The variables that the tool sees, or where it is not called, any of the commands.
    pub fn variables(&self, site: &Site<'_>, makefile: &str) -> Variables {
        match self.deciding_calls(site.history.tool).first() {
            Some((call, _)) => self.variables_with(site, call.variables(), makefile),
            None => self.variables_with(
                site,
                self.commands.iter().flat_map(|it| &it.assignments),
                makefile,
            ),
        }
    }

    fn variables_with<'a>(
        &'a self,
        site: &Site<'_>,
        own: impl Iterator<Item = &'a (String, String)>,
        makefile: &str,
    ) -> Variables {
        let mut variables = site.variables.clone();
        for (name, value) in self.exported.iter().chain(own) {
            let value = variables.expand(value);
            if variables.get(name) != Some(&value) {
                variables.set(name, &value, makefile);
            }
        }
        variables
    }

    /// The connection strings that it reads from variables which are not set.
    pub fn lacks(&self, variables: &Variables, is_set: impl Fn(&str) -> bool) -> Vec<String> {
        let words = self.commands.iter().filter(|it| !it.only_prints()).flat_map(|it| &it.words);
        let in_shell = words.filter_map(|word| {
            let name = pattern!(r"\$\{?(\w+)\}?$").captures(word)?.get(1)?.as_str();
            variables.get(name).is_none().then_some(name)
        });
        let in_make = self.used.iter().map(String::as_str).filter(|name| !is_set(name));
        let is_url = pattern!(
            r"^(?:(?:DATABASE|DB|POSTGRES|POSTGRESQL|PG|MYSQL)_(?:URL|URI|DSN)|DSN|GOOSE_DBSTRING)$"
        );
        let loads_its_own = self.commands.iter().any(|it| ["source", "."].contains(&it.program()));
        in_shell
            .filter(|_| !loads_its_own)
            .chain(in_make)
            .filter(|it| is_url.is_match(it))
            .map(Into::into)
            .collect()
    }

    pub fn reach(&self, site: &Site<'_>, variables: &Variables) -> Reach {
        let tool = site.history.tool;
        match self.leaves_makefile || self.is_split(site) {
            true => Reach::Unknown,
            false => self.reach_of(tool, &self.deciding_calls(tool), variables),
        }
    }

    fn reach_of(&self, tool: Tool, calls: &[(Command, bool)], variables: &Variables) -> Reach {
        let is_worked_out = |(name, value): &(String, String)| {
            (value.contains('`') || value.contains("$("))
                && pattern!("URL|URI|DSN|HOST|ENV|DB|DATABASE").is_match(name)
        };
        let assigned =
            || self.exported.iter().chain(self.commands.iter().flat_map(|it| &it.assignments));
        if self.commands.iter().any(goes_elsewhere) || assigned().any(is_worked_out) {
            return Reach::Unknown;
        }
        let own = calls.iter().map(|it| &it.0);
        let mut urls: Vec<String> = own.flat_map(|call| urls_in(call, variables)).collect();
        let is_direct = !calls.is_empty() && tool != Tool::Plain && calls.iter().all(|it| it.1);
        if urls.is_empty() && is_direct {
            let is_redirected =
                |call: &Command| call.dir.is_none() || is_redirected(tool, call, variables);
            return match calls.iter().any(|it| is_redirected(&it.0)) {
                true => Reach::Unknown,
                false => {
                    Reach::AsConfigured(calls[0].0.flag(&["--env"]).map(|it| variables.expand(it)))
                }
            };
        }
        if urls.is_empty() {
            let run = self.commands.iter().filter(|it| !it.only_prints());
            urls.extend(run.flat_map(|command| urls_in(command, variables)));
        }
        if urls.is_empty() && calls.iter().all(|it| it.1) {
            let handed =
                assigned().filter(|it| !it.0.contains("TEST")).map(|it| variables.expand(&it.1));
            urls.extend(
                handed.map(|it| it.trim_matches('"').to_owned()).filter(|it| Database::is_url(it)),
            );
        }
        // Of several, the one that needs consent is shown.
        let is_local =
            |url: &String| Database::of_url(url, variables).is_some_and(|it| it.is_local);
        urls.iter()
            .find(|it| !is_local(it))
            .or(urls.first())
            .cloned()
            .map_or(Reach::Unknown, Reach::Url)
    }
}

/// Whether it runs on another machine, or brings in variables that we have not read.
fn goes_elsewhere(command: &Command) -> bool {
    let loads = ["source", "."].contains(&command.program())
        || command.words.first().is_some_and(|it| it.starts_with("$(") && it.contains("env"));
    let is_usual =
        command.words.iter().any(|it| pattern!(r"(^|\s)(\./)?\.env($|[\s)])").is_match(it));
    REMOTE_SHELLS.contains(&command.program()) || loads && !is_usual || command.makes_otherwise()
}

/// Whether a call of the tool may use another connection than its config has for us.
fn is_redirected(tool: Tool, call: &Command, variables: &Variables) -> bool {
    let is_own_way = match tool {
        Tool::Diesel => return call.flag(&["--database-url"]).is_some(),
        Tool::Goose => variables.get("GOOSE_DBSTRING").is_none(),
        // Its other commands go to the linked project.
        Tool::Supabase => !call.has("--local") && !call.has("up"),
        _ => false,
    };
    let has_environment =
        call.flag(&["--env"]).is_some() && ![Tool::Atlas, Tool::Knex].contains(&tool);
    is_own_way || has_environment || call.flag(&REDIRECTING_FLAGS).is_some()
}

fn urls_in(command: &Command, variables: &Variables) -> Vec<String> {
    let scratch = command.flag(&["--dev-url"]);
    let value = |word: &String| {
        let bare = pattern!(r"^(?:--?[\w-]+|[A-Z_]+)=").replace(word, "");
        (Some(&*bare) != scratch).then(|| variables.expand(&bare))
    };
    let words: Vec<String> = command.words.iter().filter_map(value).collect();
    let mut urls: Vec<String> = words.iter().filter(|it| Database::is_url(it)).cloned().collect();
    let flag = |names: &[&str]| command.flag(names).map(|it| variables.expand(it));
    if let Some(at) = words.iter().position(|it| ["sqlite3", "sqlite"].contains(&it.as_str())) {
        urls.extend(
            words[at + 1..]
                .iter()
                .find(|it| !it.starts_with('-'))
                .map(|file| format!("sqlite:{file}")),
        );
    } else if urls.is_empty() && ["psql", "mysql", "mariadb"].contains(&command.program()) {
        let joined = words.iter().find_map(|it| it.strip_prefix("-h").filter(|it| !it.is_empty()));
        let host = flag(&["-h", "--host"]).or(joined.map(Into::into)).unwrap_or_default();
        let is_psql = command.program() == "psql";
        let port = flag(&[if is_psql { "-p" } else { "-P" }, "--port"]).unwrap_or_default();
        let name = flag(&["-d", "--dbname", "-D", "--database"]);
        urls.extend(name.map(|name| format!("host='{host}' port='{port}' dbname='{name}'")));
    }
    urls
}
