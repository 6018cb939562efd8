//! What each tool makes of versions that are repeated or come late.

mod renumber;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use forewarn_base::{Proposal, Snapshot};
pub use renumber::{Repair, renumber};

use crate::Sequence;
use crate::project::in_folder;
use crate::{History, Migration, Tool, tools};

/// What happens on a database that has already run a later migration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Late {
    /// The project asked for this, or the tool does not order by version.
    Allowed,
    /// It runs there last, and on a new database in its place.
    Reordered,
    NeverRun,
    Refused,
}

impl History {
    fn has_journal(&self) -> bool {
        self.tool == Tool::Drizzle
            && self.migrations.iter().any(|it| it.up.parent() == Some(&self.dir))
    }

    pub fn late(&self, snapshot: &dyn Snapshot) -> Late {
        let is_run_with =
            |texts: &[&str]| in_folder(snapshot, self, |it| tools::is_run_with(&it, texts));
        match self.tool {
            Tool::Alembic | Tool::Django => Late::Allowed,
            Tool::Drizzle if self.has_journal() => Late::Allowed,
            Tool::Flyway
                if in_folder(snapshot, self, |it| tools::flyway::runs_out_of_order(&it)) =>
            {
                Late::Allowed
            }
            Tool::Goose if is_run_with(&["-allow-missing"]) => Late::Allowed,
            Tool::Supabase if is_run_with(&["--include-all"]) => Late::Allowed,
            Tool::Atlas if is_run_with(&["non-linear"]) => Late::Allowed,
            Tool::Dbmate if is_run_with(&["--strict", "DBMATE_STRICT"]) => Late::Refused,
            Tool::GolangMigrate => Late::NeverRun,
            Tool::Flyway | Tool::Goose | Tool::Supabase | Tool::Atlas => Late::Refused,
            _ => Late::Reordered,
        }
    }

    /// What a database knows a migration by, where that is its version and not its whole name.
    pub fn key_of(&self, migration: &Migration) -> Option<String> {
        let version = migration.version.as_str();
        let number = |it: &str| it.trim_start_matches('0').to_owned();
        match self.tool {
            _ if version.is_empty() || migration.repeatable => None,
            Tool::Prisma | Tool::Drizzle | Tool::Knex | Tool::Alembic | Tool::Django => None,
            // A class that is named like a migration may not be one.
            Tool::Flyway if !migration.is_sql => None,
            // Files of one day may well share a date.
            Tool::Plain if version.len() >= 6 => None,
            Tool::Dbmate | Tool::Supabase | Tool::Atlas => Some(version.to_owned()),
            Tool::Diesel => Some(version.replace('-', "")),
            _ => {
                let parts: Vec<String> = version.split(['.', '_']).map(number).collect();
                Some(format!("{}.", parts.join(".").trim_end_matches('.')))
            }
        }
    }

    /// For each of `migrations`, the others that share its key.
    pub fn namesakes<'m>(&self, migrations: &'m Sequence) -> HashMap<&'m Path, Vec<&'m Migration>> {
        let groups = migrations.namesakes(|| {
            let mut by_key: HashMap<String, Vec<usize>> = HashMap::new();
            for (at, migration) in migrations.iter().enumerate() {
                self.key_of(migration)
                    .into_iter()
                    .for_each(|key| by_key.entry(key).or_default().push(at));
            }
            by_key.into_values().filter(|sharing| sharing.len() > 1).collect()
        });
        // With no tool, a folder that keeps sharing numbers groups its files by them.
        if self.tool == Tool::Plain && groups.len() > 2 {
            return HashMap::new();
        }
        let others = |sharing: &[usize], own: &Migration| {
            sharing.iter().map(|&it| &migrations[it]).filter(|it| it.up != own.up).collect()
        };
        let members = groups
            .iter()
            .flat_map(|sharing| sharing.iter().map(move |&it| (sharing, &migrations[it])));
        members.map(|(sharing, it)| (it.up.as_path(), others(sharing, it))).collect()
    }

    /// Its migrations once these files, which another branch has, are there too.
    pub fn merged_with(&self, snapshot: &dyn Snapshot, files: &[PathBuf]) -> Sequence {
        if files.is_empty() || self.has_links() {
            return self.migrations.clone();
        }
        let mut merged = Proposal::over(snapshot);
        files.iter().for_each(|path| merged.set(path, ""));
        let mut migrations =
            in_folder(&merged, self, |it| tools::adapter(self.tool).read(&it)).migrations;
        migrations.retain(|it| files.contains(&it.up) || self.position(&it.up).is_some());
        migrations.into()
    }
}
