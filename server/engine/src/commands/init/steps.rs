//! What wiring a client takes, and unwiring it.

use forewarn_gate::skills::stamp::{Origin, origin};
use forewarn_gate::skills::{FILE_NAME, SkillFile, Source, bundled};
use forewarn_gate::wiring::{Client, Piece, Table};

use super::draft::Draft;
use super::{detect, rule};
use crate::commands::skill::spell;
use crate::config::Config;
use crate::{CONFIG_FILE, Error};

impl Draft<'_> {
    pub(super) fn wire(&mut self, clients: &[Client]) -> Result<(), Error> {
        let program = detect::program(self.files.disk, self.site);
        for client in clients {
            let (file, hooks) = (client.hooks_path(), client.hooks_for(&program));
            let is_first = !self.text(&file)?.is_some_and(|it| hooks.is_from_init(&it));
            self.add(&file, &hooks, is_first)?;
            self.add(self.server_file(*client)?, &client.server_for(&program), is_first)?;
        }
        self.add_rule()?;
        self.add_skills(&skills_dirs(clients))
    }

    /// What several clients share goes with the last of them.
    pub(super) fn unwire(&mut self, clients: &[Client]) -> Result<(), Error> {
        for client in clients {
            self.remove(&client.hooks_path(), &client.hooks())?;
            client.server_files().iter().try_for_each(|it| self.remove(it, &client.server()))?;
        }
        let is_wired = |client: &Client| {
            let text = self.text(&client.hooks_path()).ok().flatten();
            !clients.contains(client)
                && text.is_some_and(|it| client.hooks().is_in(&it) != Ok(false))
        };
        let staying: Vec<Client> = Client::ALL.into_iter().filter(is_wired).collect();
        if staying.is_empty() {
            self.remove(CONFIG_FILE, &Piece::Table(Table::migrations_rule(&[])))?;
        }
        let needed: Vec<String> = skills_dirs(&staying).iter().map(|it| self.key(it)).collect();
        for dir in skills_dirs(clients) {
            if !needed.contains(&self.key(dir)) {
                for skill in bundled::ALL {
                    self.remove(&copy_in(dir, skill), &Piece::File(skill.installed()))?;
                }
            }
        }
        Ok(())
    }

    /// The one that has our entry, or else the one that is there.
    fn server_file(&self, client: Client) -> Result<&'static str, Error> {
        let mut chosen = client.server_files()[0];
        for name in client.server_files() {
            match self.text(name)? {
                Some(text) if client.server().is_in(&text) == Ok(true) => return Ok(name),
                Some(_) => chosen = name,
                None => {}
            }
        }
        Ok(chosen)
    }

    fn add_rule(&mut self) -> Result<(), Error> {
        let globs = rule::globs(self.files, self.site);
        let config = Config::nearest(self.files, &self.site.root);
        if config.dir().is_none_or(|dir| dir == self.site.root) {
            return self.add(CONFIG_FILE, &Piece::Table(Table::migrations_rule(&globs)), false);
        }
        self.notes.push(format!(
            "No gate rule is added, as a new {CONFIG_FILE} would hide `{}`: add the rule there.",
            spell(self.site, self.cwd, &config.path)
        ));
        Ok(())
    }

    fn add_skills(&mut self, dirs: &[&str]) -> Result<(), Error> {
        let (inside, outside): (Vec<&str>, Vec<&str>) =
            dirs.iter().partition(|it| self.is_inside(it));
        for dir in outside {
            let dir = self.spell(dir);
            self.notes.push(format!("`{dir}` links out of the project, so no skill goes there."));
        }
        let all = self.site.skills(self.files, &self.site.root).all();
        for skill in bundled::ALL {
            let is_rival = |file: &&SkillFile| {
                let is_named = file.name == skill.folder()
                    || file.path.parent().is_some_and(|dir| dir.ends_with(skill.folder()));
                is_named && file.source != Source::Plugin && origin(&file.text) != Origin::Untouched
            };
            if let Some(own) = all.iter().flat_map(|it| &it.files).find(is_rival) {
                let (name, path) = (skill.name, spell(self.site, self.cwd, &own.path));
                self.notes
                    .push(format!("`{path}` is yours, so the bundled `{name}` is not installed."));
                continue;
            }
            for copy in inside.iter().map(|dir| copy_in(dir, skill)) {
                self.add(&copy, &Piece::File(skill.installed()), false)?;
            }
        }
        Ok(())
    }
}

fn skills_dirs(clients: &[Client]) -> Vec<&'static str> {
    let mut dirs: Vec<&str> = clients.iter().map(|it| it.skills_dir()).collect();
    dirs.dedup();
    dirs
}

fn copy_in(dir: &str, skill: &bundled::Bundled) -> String {
    format!("{dir}/{}/{FILE_NAME}", skill.folder())
}
