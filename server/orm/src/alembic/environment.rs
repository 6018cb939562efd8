//! What `env.py` and the models behind it say about every revision.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use forewarn_base::Snapshot;
use forewarn_code::{Kind, Language, Node, Program};

use super::naming::Convention;

/// How many names are followed from `target_metadata` to the convention.
const MAX_STEPS: usize = 40;
/// How far above the revisions a project's packages and `env.py` may lie.
const MAX_LEVELS: usize = 6;

pub(super) struct Environment {
    /// None if the models may have one that could not be read.
    pub convention: Option<Convention>,
    pub is_autocommit: bool,
    /// Whether SQLite enforces them. They are off unless it or the models switch them on.
    pub foreign_keys: Option<bool>,
}

impl Environment {
    pub fn find(files: &dyn Snapshot, revisions: &Path) -> Self {
        let levels: Vec<&Path> = revisions.ancestors().take(MAX_LEVELS).collect();
        let mut search = Search { files, levels: &levels, seen: Vec::new(), steps: 0 };
        let Some(script) = levels.iter().take(3).find_map(|it| search.open(&it.join("env.py")))
        else {
            return Self { convention: None, is_autocommit: false, foreign_keys: None };
        };
        let calls =
            script.nodes().filter_map(Node::as_call).filter(|it| it.name() == Some("configure"));
        let metadata = calls.filter_map(|it| it.keyword("target_metadata")).last();
        let found = metadata.map_or(Some(None), |it| search.convention_of(&script, it));
        // A convention can be set from anywhere, and the modules that `env.py` loads are the likely places.
        let imported = script.program.text.lines().filter_map(|line| {
            let mut words = line.split_whitespace();
            words.next().filter(|it| ["from", "import"].contains(it)).and(words.next())
        });
        if found == Some(None) && metadata.is_some() {
            imported
                .for_each(|it| drop(search.module(&script, &it.split('.').collect::<Vec<_>>())));
        }
        let mentions = |search: &Search<'_>, word: &str| {
            search.seen.iter().any(|it| it.program.text.contains(word))
        };
        let switches = |module: &Module, values: [&str; 2]| {
            let strings =
                module.nodes().filter_map(Node::as_str).filter(|it| it.contains("foreign_keys"));
            strings
                .map(|it| it.to_lowercase().replace(' ', ""))
                .any(|text| values.iter().any(|it| text.contains(&format!("foreign_keys={it}"))))
        };
        let may_be_on = || {
            search
                .seen
                .iter()
                .any(|it| it.program.text.contains("foreign_keys") && switches(it, ["on", "1"]))
        };
        let foreign_keys = (switches(&script, ["off", "0"]) || !may_be_on()).then_some(false);
        let convention = match found {
            Some(None) if metadata.is_some() && mentions(&search, "naming_convention") => {
                search.assigned_convention()
            }
            found => found.map(Option::unwrap_or_default),
        };
        let is_autocommit = script.nodes().any(|it| it.as_str() == Some("AUTOCOMMIT"));
        Self { convention, is_autocommit, foreign_keys }
    }
}

#[derive(Clone)]
struct Module {
    path: PathBuf,
    program: Arc<Program>,
}

impl Module {
    fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.program.body.iter().flat_map(Node::descendants)
    }

    /// The last class or assignment of this name, and whether that is an import.
    fn definition(&self, name: &str) -> Option<(&Node, bool)> {
        let outer = || {
            self.program.body.iter().flat_map(|it| match &it.kind {
                Kind::Block(inner) => &inner[..],
                _ => std::slice::from_ref(it),
            })
        };
        let defines = |node| defined_by(node, name);
        outer().rev().find_map(defines).or_else(|| self.nodes().filter_map(defines).last())
    }
}

fn defined_by<'a>(node: &'a Node, name: &str) -> Option<(&'a Node, bool)> {
    match &node.kind {
        Kind::Class(class) if *class.name == *name => Some((node, false)),
        Kind::Assign { target, value, declares } if target.as_name() == Some(name) => {
            Some((value, *declares))
        }
        _ => None,
    }
}

/// Every revision asks for the same few files, so they are parsed once.
fn parsed(text: Arc<str>) -> Arc<Program> {
    const KEPT: usize = 64;
    static RECENT: Mutex<Vec<Arc<Program>>> = Mutex::new(Vec::new());
    let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
    let known = recent.iter().position(|it| it.text == text).map(|at| recent.remove(at));
    let program = known.unwrap_or_else(|| Program::parse(Language::Python, text).into());
    recent.insert(0, program.clone());
    recent.truncate(KEPT);
    program
}

struct Search<'a> {
    files: &'a dyn Snapshot,
    levels: &'a [&'a Path],
    seen: Vec<Module>,
    steps: usize,
}

impl Search<'_> {
    fn open(&mut self, path: &Path) -> Option<Module> {
        let module = Module { path: path.to_owned(), program: parsed(self.files.text(path).ok()?) };
        self.seen.push(module.clone());
        Some(module)
    }

    /// A relative import starts with an empty part for each dot.
    fn module(&mut self, from: &Module, parts: &[&str]) -> Option<Module> {
        let dots = parts.iter().take_while(|it| it.is_empty()).count();
        let roots: Vec<PathBuf> = match dots {
            0 => self.levels.iter().flat_map(|it| [it.to_path_buf(), it.join("src")]).collect(),
            _ => vec![from.path.ancestors().nth(dots)?.to_owned()],
        };
        let places =
            roots.into_iter().map(|root| parts[dots..].iter().fold(root, |all, it| all.join(it)));
        places
            .flat_map(|it| [it.with_extension("py"), it.join("__init__.py")])
            .find_map(|it| self.open(&it))
    }

    /// The value that a name stands for, through assignments and imports, with the module that has it.
    fn resolve(&mut self, module: &Module, node: &Node) -> Option<(Module, Node)> {
        self.steps += 1;
        let Some(dotted) = node.dotted().filter(|_| self.steps < MAX_STEPS) else {
            return (self.steps < MAX_STEPS).then(|| (module.clone(), node.clone()));
        };
        let parts: Vec<&str> = dotted.split('.').collect();
        let path = match module.definition(parts[0]) {
            Some((value, false)) if parts.len() == 1 => return self.resolve(module, value),
            Some((_, false)) => return Some((module.clone(), node.clone())),
            Some((import, true)) => import.dotted()? + &dotted[parts[0].len()..],
            None => dotted.clone(),
        };
        let parts: Vec<&str> = path.split('.').collect();
        let named = |parts: &[&str]| Node::new(node.range, Kind::Name(parts.join(".").into()));
        if ["sqlalchemy", "sqlmodel"].contains(&parts[0]) {
            return Some((module.clone(), Node::new(node.range, Kind::Null)));
        }
        let (length, other) =
            (1..parts.len()).rev().find_map(|it| Some((it, self.module(module, &parts[..it])?)))?;
        let member = |object: Node, name: &&str| {
            Node::new(node.range, Kind::Member(object.into(), (*name).into()))
        };
        self.resolve(
            &other,
            &parts[length + 1..].iter().fold(named(&parts[length..=length]), member),
        )
    }

    /// Of a `MetaData`, or of the base class or `db` that holds one. The outer None means unknown.
    fn convention_of(&mut self, module: &Module, node: &Node) -> Option<Option<Convention>> {
        let (module, node) = self.resolve(module, node)?;
        match &node.kind {
            Kind::Null => Some(None),
            Kind::Member(holder, name) if matches!(&**name, "metadata" | "Model") => {
                self.convention_of(&module, holder)
            }
            Kind::Class(class) => match Node::assigned(&class.body, "metadata") {
                Some(metadata) => self.convention_of(&module, metadata),
                None => {
                    let bases = class.bases.iter().filter(|it| it.dotted().is_some());
                    let all: Option<Vec<_>> =
                        bases.map(|it| self.convention_of(&module, it)).collect();
                    Some(all?.into_iter().flatten().next())
                }
            },
            Kind::Call(call) if let Some(map) = call.keyword("naming_convention") => {
                self.read(&module, map).map(Some)
            }
            Kind::Call(call) => match call.keyword("metadata").or(call.keyword("model_class")) {
                Some(inner) => self.convention_of(&module, inner),
                None => {
                    let makers = ["MetaData", "declarative_base", "SQLAlchemy", "registry"];
                    let name = call.name()?;
                    (makers.contains(&name) && !call.has_spread()).then_some(None)
                }
            },
            _ => None,
        }
    }

    fn read(&mut self, module: &Module, map: &Node) -> Option<Convention> {
        Convention::read(&self.resolve(module, map)?.1)
    }

    /// `SQLModel.metadata.naming_convention = {...}`, in a module that was met.
    fn assigned_convention(&mut self) -> Option<Convention> {
        let modules = self.seen.clone();
        let (module, map) = modules.iter().find_map(|module| {
            module.nodes().find_map(|it| match &it.kind {
                Kind::Assign { target, value, .. }
                    if target.dotted()?.ends_with(".naming_convention") =>
                {
                    Some((module, value))
                }
                _ => None,
            })
        })?;
        self.read(module, map)
    }
}
