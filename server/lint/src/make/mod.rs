//! A Makefile's `lint` and `fmt` targets, as linters.

mod output;
mod rewrites;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use forewarn_base::Snapshot;

use crate::markers::Markers;
use crate::{
    Call, Category, Declaration, Linter, Output, Problem, Reach, Reason, Run, Tool, Trouble,
    Workspace,
};

pub(crate) const NAMES: [&str; 2] = [FMT.name, LINT.name];
/// In the order that make tries them.
const MAKEFILES: &[&str] = &["GNUmakefile", "makefile", "Makefile"];

const LINT: Declaration = Declaration {
    name: "make-lint",
    category: Category::Lint,
    markers: MAKEFILES,
    extensions: &[],
    version: &["make", "--version"],
    install: "add the `make` package of your system",
    reads_buffers: false,
    fixes: false,
};
const FMT: Declaration =
    Declaration { name: "make-fmt", category: Category::Format, fixes: true, ..LINT };

/// All that a target would run, as far as reading can tell.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    /// As make would echo them.
    pub lines: Vec<String>,
    /// Those of its prerequisites, its sub-makes and the scripts that it calls too.
    pub steps: Vec<Step>,
    /// Its own name, and then those of the targets that it makes.
    pub targets: Vec<String>,
    /// It makes its namesake in folders that only running would tell, as in a loop.
    pub hands_on: bool,
}

/// A command that does some work, unlike `echo`, `cd` or make itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub words: Vec<String>,
    pub dir: Option<PathBuf>,
    /// For a message: short, and without secrets.
    pub shown: String,
}

/// Gives a Makefile's recipe for a target, if it has one.
pub type ReadRecipe<'a> = &'a dyn Fn(&Path, &str) -> Option<Recipe>;

struct Target {
    declaration: Declaration,
    makefile: PathBuf,
    goal: &'static str,
    recipe: Recipe,
    rewrites: Option<String>,
    /// What made the last `make fmt` fail. It stands in for the check that the target lacks.
    left: Mutex<Vec<Problem>>,
}

impl Workspace {
    pub fn add_make_targets(&mut self, files: &dyn Snapshot, read: ReadRecipe<'_>) {
        let paths = files.files_under(&self.root);
        let makefiles = Markers::new(files, &self.root, &paths).by_folder(MAKEFILES);
        for goals in [&["fmt", "format"][..], &["lint"]] {
            let target = |paths: &Vec<&Path>| {
                goals
                    .iter()
                    .find_map(|goal| Target::new(files, paths[0], goal, read(paths[0], goal)?))
            };
            for target in each_once(makefiles.values().filter_map(target).collect()) {
                let text = format!("has a `{}` target", target.goal);
                let (dir, path) = (target.dir().to_owned(), target.makefile.clone());
                let reason = Reason { path, text };
                self.linters.push(Linter::new(Arc::new(target), &dir, &self.root, reason));
            }
        }
        self.arrange();
    }
}

/// A target that makes others runs in their place, unless that is all it does. `all` has each
/// folder before those inside it.
fn each_once(mut all: Vec<Target>) -> Vec<Target> {
    let mut kept = Vec::new();
    while !all.is_empty() {
        let mut outer = all.remove(0);
        let made: Vec<&Target> = all.iter().filter(|it| outer.makes(it)).collect();
        let is_theirs = |step: &Step| made.iter().any(|it| it.recipe.steps.contains(step));
        if !made.is_empty() && outer.recipe.steps.iter().all(is_theirs) {
            continue;
        }
        outer.rewrites = outer.rewrites.or_else(|| made.iter().find_map(|it| it.rewrites.clone()));
        outer.declaration.fixes = outer.rewrites.is_some();
        all.retain(|it| !outer.makes(it));
        kept.push(outer);
    }
    kept
}

impl Target {
    fn new(
        files: &dyn Snapshot,
        makefile: &Path,
        goal: &'static str,
        recipe: Recipe,
    ) -> Option<Self> {
        let is_us = |step: &Step| step.calls(&["forewarn", "lint"]);
        if recipe.steps.iter().any(is_us) {
            return None;
        }
        let (declaration, rewrites) = match goal {
            "lint" => (LINT, rewrites::why(files, makefile.parent()?, &recipe)),
            _ => (FMT, Some("it has no way to check without rewriting".into())),
        };
        Some(Self {
            declaration,
            makefile: makefile.into(),
            goal,
            recipe,
            rewrites,
            left: Mutex::default(),
        })
    }

    fn dir(&self) -> &Path {
        self.makefile.parent().unwrap_or(&self.makefile)
    }

    fn makes(&self, inner: &Self) -> bool {
        let steps = &inner.recipe.steps;
        let has_its_steps =
            !steps.is_empty() && steps.iter().all(|it| self.recipe.steps.contains(it));
        inner.dir().starts_with(self.dir()) && (has_its_steps || self.recipe.hands_on)
    }

    fn make(&self, run: &Run<'_>) -> Result<Output, Trouble> {
        let mut call = Call { merges_output: true, ..Call::new("make", &[self.goal]).script() };
        // With a file or folder of the target's name, make may do nothing and seem to pass.
        if run.files.exists(&self.dir().join(self.goal)) {
            call = call.args(["-f", &run.argument(&self.makefile), "-f", "-"]);
            call.stdin = Some(format!(".PHONY: {}\n", self.goal).into());
        }
        run.call(call)
    }
}

impl Tool for Target {
    fn declaration(&self) -> &Declaration {
        &self.declaration
    }

    fn is_make_target(&self) -> bool {
        true
    }

    fn rewrites(&self) -> Option<&str> {
        self.rewrites.as_deref()
    }

    fn calls(&self, name: &str) -> bool {
        self.recipe.steps.iter().any(|step| match name {
            "gofmt" => step.calls(&["gofmt"]) || step.calls(&["go", "fmt"]),
            "ruff" => step.calls(&["ruff"]) && !step.calls(&["ruff", "format"]),
            "go-vet" | "ruff-format" | "cargo-fmt" => {
                step.calls(&name.split('-').collect::<Vec<_>>())
            }
            _ => step.calls(&[name]),
        })
    }

    fn covers(&self, _path: &Path) -> bool {
        true
    }

    fn check(&self, run: &Run<'_>, _reach: &Reach) -> Result<Vec<Problem>, Trouble> {
        if self.declaration.category == Category::Format {
            return Ok(self.left.lock().unwrap_or_else(PoisonError::into_inner).clone());
        }
        output::read(run, &self.recipe, &self.make(run)?)
    }

    fn fix(&self, run: &Run<'_>, _reach: &Reach) -> Result<(), Trouble> {
        match self.declaration.category {
            Category::Format => {
                let output = self.make(run)?;
                let left = match output.status {
                    0 => Vec::new(),
                    _ => output::read(run, &self.recipe, &output)?,
                };
                *self.left.lock().unwrap_or_else(PoisonError::into_inner) = left;
                Ok(())
            }
            // The check that follows tells how it fares.
            _ if self.rewrites.is_some() => self.make(run).map(drop),
            _ => Ok(()),
        }
    }
}

impl Step {
    /// The words after a program, wherever it stands: launchers such as `uv run` are many.
    fn after(&self, program: &str) -> Option<&[String]> {
        let is_it = |word: &String| {
            let name = word.rsplit('/').next().unwrap_or(word).split('@').next().unwrap_or(word);
            // A variable that could not be filled in is usually named after its program.
            let name = name.trim_start_matches(['$', '(', '`']).trim_end_matches(')');
            name.replace('_', "-").eq_ignore_ascii_case(program)
        };
        Some(&self.words[self.words.iter().position(is_it)? + 1..])
    }

    /// Whether it has this program, and then these words.
    fn calls(&self, words: &[&str]) -> bool {
        let [program, verbs @ ..] = words else { return false };
        self.after(program)
            .is_some_and(|rest| verbs.iter().all(|verb| rest.iter().any(|it| it == verb)))
    }
}
