//! The choice between a Makefile's targets and the tool itself. Whatever is run for one action,
//! its status too, reaches the one database that is shown.

use super::connection::{Connection, Database, Missing, Site, Url, Variables};
use super::make::{self, Reach, Target};
use super::setup::{Obstacle, Setup};
use super::{Action, Hindrance, lacks_down};
use crate::Tool;

pub(super) struct Route {
    pub connection: Connection,
    /// The Makefile's target for the action, and the one for status.
    pub target: Option<Target>,
    pub status_target: Option<Target>,
    /// None where the tool alone might reach another database than the target does.
    pub setup: Option<Setup>,
    pub for_make: Variables,
    /// Why the target needs consent, in sentences that are not masked yet.
    pub doubts: Vec<String>,
}

impl Route {
    pub fn choose(site: &mut Site<'_>, action: Action) -> Result<Self, Hindrance> {
        let tool = site.history.tool;
        let target = own_target(site, action)?;
        let status = make::target(site, Action::Status).ok().flatten();
        let status = status.filter(|it| it.objection(site, Action::Status).is_none());
        let doubts = target.iter().flat_map(|it| it.recipe.doubts(site)).collect();
        let mut other = |action| make::target(site, action).ok().flatten();
        // An action with no target of its own still uses the database of those that have one.
        let leader =
            target.clone().or_else(|| other(Action::Up)).or_else(|| other(Action::Down(1)));
        let Some(leader) = leader.or(status.clone()) else {
            return Self::direct(site, None);
        };
        let status_target = status.filter(|it| place_of(site, it) == place_of(site, &leader));
        let (mut for_make, makefile) = (site.for_make(), site.note(&leader.makefile));
        let source = format!("the target `{}` of {makefile}", leader.name);
        let variables = leader.recipe.variables(site, &makefile);
        let reach = leader.recipe.reach(site, &variables);
        leader.recipe.lines.iter().for_each(|line| site.secrets.add_from(line));
        // Plain SQL has no tool to fall back on, but its status can still name the database.
        let is_made = target.is_some() || tool == Tool::Plain && action == Action::Status;
        if is_made || !matches!(reach, Reach::Unknown) {
            site.variables = variables.clone();
        }
        let (connection, setup) = match reach {
            Reach::Unknown => (Connection::unknown(&source), None),
            Reach::Url(text) => {
                let url = Url { text, source: source.clone() };
                let connection = site.connection(&url);
                site.pinned = connection.database.is_some().then_some(url);
                let setup = site.pinned.clone().and_then(|_| Setup::of(site).ok());
                let setup = setup.filter(|it| it.connection.database == connection.database);
                (connection, setup)
            }
            Reach::AsConfigured(environment) => {
                site.environment = environment;
                // What the Makefile keeps to itself does not reach the tool.
                site.from_makefile = Variables::default();
                let setup = Setup::of(site).map_err(|it| unable(site, it))?;
                let supplied = site.variables.all().filter(|it| variables.get(it.0) != Some(it.1));
                supplied.for_each(|(name, value)| for_make.set(name, value, "Forewarn"));
                (setup.connection.clone(), Some(setup))
            }
        };
        match setup.is_some() || is_made {
            true => Ok(Self { connection, target, status_target, setup, for_make, doubts }),
            false => Self::direct(site, Some(&source)),
        }
    }

    /// `bypassed` is a target whose database the tool alone cannot be pointed at.
    fn direct(site: &mut Site<'_>, bypassed: Option<&str>) -> Result<Self, Hindrance> {
        let setup = Setup::of(site).map_err(|it| unable(site, it))?;
        let mut connection = setup.connection.clone();
        connection.source.extend(bypassed.map(|it| format!(" ({it} may use another)")));
        let for_make = Variables::default();
        Ok(Self {
            connection,
            target: None,
            status_target: None,
            setup: Some(setup),
            for_make,
            doubts: Vec::new(),
        })
    }
}

fn own_target(site: &mut Site<'_>, action: Action) -> Result<Option<Target>, Hindrance> {
    let tool = site.history.tool;
    let Some(target) = make::target(site, action).map_err(|it| unable(site, it.into()))? else {
        return match (action, lacks_down(tool)) {
            (Action::Down(count), Some(why)) => Err(Hindrance::NoDown(why, count)),
            _ => Ok(None),
        };
    };
    match target.objection(site, action) {
        None => Ok(Some(target)),
        Some(_) if action == Action::Status && tool != Tool::Plain => Ok(None),
        Some(why) => {
            Err(Hindrance::Refused(format!("`make {}` is never run: {why}.", target.name)))
        }
    }
}

/// What tells the databases of two targets apart.
#[derive(PartialEq)]
enum Place {
    Named(Option<Database>),
    /// The `--env` and the variables that the tool is given.
    Configured(Option<String>, Vec<(String, String)>),
    Unknown,
}

fn place_of(site: &Site<'_>, target: &Target) -> Place {
    let variables = target.recipe.variables(site, "the Makefile");
    match target.recipe.reach(site, &variables) {
        Reach::Url(url) => Place::Named(Database::of_url(&url, &variables)),
        Reach::AsConfigured(environment) => {
            let mut given = variables.added();
            given.retain(|(name, _)| name != "STEP" && !target.is_given(name));
            Place::Configured(environment, given)
        }
        Reach::Unknown => Place::Unknown,
    }
}

fn unable(site: &Site<'_>, obstacle: Obstacle) -> Hindrance {
    Hindrance::Unable(match obstacle {
        Obstacle::NoConnection(Missing(variable)) => format!(
            "found no connection to a database, and none is ever guessed. {} Set `{variable}` in \
             the environment or in `.env`.",
            site.where_we_looked()
        ),
        Obstacle::Other(message) => message,
    })
}
