//! Which engine and version a history runs on.

pub(crate) mod dependencies;
pub(crate) mod engine;
pub(crate) mod sqlite;
mod telltale;
pub(crate) mod urls;
pub(crate) mod versions;

use std::path::Path;

use engine::{Engine, MARIADB, MYSQL, Sign};
use forewarn_base::{Dialect, Target, Version, name_of};

use crate::project::{Folder, shown};
use crate::tools::Adapter;
use crate::{Evidence, History, Migration, UnknownDialect};

#[derive(Default)]
pub(crate) struct Identified {
    pub target: Option<Target>,
    pub dialect_evidence: Option<Evidence>,
    pub version_evidence: Option<Evidence>,
    pub unknown: Option<UnknownDialect>,
    pub unsupported: Option<String>,
}

/// The one engine, or the signs that disagree, which are none if nothing names an engine.
type Verdict = Result<Sign, Vec<Sign>>;

pub(crate) fn identify(folder: &Folder<'_>, tool: &dyn Adapter, files: &[Migration]) -> Identified {
    let verdict = match chosen(folder) {
        Some(sign) if folder.named || sign.evidence.path.is_some() => Ok(sign),
        // A flag for a whole workspace does not make PostgreSQL of its ClickHouse folder.
        Some(sign) => {
            let other = |found: &Sign| matches!(found.engine, Engine::Other(_));
            Ok(detect(folder, tool, files).ok().filter(other).unwrap_or(sign))
        }
        None => detect(folder, tool, files),
    };
    let Sign { engine, evidence } = match verdict {
        Ok(sign) => sign,
        Err(signs) => {
            return Identified { unknown: Some(unknown(folder, signs)), ..Default::default() };
        }
    };
    let found = Identified { dialect_evidence: Some(evidence), ..Default::default() };
    let Engine::Modelled(dialect) = engine else {
        return Identified { unsupported: Some(format!("{engine} is not modelled")), ..found };
    };
    let stated = chosen_version(folder, dialect)
        .or_else(|| versions::lowest(tool.servers(folder), dialect))
        .or_else(|| versions::nearest(folder, dialect));
    let version = stated.as_ref().map_or(dialect.newest(), |(version, _)| *version);
    let version_evidence = stated.map(|(_, evidence)| evidence);
    Identified { target: Some(Target { dialect, version }), version_evidence, ..found }
}

fn chosen(folder: &Folder<'_>) -> Option<Sign> {
    let (dialect, evidence) =
        folder.project.overrides.get(folder.dir, "dialect", |it| it.dialect)?;
    Some(Sign { engine: Engine::Modelled(dialect), evidence })
}

/// A version that was given for another engine is passed over.
fn chosen_version(folder: &Folder<'_>, dialect: Dialect) -> Option<(Version, Evidence)> {
    folder.project.overrides.get(folder.dir, "db-version", |settings| {
        let fits = |version: &Version| match settings.dialect {
            Some(meant) => meant == dialect,
            None => (version.0 == 3) == (dialect == Dialect::Sqlite),
        };
        settings.version.filter(fits)
    })
}

fn detect(folder: &Folder<'_>, tool: &dyn Adapter, files: &[Migration]) -> Verdict {
    let sql = std::cell::LazyCell::new(|| telltale::read_history(folder.project, files));
    let sign = first_to_agree(&[
        &|| tool_signs(folder, tool),
        &|| folder_sign(folder).into_iter().collect(),
        &|| sql.firm(|| surroundings(folder).ok().map(|sign| sign.engine)),
        &|| dependencies::drivers(folder),
        &|| urls::nearest(folder),
        &|| versions::compose_signs(folder),
        &|| sql.stray(),
    ])?;
    Ok(if sign.engine == MYSQL { mariadb_sign(folder).unwrap_or(sign) } else { sign })
}

fn surroundings(folder: &Folder<'_>) -> Verdict {
    first_to_agree(&[&|| dependencies::drivers(folder), &|| urls::nearest(folder), &|| {
        versions::compose_signs(folder)
    }])
}

/// The first step that names one engine decides. After a step that names several, later steps can
/// only choose among those.
fn first_to_agree(steps: &[&dyn Fn() -> Vec<Sign>]) -> Verdict {
    let mut conflict: Vec<Sign> = Vec::new();
    for step in steps {
        let mut signs = step();
        signs.sort_by_key(|sign| sign.engine);
        signs.dedup_by_key(|sign| sign.engine.family());
        let is_open = |sign: &Sign| {
            conflict.is_empty()
                || conflict.iter().any(|it| it.engine.family() == sign.engine.family())
        };
        match signs.as_slice() {
            [only] if is_open(only) => return Ok(only.clone()),
            _ if conflict.is_empty() => conflict = signs,
            _ => {}
        }
    }
    Err(conflict)
}

fn is_one_of_several_engines(folder: &Folder<'_>) -> bool {
    let is_engine = |dir: &Path| Engine::of_folder(dir).is_some();
    is_engine(folder.dir) && folder.project.siblings(folder.dir).iter().any(|it| is_engine(it))
}

/// A config above `mysql/` and `postgres/` speaks for only one of them, so it is left out.
fn tool_signs(folder: &Folder<'_>, tool: &dyn Adapter) -> Vec<Sign> {
    let mut signs = tool.engine_signs(folder);
    if is_one_of_several_engines(folder) {
        signs
            .retain(|it| it.evidence.path.as_ref().is_none_or(|path| path.starts_with(folder.dir)));
    }
    signs
}

fn folder_sign(folder: &Folder<'_>) -> Option<Sign> {
    // Services are called these too, so they count only for the folder itself.
    const EVERYDAY: [&str; 7] = ["d1", "db2", "derby", "h2", "oracle", "snowflake", "spanner"];
    let project = folder.project;
    let inside =
        project.ancestors(folder.dir).filter(|&dir| dir == folder.dir || dir != project.root);
    inside.take(5).find_map(|dir| {
        let engine = Engine::of_folder(dir)?;
        let is_everyday = EVERYDAY.iter().any(|word| name_of(dir).to_lowercase().contains(word));
        let counts = !is_everyday
            || dir == folder.dir
            || is_one_of_several_engines(&Folder { dir, ..*folder });
        let evidence = Evidence::new(format!("the folder name `{}`", name_of(dir)));
        counts.then_some(Sign { engine, evidence })
    })
}

/// Drivers and SQL say MySQL for MariaDB too; the server that the project runs tells them apart.
fn mariadb_sign(folder: &Folder<'_>) -> Option<Sign> {
    let siblings = folder.project.siblings(folder.dir);
    if siblings.iter().any(|dir| Engine::of_folder(dir) == Some(MARIADB)) {
        return None;
    }
    let mut signs = versions::mysql_family_signs(folder);
    if signs.is_empty() {
        signs = urls::nearest(folder);
    }
    let runs_mysql = signs.iter().any(|sign| sign.engine == MYSQL);
    signs.into_iter().find(|sign| sign.engine == MARIADB && !runs_mysql)
}

fn unknown(folder: &Folder<'_>, signs: Vec<Sign>) -> UnknownDialect {
    let conflict: Vec<(String, Evidence)> =
        signs.into_iter().map(|sign| (sign.engine.to_string(), sign.evidence)).collect();
    let names: Vec<&str> = conflict.iter().map(|(name, _)| name.as_str()).collect();
    let reason = match names.split_last() {
        Some((last, rest)) => format!("the signs point to {} and {last}", rest.join(", ")),
        None => "nothing names the database".to_owned(),
    };
    let dir = shown(folder.project.root, folder.dir);
    let help = format!(
        "pass `--dialect`, or add `[[migrations]]` to forewarn.toml with `dir = {dir:?}` and \
         `dialect = \"postgresql\"` (or mysql, mariadb, sqlite)"
    );
    UnknownDialect { conflict, reason, help }
}

/// A file's own folder decides, else the nearest histories if they agree, else the dependencies.
pub(crate) fn of_loose_file(folder: &Folder<'_>, path: &Path, all: &[History]) -> Option<Target> {
    let under = |dir: &Path| all.iter().filter(|it| it.dir.starts_with(dir)).collect::<Vec<_>>();
    let mut levels = folder.project.ancestors(folder.dir).map(under);
    let nearest = levels.find(|found| !found.is_empty()).unwrap_or_default();
    let named = Engine::of_folder(&path.with_extension(""))
        .or_else(|| folder_sign(folder).map(|sign| sign.engine));
    let engine = match chosen(folder).map(|sign| sign.engine).or(named) {
        Some(engine) => engine,
        None if nearest.is_empty() => surroundings(folder).ok()?.engine,
        None => Engine::Modelled(agreed_dialect(&nearest)?),
    };
    let Engine::Modelled(dialect) = engine else { return None };
    let of_history = || nearest.iter().filter_map(|it| it.target).find(|it| it.dialect == dialect);
    let version = (chosen_version(folder, dialect).map(|(version, _)| version))
        .or_else(|| of_history().map(|target| target.version))
        .or_else(|| versions::nearest(folder, dialect).map(|(version, _)| version));
    Some(Target { dialect, version: version.unwrap_or(dialect.newest()) })
}

fn agreed_dialect(histories: &[&History]) -> Option<Dialect> {
    let dialect = histories.first()?.target?.dialect;
    histories.iter().all(|it| it.target.is_some_and(|it| it.dialect == dialect)).then_some(dialect)
}
