//! What a recipe runs besides the tool, where reading cannot tell what that does.

use super::recipe::Recipe;
use super::shell::{Command, base_name};
use crate::Tool;
use crate::project::resolve;
use crate::running::connection::Site;

impl Recipe {
    /// Why it needs consent, in sentences that are not masked yet.
    pub fn doubts(&self, site: &Site<'_>) -> Vec<String> {
        let unread =
            self.unread.iter().map(|it| format!("The Makefile's `{it}` cannot be followed, so it may do more, or use another database."));
        let opaque = self.commands.iter().filter(|it| is_opaque(site, it));
        let opaque =
            opaque.map(|it| format!("The effect of `{}` cannot be read.", it.words.join(" ")));
        let split =
            self.is_split(site).then(|| "The recipe's calls may reach different databases.".into());
        let mut doubts = Vec::new();
        for doubt in unread.chain(opaque).chain(split) {
            if !doubts.contains(&doubt) {
                doubts.push(doubt);
            }
        }
        doubts
    }

    /// A status runs before consent, so whatever cannot be read must say that it is only a status.
    pub fn may_do_more_than_report(&self, site: &Site<'_>) -> bool {
        let reports = pattern!(r"(?i)(\b|_)(status|version|info|list|current|showmigrations)\b");
        let moves = pattern!(
            r"(?i)(\b|_)(up|down|upgrade|downgrade|rollback|apply|deploy|redo|revert|undo|latest)\b"
        );
        let may_write = |command: &Command| {
            let line = command.words.join(" ");
            // A container's own command is not in the recipe.
            let is_bare = command
                .call_of(site.history.tool)
                .is_some_and(|(call, is_direct)| !is_direct && call.words.len() == 1);
            is_bare && !starts_server(command, site.history.tool)
                || is_opaque(site, command)
                    && (client_of(command).is_some()
                        || moves.is_match(&line)
                        || !reports.is_match(&line))
        };
        !self.unread.is_empty() || self.commands.iter().any(may_write)
    }
}

/// `docker compose up -d mysql` names a client, and runs none.
fn starts_server(command: &Command, tool: Tool) -> bool {
    tool == Tool::Plain && client_of(command).is_none()
}

fn is_container(command: &Command) -> bool {
    command
        .launched()
        .first()
        .is_some_and(|it| pattern!("^(docker|podman)").is_match(base_name(it)))
}

/// Whether it waits for a server, starts one, or dumps from one.
fn is_upkeep(command: &Command) -> bool {
    let helper =
        pattern!(r"^(pg_isready|pg_dump|mysqldump|mysqladmin|mariadb-admin|createdb|sqlc)$");
    let enters =
        command.has("exec") || command.has("run") && !command.has("-d") && !command.has("--detach");
    command.words.iter().any(|it| helper.is_match(base_name(it)))
        || is_container(command) && !enters
}

fn client_of(command: &Command) -> Option<Command> {
    command.call_of(Tool::Plain).map(|it| it.0).filter(|_| !is_upkeep(command))
}

fn is_opaque(site: &Site<'_>, command: &Command) -> bool {
    if command.is_followed
        || command.only_prints()
        || command.only_names()
        || command.has("--version")
    {
        return false;
    }
    if let Some(client) = client_of(command) {
        return is_opaque_client(site, &client);
    }
    if let Some((call, _)) =
        command.call_of(site.history.tool).filter(|_| site.history.tool != Tool::Plain)
    {
        let runs_code = pattern!(
            r"^(runner|shell|dbshell|dbconsole|runscript|loaddata|execute|(db:)?seed(:run)?)$"
        );
        return call.dir.is_none() || call.words.iter().any(|it| runs_code.is_match(it));
    }
    let Some(first) = command.launched().first().filter(|_| !is_upkeep(command)) else {
        return false;
    };
    let runs_code = pattern!(
        r"^(python[\d.]*|node|ts-node|tsx|deno|ruby|perl|php|java|dotnet|(ba|z|da)?sh|eval|just|task|rake|rails|mvn|gradle|pg_restore|mysqlimport)$"
    );
    let installs = ["pip", "venv"].iter().any(|it| command.flag(&["-m"]) == Some(it));
    let is_launched = ["go", "cargo", "npm", "pnpm", "yarn", "bun"].contains(&command.program())
        && command.has("run");
    let is_own = first.contains('/')
        && (!first.starts_with('/') || std::path::Path::new(first).starts_with(site.project.root));
    let is_worked_out =
        first.starts_with('$') && !command.words.iter().any(|it| it.contains(".env"));
    runs_code.is_match(base_name(first)) && !installs
        || is_own && !first.contains('>')
        || is_launched
        || is_worked_out
        || is_container(command)
}

fn is_opaque_client(site: &Site<'_>, client: &Command) -> bool {
    let after = |form: &regex::Regex| -> Vec<&str> {
        let next = |at: usize| client.words.get(at + 1).map(String::as_str);
        let values = client.words.iter().enumerate().filter_map(|(at, word)| {
            let joined = &word[form.find(word)?.end()..];
            if joined.is_empty() { next(at) } else { Some(joined) }
        });
        values.collect()
    };
    let files = after(pattern!(r"^(-f|--file=?|<)"));
    let statements = after(pattern!(r"^(-[a-zA-Z]*[ce]$|--command=?|--execute=?)"));
    if site.history.tool == Tool::Plain {
        // Here the client is the tool, and the history's own files are judged.
        let is_foreign = |name: &&str| {
            let path = client.dir.as_ref().map(|dir| resolve(dir, name));
            !name.contains(['$', '{']) && path.is_none_or(|it| !it.starts_with(&site.history.dir))
        };
        let removes = pattern!(r"(?i)\b(drop|truncate|delete)\s");
        return files.iter().any(is_foreign) || client.words.iter().any(|it| removes.is_match(it));
    }
    let keeps = pattern!(r"(?i)^\s*($|(select|show|create|grant)\s|\\(q|l|d\w*|conninfo)\b)");
    let lists = client.words.iter().any(|it| pattern!(r"^(-l[a-z]*|--list)$").is_match(it));
    let is_harmless = statements.iter().flat_map(|it| it.split(';')).all(|it| keeps.is_match(it));
    !files.is_empty() || !is_harmless || statements.is_empty() && !lists
}
