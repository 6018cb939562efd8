//! Alembic: Python files in `versions/`, each naming the revision that it follows.

mod config;
mod header;
mod new_revision;

use std::path::{Path, PathBuf};

use config::Config;
use forewarn_base::name_of;
use forewarn_code::{Language, Node, Program};
use header::Header;

use super::{Adapter, Listing, Order};
use crate::Evidence;
use crate::database::engine::Sign;
use crate::database::urls;
use crate::names::{has_extension, stem_of};
use crate::project::{Folder, Project};
use crate::scaffold::{Draft, Habits, Numbering, Plan, ScaffoldError};

pub(super) struct Alembic;

/// The folders of the graph that this one belongs to, and whether their subfolders count.
fn locations(folder: &Folder<'_>) -> (Vec<PathBuf>, bool) {
    let config = Config::of(folder);
    let mut all = config.locations();
    all.retain(|it| it.starts_with(folder.project.root) && !folder.project.entries(it).is_empty());
    let holds =
        |it: &PathBuf| it == folder.dir || (config.is_recursive() && folder.dir.starts_with(it));
    (if all.iter().any(holds) { all } else { vec![folder.dir.to_owned()] }, config.is_recursive())
}

/// The folder that stands for the whole graph.
pub(crate) fn home(folder: &Folder<'_>) -> PathBuf {
    locations(folder).0.swap_remove(0)
}

fn scripts_in(project: &Project<'_>, dir: &Path, is_recursive: bool) -> Vec<PathBuf> {
    let mut files =
        if is_recursive { project.snapshot.files_under(dir) } else { project.files(dir) };
    files.retain(|it| is_script(it));
    files
}

fn is_script(file: &Path) -> bool {
    has_extension(file, &["py"])
        && name_of(file) != "__init__.py"
        && !name_of(file).starts_with(".#")
}

fn scripts(folder: &Folder<'_>) -> Vec<PathBuf> {
    let (dirs, is_recursive) = locations(folder);
    let mut files: Vec<PathBuf> =
        dirs.iter().flat_map(|it| scripts_in(folder.project, it, is_recursive)).collect();
    files.sort();
    files.dedup();
    files
}

impl Adapter for Alembic {
    fn claim(&self, folder: &Folder<'_>) -> Option<Evidence> {
        let first_of = |files: Vec<PathBuf>| {
            let mut files = files.iter().take(3).filter_map(|it| folder.project.read(it));
            files.find_map(|it| Some(it.mention("down_revision")?.evidence("an Alembic revision")))
        };
        // Every folder of one graph gives the same evidence, and so the same history.
        let own = first_of(scripts_in(folder.project, folder.dir, false))?;
        first_of(scripts(folder)).or(Some(own))
    }

    fn read(&self, folder: &Folder<'_>) -> Listing {
        let (mut listing, mut headers) = (Listing::default(), Vec::new());
        for path in scripts(folder) {
            match folder.project.read(&path).and_then(|it| Header::read(&it)) {
                Some(header) => headers.push(header),
                None => listing.skip(&path, "its `revision` and `down_revision` cannot be read"),
            }
        }
        headers.sort_by(|left, right| left.created.cmp(&right.created));
        for Header { path, id, .. } in &headers {
            let name =
                stem_of(path).split_once(id.as_str()).map(|it| it.1).filter(|it| !it.is_empty());
            listing.add(path, (id, name.unwrap_or(stem_of(path))), None);
        }
        listing.ordered_by(
            &header::graph(&headers),
            "join them with `alembic merge heads`, or make the newer one follow the other",
        )
    }

    fn engine_signs(&self, folder: &Folder<'_>) -> Vec<Sign> {
        folder
            .project
            .nearest(folder.dir, &["alembic.ini", "env.py"], |file| urls::on_lines(file.lines()))
    }

    fn tables(&self, folder: &Folder<'_>) -> Vec<String> {
        let config = Config::of(folder);
        let environment = config.environment(folder).filter(|it| it.text.contains("version_table"));
        let program = environment.map(|it| Program::parse(Language::Python, it.text));
        let setting = |name: &str| {
            let program = program.as_ref()?;
            let mut calls =
                program.body.iter().flat_map(Node::descendants).filter_map(Node::as_call);
            let value = calls.find_map(|it| it.keyword(name))?;
            value.as_name().and_then(|it| program.assigned(it)).unwrap_or(value).as_str()
        };
        let table =
            setting("version_table").or(config.get("version_table")).unwrap_or("alembic_version");
        vec![
            setting("version_table_schema")
                .map_or(table.to_owned(), |schema| format!("{schema}.{table}")),
        ]
    }

    fn habits(&self) -> Habits {
        Habits { dir: "alembic/versions", first: Numbering::TIMESTAMP, order: Order::Numeric }
    }

    fn plan(&self, draft: &Draft<'_>) -> Result<Plan, ScaffoldError> {
        new_revision::plan(draft)
    }
}
