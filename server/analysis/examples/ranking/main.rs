//! Measures `plan`'s ranking beside plain BM25. docs/plan.md has the method.
//!
//! ```text
//! ranking hits COMMITS REPOSITORY...      a table of hits; each case goes to standard error
//! ranking signals COMMITS REPOSITORY...   each case's signals, for tests/bench/fit_ranking.py
//! ranking screen COMMITS REPOSITORY...    the messages that would be stopped as orders to an agent
//! ```

mod bm25;
mod git;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use forewarn_analysis::Codebase;
use forewarn_analysis::plan::{
    Corpus, PastCommit, Role, Signal, Sources, candidates, rank, screen,
};
use forewarn_code::Grammar;
use git::{Commit, ROOT, Repository};
use serde_json::json;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: ranking hits|signals|screen COMMITS REPOSITORY...";
const TOP: usize = 5;
const RANKINGS: [&str; 4] = ["BM25", "quick", "no history", "standard"];

struct Case<'a> {
    commit: &'a Commit,
    requirement: String,
    sources: Sources<'a>,
    /// Those that the parent has.
    changed: Vec<&'a PathBuf>,
}

/// For each ranking, the cases with any changed file on top, and with a changed source file.
#[derive(Default)]
struct Tally {
    cases: usize,
    hits: [[usize; 2]; RANKINGS.len()],
}

fn main() -> Outcome<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [mode, count, dirs @ ..] = &args[..] else { return Err(USAGE.into()) };
    let count: usize = count.parse().map_err(|_| USAGE)?;
    match mode.as_str() {
        "hits" => print_hits(dirs, count),
        "signals" => dirs.iter().try_for_each(|dir| each_case(dir, count, &mut print_signals)),
        "screen" => dirs.iter().try_for_each(|dir| print_stopped(dir, count)),
        _ => Err(USAGE.into()),
    }
}

/// The rule looks at neither ranking: by a person, with a subject of three words or more, and with
/// at most ten files, of which one is source code.
fn is_case(commit: &Commit) -> bool {
    !commit.parent.is_empty()
        && !commit.author.contains("[bot]")
        && commit.subject.split_whitespace().count() >= 3
        && commit.files.len() <= 10
        && commit.files.iter().any(|it| is_source(it))
}

fn is_source(path: &Path) -> bool {
    Grammar::of(path).is_some()
}

/// Without trailers such as `Signed-off-by:`.
fn message(commit: &Commit) -> String {
    let is_trailer =
        |line: &str| line.split_once(": ").is_some_and(|it| it.0.to_lowercase().ends_with("-by"));
    let body = commit.body.lines().filter(|it| !is_trailer(it));
    [commit.subject.as_str()].into_iter().chain(body).collect::<Vec<&str>>().join("\n")
}

/// The newest first, each with its parent's files and history alone.
fn each_case(dir: &str, count: usize, take: &mut dyn FnMut(&Case<'_>)) -> Outcome<()> {
    let (mut repository, root) = (Repository::open(Path::new(dir))?, Path::new(ROOT));
    let commits = repository.commits()?;
    let by_id: HashMap<&str, &Commit> = commits.iter().map(|it| (it.id.as_str(), it)).collect();
    let (mut corpus, mut code, mut cases) = (Corpus::default(), None, 0);
    for commit in commits.iter().filter(|it| is_case(it)) {
        if cases == count {
            break;
        }
        let tree = repository.tree(&commit.parent)?;
        corpus = Corpus::build(&tree, root, Some(&corpus), &|| false).ok_or("cancelled")?;
        let changed: Vec<&PathBuf> =
            commit.files.iter().filter(|it| corpus.place(it).is_some()).collect();
        // No ranking can name a file that is yet to be made.
        if !changed.iter().any(|it| is_source(it)) {
            continue;
        }
        cases += 1;
        code = Codebase::build(&tree, root, code.as_ref(), &|| false);
        let ancestry = repository.ancestry(&commit.parent)?;
        let past = ancestry.lines().filter_map(|id| by_id.get(id));
        let history: Vec<PastCommit<'_>> = past
            .map(|it| PastCommit { id: &it.id, subject: &it.subject, files: &it.files })
            .collect();
        let index = code.as_ref().map(|it| &it.index);
        let sources = Sources { corpus: &corpus, index, data: &[], history: &history };
        take(&Case { commit, requirement: message(commit), sources, changed });
    }
    Ok(())
}

fn print_hits(dirs: &[String], count: usize) -> Outcome<()> {
    println!("| Repository | Commits | {} |", RANKINGS.join(" | "));
    let mut total = Tally::default();
    for dir in dirs {
        let (mut baseline, mut tally) = (bm25::Bm25::default(), Tally::default());
        each_case(dir, count, &mut |case| {
            let Case { commit, requirement, sources, changed } = case;
            let plain = Sources { history: &[], ..*sources };
            let ours = [Sources { index: None, ..plain }, plain, *sources].map(|sources| {
                let files = rank(requirement, sources, TOP, &|it| it.relative.clone());
                files.into_iter().map(|it| it.path).collect::<Vec<PathBuf>>()
            });
            let tops = [&[baseline.best(sources.corpus, requirement, TOP)][..], &ours].concat();
            tally.add(&tops, changed);
            total.add(&tops, changed);
            let (parent, text) = (&commit.parent, requirement);
            eprintln!(
                "{}",
                json!({"parent": parent, "text": text, "changed": changed, "tops": tops})
            );
        })?;
        tally.print(dir);
    }
    total.print("All");
    Ok(())
}

fn print_signals(case: &Case<'_>) {
    let names: Vec<String> = Signal::ALL.iter().map(|it| format!("{it:?}")).collect();
    let mut lines = format!("case {}\n", names.join(" "));
    for file in candidates(&case.requirement, case.sources) {
        // A changelog or a lock file goes with any change, and is no answer.
        let is_chore = file.document.role == Role::Generated
            || file.document.relative.to_lowercase().starts_with("change");
        let is_answer = case.changed.contains(&&file.document.path) && !is_chore;
        let signals = file.signals.0.map(|it| ((it * 1000.0) as i32).to_string());
        lines += &format!("{} {}\n", u8::from(is_answer), signals.join(" "));
    }
    print!("{lines}");
}

/// Of the newest commits, whatever they change.
fn print_stopped(dir: &str, count: usize) -> Outcome<()> {
    let (commits, mut stopped) = (Repository::open(Path::new(dir))?.commits()?, 0);
    for commit in commits.iter().take(count) {
        if let Some(first) = screen(&message(commit)).first() {
            stopped += 1;
            println!("{} {}: {}", commit.id, first.what, first.snippet);
        }
    }
    println!("{dir}: {stopped} of {} stopped", commits.len().min(count));
    Ok(())
}

impl Tally {
    fn add(&mut self, tops: &[Vec<PathBuf>], changed: &[&PathBuf]) {
        self.cases += 1;
        for (top, hits) in tops.iter().zip(&mut self.hits) {
            hits[0] += usize::from(top.iter().any(|it| changed.contains(&it)));
            hits[1] += usize::from(top.iter().any(|it| changed.contains(&it) && is_source(it)));
        }
    }

    fn print(&self, name: &str) {
        let share = |hits: usize| 100.0 * hits as f64 / self.cases.max(1) as f64;
        let cells =
            self.hits.map(|[any, source]| format!("{:.1} ({:.1})", share(any), share(source)));
        println!("| {name} | {} | {} |", self.cases, cells.join(" | "));
    }
}
