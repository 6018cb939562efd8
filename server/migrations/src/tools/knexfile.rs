//! What a knexfile says in literals. It is code, and is never run.

use std::path::{Path, PathBuf};

use forewarn_base::{Dialect, Snapshot};
use forewarn_code::{Kind, Language, Node, Program};

use crate::database::engine::Engine;
use crate::document::Document;
use crate::project::{Folder, Project, resolve};
use crate::{Evidence, History, Overrides};

pub(super) const NAMES: [&str; 1] = ["knexfile.*"];

/// The settings of all of a knexfile's environments.
#[derive(Clone, Debug, Default)]
pub struct Knexfile {
    /// The top of the project, above which nothing is read.
    pub root: PathBuf,
    pub is_found: bool,
    pub disables_transactions: bool,
    /// Whether it maps names in code to other names in the database.
    pub snake_case: Option<SnakeCase>,
    /// It switches SQLite's foreign keys on.
    pub enforces_foreign_keys: bool,
    /// It runs other folders together with this one.
    pub has_other_folders: bool,
    clients: Vec<String>,
    pub(super) tables: Vec<String>,
    /// Only if it names this folder.
    pub(super) evidence: Option<Evidence>,
    /// The extensions that it loads from this folder, if that is known.
    pub(super) loads: Option<Vec<String>>,
    /// The extension that it gives new migrations.
    pub(super) extension: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SnakeCase {
    /// As Objection's mappers: `s3Key` is `s3_key`.
    AtCapitals,
    /// As Lodash: `s3Key` is `s_3_key`.
    AtDigitsToo,
}

impl Knexfile {
    pub fn of(snapshot: &dyn Snapshot, history: &History) -> Self {
        let overrides = Overrides::default();
        let project = Project::new(snapshot, &history.root, &overrides);
        Self::near(&Folder { project: &project, dir: &history.dir, named: true })
    }

    /// The `client` that it gives for an engine.
    pub fn client(&self, dialect: Dialect) -> Option<&str> {
        let family = Some(Engine::Modelled(dialect).family());
        self.clients
            .iter()
            .map(String::as_str)
            .find(|it| Engine::named(it).map(Engine::family) == family)
    }

    /// The one that names the folder, or else the nearest.
    pub(super) fn near(folder: &Folder<'_>) -> Self {
        let all = folder.above(&NAMES).into_iter().filter_map(|it| Self::read(&it, folder.dir));
        let best = all.min_by_key(|it| it.evidence.is_none()).unwrap_or_default();
        Self { root: folder.project.root.to_owned(), ..best }
    }

    fn read(file: &Document, dir: &Path) -> Option<Self> {
        let program = Program::parse(Language::of(&file.path)?, file.text.clone());
        let nodes = || program.body.iter().flat_map(Node::descendants);
        let constant =
            |it: &Node| it.as_name().and_then(|name| program.assigned(name)).unwrap_or(it).clone();
        let all =
            |key: &str| nodes().filter_map(|it| it.get(key)).map(constant).collect::<Vec<_>>();
        let sections = all("migrations");
        let values = |key: &str| -> Vec<Node> {
            sections.iter().filter_map(|it| it.get(key)).map(constant).collect()
        };
        let text = |it: &Node| it.as_str().map(str::to_owned);
        let directories = values("directory");
        let folders = |it: &Node| -> Vec<PathBuf> {
            let listed = it.as_list().unwrap_or(std::slice::from_ref(it));
            listed.iter().filter_map(|it| folder_of(file, &constant(it))).collect()
        };
        let is_ours = match &directories[..] {
            [] => dir == file.dir().join("migrations"),
            named => named.iter().flat_map(folders).any(|it| it == dir),
        };
        let loads = match &values("loadExtensions")[..] {
            // A source of the project's own loads what it likes.
            [] if file.mention("migrationSource").is_some() => None,
            [] => Some(vec![".js".to_owned(), ".cjs".to_owned(), ".ts".to_owned()]),
            lists => {
                let listed =
                    lists.iter().flat_map(|it| it.as_list().unwrap_or(std::slice::from_ref(it)));
                listed.map(text).collect()
            }
        };
        let table = |section: &Node| {
            let value = |key| text(&constant(section.get(key)?));
            let name = value("tableName").unwrap_or_else(|| "knex_migrations".to_owned());
            value("schemaName").map_or(name.clone(), |schema| format!("{schema}.{name}"))
        };
        let code: String = file.lines().map(|it| it.text.to_lowercase().replace(' ', "")).collect();
        Some(Self {
            root: PathBuf::new(),
            is_found: true,
            disables_transactions: values("disableTransactions")
                .iter()
                .any(|it| it.as_bool() == Some(true)),
            snake_case: snake_case(&program, &code),
            enforces_foreign_keys: ["foreign_keys=on", "foreign_keys=1"]
                .iter()
                .any(|it| code.contains(it)),
            has_other_folders: is_ours
                && directories.iter().any(|it| it.as_list().is_some_and(|it| it.len() > 1)),
            clients: all("client").iter().filter_map(text).collect(),
            tables: sections.iter().map(table).collect(),
            evidence: is_ours.then(|| file.evidence("Knex's config")),
            loads: loads.filter(|_| is_ours),
            extension: values("extension").iter().find_map(text),
        })
    }
}

/// A string, or one that is joined to the knexfile's own folder.
fn folder_of(file: &Document, value: &Node) -> Option<PathBuf> {
    if let Some(path) = value.as_str() {
        return Some(resolve(file.dir(), path));
    }
    let parts: Vec<&str> = value.descendants().filter_map(Node::as_str).collect();
    (!parts.is_empty()).then(|| resolve(file.dir(), parts.join("/").trim_start_matches('/')))
}

/// Mappers that only some runs get, such as the tests, do not count.
fn snake_case(program: &Program, code: &str) -> Option<SnakeCase> {
    let mut pending: Vec<&Node> = program.body.iter().collect();
    while let Some(node) = pending.pop() {
        let called = node.as_call().and_then(|it| it.name()).unwrap_or_default().to_lowercase();
        if ["knexsnakecasemappers", "knexstringcase", "stringcase"].contains(&called.as_str()) {
            return Some(SnakeCase::AtCapitals);
        }
        if node.get("wrapIdentifier").is_some() && code.contains("snake") {
            let is_lodash = code.contains("lodash");
            return Some(if is_lodash { SnakeCase::AtDigitsToo } else { SnakeCase::AtCapitals });
        }
        if !matches!(node.kind, Kind::If { .. } | Kind::Binary(..)) {
            pending.extend(node.children());
        }
    }
    None
}
