//! Where a program starts, or a library is entered.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use forewarn_base::{folded, name_of};
use forewarn_code::facts::DefinitionKind;
use forewarn_code::{File, Grammar};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::languages::is_program;
use super::roles::is_tooling;
use super::stack::{Manifest, Manifests};
use super::tree::in_code;
use super::{Place, Tree};
use crate::Codebase;
use crate::paths::{extension_of, folder_of, is_among};

/// Many files that are seldom run have such a block, so they come after the other programs.
const RUNNABLE: &str = "runs as a program";
const MOST_ROUTE_FILES: usize = 8;
const KINDS: [&str; 3] = ["program", "library", "script"];
/// In a family of grammars: the start of a specifier that the file imports, what it then writes,
/// and what that means.
const STARTS: [(Grammar, &str, &str, &str); 22] = [
    (Grammar::JavaScript, "@nestjs/core", "NestFactory.create", "creates the NestJS application"),
    (Grammar::JavaScript, "", "app.listen(", "starts a server"),
    (Grammar::JavaScript, "", "server.listen(", "starts a server"),
    (Grammar::JavaScript, "", "fastify.listen(", "starts a server"),
    (Grammar::JavaScript, "", "Bun.serve(", "starts a server"),
    (Grammar::JavaScript, "", "Deno.serve(", "starts a server"),
    (Grammar::JavaScript, "@hono/node-server", "serve(", "starts a server"),
    (Grammar::JavaScript, "react-dom", "createRoot(document", "mounts the React application"),
    (Grammar::JavaScript, "react-dom", "ReactDOM.render(", "mounts the React application"),
    (Grammar::JavaScript, "vue", "createApp(", "creates the Vue application"),
    (Grammar::JavaScript, "@angular/", "bootstrapApplication(", "starts the Angular application"),
    (Grammar::JavaScript, "@angular/", "bootstrapModule(", "starts the Angular application"),
    (Grammar::Python, "fastapi", "= FastAPI(", "creates the FastAPI application"),
    (Grammar::Python, "flask", "Flask(__name__", "creates the Flask application"),
    (Grammar::Python, "flask", "= Flask(", "creates the Flask application"),
    (Grammar::Python, "starlette", "= Starlette(", "creates the Starlette application"),
    (Grammar::Python, "django", "get_wsgi_application()", "is the WSGI application"),
    (Grammar::Python, "django", "get_asgi_application()", "is the ASGI application"),
    (Grammar::Python, "celery", "= Celery(", "creates the Celery application"),
    (Grammar::Python, "", "\napp = create_app(", "creates the application"),
    (Grammar::Python, "", "\nif __name__ ==", RUNNABLE),
    (Grammar::Ruby, "", "< Rails::Application", "defines the Rails application"),
];
/// The ends of paths that their platforms start.
const CONVENTIONAL: [(&str, &str); 7] = [
    ("config.ru", "is what Rack starts"),
    ("__main__.py", "runs with `python -m`"),
    ("Program.cs", "is where a .NET program starts"),
    ("public/index.php", "is the front controller"),
    ("artisan", "is Laravel's command line"),
    ("lib/main.dart", "is where a Dart program starts"),
    ("application.ex", "starts the OTP application"),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EntryPoint {
    #[serde(flatten)]
    pub place: Place,
    /// `program`, `library`, or `script` for one that only looks after the product.
    pub kind: String,
    /// A clause about the file: "has the `main` function".
    pub reason: String,
}

struct Start {
    path: PathBuf,
    offset: usize,
    is_library: bool,
    reason: String,
}

impl Start {
    fn program(path: &Path, offset: usize, reason: impl Into<String>) -> Self {
        Self { path: path.to_owned(), offset, is_library: false, reason: reason.into() }
    }

    fn library(path: &Path, reason: String) -> Self {
        Self { is_library: true, ..Self::program(path, 0, reason) }
    }
}

/// Programs first, and then the shallowest.
pub fn entry_points(tree: &Tree<'_>, code: &Codebase) -> Vec<EntryPoint> {
    let mut all: Vec<Start> = tree.product(code).into_par_iter().filter_map(in_source).collect();
    for manifest in &Manifests::of(tree).all {
        match name_of(&manifest.path) {
            "package.json" => all.extend(of_node_package(tree, manifest)),
            "pyproject.toml" => all.extend(of_python_package(tree, manifest)),
            _ => {}
        }
    }
    all.extend(tree.own_paths().flat_map(|it| named_by(tree, it)));
    all.retain(|it| !tree.is_aside(&it.path));
    if all.iter().all(|it| is_tooling(tree.inside(&it.path))) {
        all.extend(with_most_routes(tree, code));
    }
    all.sort_by_cached_key(|it| (it.path.iter().count(), it.path.clone(), it.is_library));
    all.dedup_by(|a, b| a.path == b.path);
    let entry = |it: Start| {
        let is_script = is_tooling(tree.inside(&it.path));
        let kind = KINDS[if is_script { 2 } else { usize::from(it.is_library) }].into();
        let place = tree.place(&it.path, &tree.text(&it.path), it.offset);
        EntryPoint { place, kind, reason: it.reason }
    };
    let mut all: Vec<EntryPoint> = all.into_iter().map(entry).collect();
    all.sort_by_key(|it| (KINDS.iter().position(|kind| *kind == it.kind), it.reason == RUNNABLE));
    all
}

/// Where a framework has the `main` function, requests are all that enters the project's code.
fn with_most_routes(tree: &Tree<'_>, code: &Codebase) -> Vec<Start> {
    let mut files = tree.product(code);
    files.retain(|it| !it.facts.routes.is_empty());
    files.sort_by_key(|it| Reverse(it.facts.routes.len()));
    let start = |file: &File| {
        let offset = file.facts.routes[0].range.start;
        Start::program(&file.path, offset, "declares routes that the framework serves")
    };
    files.into_iter().take(MOST_ROUTE_FILES).map(start).collect()
}

fn in_source(file: &File) -> Option<Start> {
    let main = file.facts.definitions.iter().find(|it| {
        it.name == "main"
            && match file.grammar {
                Grammar::Go => it.parent.is_none() && file.text.contains("package main"),
                Grammar::Rust => {
                    it.parent.is_none()
                        && it.kind == DefinitionKind::Function
                        && (is_among("main.rs build.rs", name_of(&file.path))
                            || folder_of(&file.path).ends_with("bin"))
                }
                Grammar::Java => it.is_static && it.kind == DefinitionKind::Method,
                _ => false,
            }
    });
    if let Some(main) = main {
        return Some(Start::program(&file.path, main.name_range.start, "has the `main` function"));
    }
    let imports = |start: &str| {
        start.is_empty() || file.facts.imports.iter().any(|it| it.specifier.starts_with(start))
    };
    let starts = STARTS.iter().filter(|it| it.0 == file.grammar.family() && imports(it.1));
    let written = starts.into_iter().find_map(|&(_, _, phrase, reason)| {
        let offset = match phrase.starts_with('\n') {
            true => file.text.find(phrase)? + 1,
            false => in_code(&file.text, phrase).next()?,
        };
        Some(Start::program(&file.path, offset, reason))
    });
    written.or_else(|| {
        let package = file.surroundings.package.as_ref()?;
        let inside = file.path.strip_prefix(folder_of(&package.manifest)).ok()?.to_str()?;
        let module = package.name.replace('-', "_");
        let tops = [
            "src/lib.rs".into(),
            format!("lib/{}.rb", package.name),
            format!("{module}/__init__.py"),
            format!("src/{module}/__init__.py"),
        ];
        let is_top = tops.iter().any(|it| it == inside)
            && (package.is_published || file.grammar == Grammar::Rust);
        is_top.then(|| Start::library(&file.path, format!("is the top of `{}`", package.name)))
    })
}

/// The source file that a path names, or that it is built from.
fn source(tree: &Tree<'_>, folder: &Path, written: &str) -> Option<PathBuf> {
    let written = written.trim_start_matches("./").trim_start_matches('/');
    let built = written.split_once('/').filter(|it| is_among("dist build lib out", it.0));
    let rest = built.map(|it| it.1.trim_start_matches("cjs/").trim_start_matches("esm/"));
    let sources = rest.into_iter().flat_map(|it| [format!("src/{it}"), it.to_owned()]);
    let is_script = |it: &Path| is_among("js mjs cjs", extension_of(it)) || built.is_some();
    let spellings = |it: String| {
        let path = folded(&folder.join(it));
        let others = ["ts", "tsx", "mts", "js"].map(|it| path.with_extension(it));
        [path.clone()].into_iter().chain(others.into_iter().filter(move |_| is_script(&path)))
    };
    sources
        .chain([written.to_owned()])
        .flat_map(spellings)
        .find(|it| tree.has(it) && is_program(it))
}

/// The first source file that a command line names.
fn run_by(tree: &Tree<'_>, folder: &Path, command: &str) -> Option<PathBuf> {
    // What follows `--config` is a tool's settings.
    let own = command.split("--config").next().unwrap_or(command);
    let words = own.split([' ', '"', '\'', ',', '[', ']']);
    let is_settings =
        |it: &str| it.starts_with("config/") || it.contains(".config.") || it.ends_with("conf.py");
    words.filter(|it| !it.is_empty() && !is_settings(it)).find_map(|it| source(tree, folder, it))
}

fn of_node_package(tree: &Tree<'_>, manifest: &Manifest) -> Vec<Start> {
    let root = serde_json::from_str::<Value>(&manifest.text).unwrap_or_default();
    let (folder, cited, mut all) = (manifest.folder(), tree.spell(&manifest.path), Vec::new());
    let find = |value: &Value| source(tree, folder, value.as_str()?);
    for script in ["start", "serve", "dev"] {
        let run = root["scripts"][script].as_str().and_then(|it| run_by(tree, folder, it));
        all.extend(
            run.map(|it| Start::program(&it, 0, format!("is run by `{script}` in `{cited}`"))),
        );
    }
    let commands = root["bin"].as_object().into_iter().flat_map(|it| it.values());
    let commands = commands.chain([&root["bin"]]).filter_map(find);
    all.extend(commands.map(|it| Start::program(&it, 0, format!("is a `bin` of `{cited}`"))));
    if manifest.declares("next") {
        let tops = ["app/layout.js", "src/app/layout.js", "pages/_app.js", "src/pages/_app.js"];
        let tops = tops.into_iter().filter_map(|it| source(tree, folder, it));
        all.extend(
            tops.map(|it| Start::program(&it, 0, "wraps the pages of a Next.js application")),
        );
    }
    let exported = root["exports"].get(".").unwrap_or(&root["exports"]);
    let named =
        [exported, &exported["import"], &exported["default"], &root["module"], &root["main"]];
    // A bundler's output need not be named as its source is.
    let is_bundled = root.get("exports").or(root.get("module")).is_some();
    let tops = ["src/index.js", "index.js"].into_iter().filter(|_| is_bundled);
    let mut tops = tops.filter_map(|it| source(tree, folder, it));
    let main = named.into_iter().find_map(find).or_else(|| tops.next());
    all.extend(main.map(|it| Start::library(&it, format!("is the main module of `{cited}`"))));
    all
}

fn of_python_package(tree: &Tree<'_>, manifest: &Manifest) -> Vec<Start> {
    let headers = ["[project.scripts]", "[tool.poetry.scripts]"];
    let tables =
        headers.iter().filter_map(|it| manifest.text.split_once(it)?.1.split("\n[").next());
    let command = |line: &str| {
        let (name, target) = line.split_once('=').filter(|_| !line.starts_with('#'))?;
        let module = target.trim().trim_matches(['"', '\'']).split(':').next()?.replace('.', "/");
        let files = [format!("{module}.py"), format!("{module}/__init__.py")];
        let tops = [manifest.folder().to_owned(), manifest.folder().join("src")];
        let path = tops
            .iter()
            .flat_map(|top| files.iter().map(|it| top.join(it)))
            .find(|it| tree.has(it))?;
        let cited = tree.spell(&manifest.path);
        Some(Start::program(&path, 0, format!("is the command `{}` of `{cited}`", name.trim())))
    };
    tables.flat_map(str::lines).filter_map(command).collect()
}

/// What a file that the index does not read starts, or is.
fn named_by(tree: &Tree<'_>, path: &Path) -> Vec<Start> {
    if let Some((_, reason)) = CONVENTIONAL.iter().find(|it| path.ends_with(it.0)) {
        return vec![Start::program(path, 0, *reason)];
    }
    let (folder, name) = (folder_of(path), name_of(path));
    let main = match extension_of(path) {
        "c" | "cc" | "cpp" => Some("\nint main("),
        "kt" => Some("\nfun main("),
        _ => None,
    };
    if let Some(at) = main.and_then(|it| tree.text(path).find(it)) {
        return vec![Start::program(path, at + 1, "has the `main` function")];
    }
    let starts: fn(&str) -> bool = match name {
        "Dockerfile" => |line| line.starts_with("CMD") || line.starts_with("ENTRYPOINT"),
        "Procfile" => |line| !line.starts_with('#'),
        "index.html" if tree.has(&folder.join("package.json")) => |line| line.contains("<script"),
        _ => return Vec::new(),
    };
    let (text, reason) = (tree.text(path), format!("is started by `{}`", tree.spell(path)));
    let started = text.lines().filter(|it| starts(it)).filter_map(|it| run_by(tree, folder, it));
    started.map(|it| Start::program(&it, 0, reason.clone())).collect()
}
