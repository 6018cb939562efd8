//! How a history is run: the commands, the database that they reach, and what their output means.
//! Nothing is started here.

/// A regular expression that is compiled once.
macro_rules! pattern {
    ($text:literal) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("a valid pattern"));
        &*COMPILED
    }};
}

mod connection;
mod make;
mod route;
mod secrets;
mod setup;
mod status;
mod trouble;
mod undo;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use connection::{Connection, Database};
use connection::{Site, Variables};
use forewarn_base::{Snapshot, shell_word};
pub use make::{Expanded, MAKEFILE_NAMES, Makefile, Outline, Rule};
use route::Route;
pub use secrets::Secrets;
pub use setup::program_names;
pub use status::{Entry, Status};
pub use trouble::{connection_trouble, database_is_absent};
pub use undo::lacks_down;

use crate::project::Project;
use crate::{History, Overrides, Tool};

/// Stops calls home, colours and servers that outlive the command, unless the user set them.
const DEFAULTS: [(&str, &str); 9] = [
    ("ATLAS_NO_UPDATE_NOTIFIER", "1"),
    ("CHECKPOINT_DISABLE", "1"),
    ("DISABLE_SPRING", "1"),
    ("NO_COLOR", "1"),
    ("PGCONNECT_TIMEOUT", "15"),
    ("PYTHONUNBUFFERED", "1"),
    ("REDGATE_DISABLE_TELEMETRY", "true"),
    ("SUPABASE_NO_UPDATE_NOTIFIER", "1"),
    ("SUPABASE_TELEMETRY_DISABLED", "1"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Status,
    Up,
    Down(usize),
}

/// One program to start. Its arguments and variables may hold secrets.
#[derive(Clone, PartialEq, Eq)]
pub struct Invocation {
    /// The program's names, best first.
    pub programs: &'static [&'static str],
    pub args: Vec<String>,
    pub dir: PathBuf,
    /// Added to the inherited environment.
    pub env: Vec<(String, String)>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Hindrance {
    /// It could be done, and must not be. A sentence.
    Refused(String),
    /// The tool has no down, and no Makefile gives it one. A clause, and the count asked for.
    NoDown(&'static str, usize),
    /// The cause, and the way out.
    Unable(String),
}

/// How one action is carried out on one history.
pub struct Runner {
    pub secrets: Secrets,
    /// Nothing above it is searched.
    pub root: PathBuf,
    /// A sentence that names the places.
    pub looked_in: String,
    /// Where the `.env` files are, whose variables can make a program load other code.
    pub env_folders: Vec<PathBuf>,
    tool: Tool,
    route: Route,
    /// What the tool is given when it is called directly.
    for_tool: Variables,
}

impl Invocation {
    fn new(programs: &'static [&'static str], dir: &Path, args: &[&str]) -> Self {
        let args = args.iter().map(|it| (*it).to_owned()).collect();
        Self { programs, args, dir: dir.to_owned(), env: Vec::new() }
    }

    /// As it could be typed, with `program` as its first word, and with passwords masked.
    pub fn spelled(&self, program: &str, secrets: &Secrets) -> String {
        let args = self.args.iter().map(|it| secrets.mask(it));
        [program.to_owned()]
            .into_iter()
            .chain(args)
            .map(|it| shell_word(&it))
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn with(mut self, variables: &Variables) -> Self {
        let defaults = DEFAULTS.iter().filter(|(name, _)| variables.get(name).is_none());
        self.env = defaults.map(|(name, value)| ((*name).into(), (*value).into())).collect();
        self.env.extend(variables.added());
        self
    }
}

impl Runner {
    pub fn find(
        snapshot: &dyn Snapshot,
        history: &History,
        environment: &BTreeMap<String, String>,
        action: Action,
    ) -> Result<Self, Hindrance> {
        let overrides = Overrides::default();
        let project = Project::new(snapshot, &history.root, &overrides);
        let mut site = Site::new(&project, history, environment);
        if history.tool == Tool::Rails {
            // With a version, `db:migrate` would also go down to it.
            site.variables.set("VERSION", "", "Forewarn");
        }
        make::note_variables(&mut site);
        let route = Route::choose(&mut site, action);
        let (looked_in, Site { variables, mut secrets, env_folders, .. }) =
            (site.where_we_looked(), site);
        variables.all().for_each(|(name, value)| secrets.add_variable(name, value));
        let route = route.map_err(|hindrance| match hindrance {
            Hindrance::Refused(why) => Hindrance::Refused(secrets.mask(&why)),
            other => other,
        })?;
        let (root, tool) = (history.root.clone(), history.tool);
        Ok(Self { secrets, root, looked_in, env_folders, tool, route, for_tool: variables }
            .showing_its_database())
    }

    pub fn connection(&self) -> &Connection {
        &self.route.connection
    }

    fn showing_its_database(mut self) -> Self {
        let name = self.route.connection.database.iter().map(|it| it.name.as_str());
        name.chain(["postgres", "postgresql", "mysql", "root", "password"])
            .for_each(|it| self.secrets.allow(it));
        self
    }

    /// What to run to learn the database, where reading the config did not tell.
    pub fn probe(&self) -> Option<Invocation> {
        let probe = self
            .route
            .setup
            .as_ref()?
            .probe
            .clone()
            .filter(|_| self.route.connection.database.is_none());
        Some(probe?.with(&self.for_tool))
    }

    pub fn take_probe(mut self, output: &str) -> Self {
        if let Some((database, secret)) = setup::read_probe(output, &self.for_tool) {
            self.route.connection.database = database;
            self.secrets.add_from(&secret);
        }
        self.showing_its_database()
    }

    /// The ways to get a status, best first. Each is one or more commands.
    pub fn statuses(&self) -> Vec<Vec<Invocation>> {
        let made = self
            .route
            .status_target
            .iter()
            .map(|it| vec![it.invocation().with(&self.route.for_make)]);
        let own = self.route.setup.iter().map(|setup| self.directly(setup.status(self.tool)));
        made.chain(own).filter(|commands| !commands.is_empty()).collect()
    }

    pub fn up(&self) -> Vec<Invocation> {
        match &self.route.target {
            Some(target) => vec![target.invocation().with(&self.route.for_make)],
            None => self.directly(self.route.setup.iter().map(|it| it.up(self.tool)).collect()),
        }
    }

    /// `undone` has the last one first. The error says why exactly those cannot be undone.
    pub fn down(
        &self,
        history: &History,
        status: Option<&Status>,
        undone: &[Entry],
    ) -> Result<Vec<Invocation>, String> {
        let Some(target) = &self.route.target else {
            let setup = self.route.setup.as_ref().ok_or("no tool runs these files")?;
            return undo::commands(setup, history, status, undone).map(|it| self.directly(it));
        };
        // Rails' `STEP` also counts the files between that were never applied.
        let oldest = undone.iter().filter_map(|it| it.index).min();
        let newest = undone.iter().filter_map(|it| it.index).max();
        let mut pending = status.into_iter().flat_map(Status::pending);
        if let Some(gap) = pending.find(|it| oldest < it.index && it.index < newest)
            && self.tool == Tool::Rails
            && target.count.is_some_and(|it| it > 1)
        {
            return Err(format!(
                "`make {}` would count `{}`, which is not applied: undo one at a time",
                target.name, gap.name
            ));
        }
        let runs = match target.count {
            Some(count) if !undone.len().is_multiple_of(count) => {
                let name = &target.name;
                return Err(format!(
                    "`make {name}` undoes {count} at a time, so it cannot undo exactly {}",
                    undone.len()
                ));
            }
            Some(count) => undone.len() / count,
            None => 1,
        };
        Ok(vec![target.invocation().with(&self.route.for_make); runs])
    }

    /// The lines that the Makefile's target runs, if the action has one, with passwords masked.
    pub fn recipe(&self) -> Option<Vec<String>> {
        Some(
            self.route
                .target
                .as_ref()?
                .recipe
                .lines
                .iter()
                .map(|it| self.secrets.mask(it))
                .collect(),
        )
    }

    /// Every command of the target and of the scripts that it calls, with passwords masked.
    pub fn recipe_commands(&self) -> Vec<String> {
        let commands = self.route.target.iter().flat_map(|it| &it.recipe.commands);
        let spelled = commands.map(|command| {
            let assigned =
                command.assignments.iter().map(|(name, value)| format!("{name}={value}"));
            assigned.chain(command.words.clone()).collect::<Vec<_>>().join(" ")
        });
        spelled.map(|it| self.secrets.mask(&it)).collect()
    }

    /// What cannot be read of the action's target, in sentences, with passwords masked.
    pub fn doubts(&self) -> Vec<String> {
        self.route.doubts.iter().map(|it| self.secrets.mask(it)).collect()
    }

    /// Whether the action's target has no count that can be read.
    pub fn may_undo_everything(&self) -> bool {
        self.route.target.as_ref().is_some_and(|it| it.count.is_none())
    }

    /// Whether the action's target changes the schema by more than the migrations that exist.
    pub fn generates_migrations(&self) -> bool {
        let verbs = ["makemigrations", "generate", "--autogenerate", "diff", "push", "dev"];
        let verbs = match self.tool {
            Tool::Prisma => &verbs[4..],
            Tool::Django | Tool::Alembic | Tool::Drizzle | Tool::Atlas => &verbs[..5],
            _ => &[],
        };
        self.route.target.as_ref().is_some_and(|it| it.recipe.does(self.tool, verbs))
    }

    fn directly(&self, commands: Vec<Invocation>) -> Vec<Invocation> {
        commands.into_iter().map(|it| it.with(&self.for_tool)).collect()
    }
}
