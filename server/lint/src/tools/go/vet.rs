//! `go vet`.

use std::collections::{BTreeMap, HashSet};

use forewarn_base::TextRange;
use serde::Deserialize;

use super::module;
use super::printed::{self, Sources};
use crate::{Call, Category, Declaration, Output, Problem, Reach, Run, Tool, Trouble};

const ANALYSERS: &str = "https://pkg.go.dev/golang.org/x/tools/go/analysis/passes";
const NOTHING_TO_VET: &[&str] = &["no packages to vet", "matched no packages"];

pub(super) struct Vet;

impl Tool for Vet {
    fn declaration(&self) -> &Declaration {
        &Declaration {
            name: "go-vet",
            category: Category::Lint,
            markers: &["go.mod"],
            extensions: &["go"],
            version: &["go", "version"],
            install: module::INSTALL,
            reads_buffers: false,
            fixes: true,
        }
    }

    fn check(&self, run: &Run<'_>, reach: &Reach) -> Result<Vec<Problem>, Trouble> {
        let call = Call::new("go", &["vet", "-json"]).args(module::patterns(run, reach));
        let output = module::load(run, call)?;
        let (mut problems, errors) = read(&output, &|path| run.source(path))?;
        // An error in another module is dropped later, yet it kept this one from being checked.
        if !errors.is_empty()
            && !errors.iter().any(|it| it.source.path.starts_with(&run.linter.dir))
        {
            return Err(output.failure());
        }
        problems.extend(errors);
        let is_npm = |it: &Problem| {
            let rest = it.source.path.strip_prefix(&run.linter.dir);
            rest.is_ok_and(|rest| rest.iter().any(|name| name == "node_modules"))
        };
        problems.retain(|it| !is_npm(it));
        Ok(problems)
    }

    fn fix(&self, run: &Run<'_>, reach: &Reach) -> Result<(), Trouble> {
        let version = module::version(run)?;
        if version.is_some_and(|it| module::is_at_least(&it, [1, 26])) {
            let call = Call::new("go", &["vet", "-fix"]).args(module::patterns(run, reach));
            module::load(run, call)?.expecting(&[0, 1])?;
        }
        Ok(())
    }

    fn version(&self, run: &Run<'_>) -> Result<Option<String>, Trouble> {
        module::version(run)
    }
}

/// By package, then by analyser. One that failed has an object for its list, and so does not parse.
type Report = BTreeMap<String, BTreeMap<String, Vec<Message>>>;

#[derive(Deserialize)]
struct Message {
    posn: String,
    end: Option<String>,
    message: String,
    #[serde(default)]
    suggested_fixes: Vec<Suggestion>,
    #[serde(default)]
    related: Vec<Message>,
}

#[derive(Deserialize)]
struct Suggestion {
    message: String,
    edits: Option<Vec<Replacement>>,
}

#[derive(Deserialize)]
struct Replacement {
    filename: String,
    start: usize,
    end: usize,
    new: String,
}

/// What the analysers found, and the errors that kept them from a package.
fn read(output: &Output, sources: Sources<'_>) -> Result<(Vec<Problem>, Vec<Problem>), Trouble> {
    let (stderr_json, said) = split(&output.stderr);
    if output.status != 0
        && let Some(obstacle) = module::obstacle(&said)
    {
        return Err(obstacle);
    }
    let mut problems = Vec::new();
    for json in [&output.stdout, &stderr_json] {
        for report in serde_json::Deserializer::from_str(json).into_iter::<Report>() {
            for (analyser, messages) in
                report.map_err(|_| output.nonsense())?.into_values().flatten()
            {
                for message in messages {
                    problems.push(
                        problem(&analyser, message, sources).ok_or_else(|| output.nonsense())?,
                    );
                }
            }
        }
    }
    let mut errors = printed::errors(&said, sources);
    let is_empty =
        said.lines().last().is_some_and(|it| NOTHING_TO_VET.iter().any(|end| it.ends_with(end)));
    if output.status > 2 || output.status != 0 && errors.is_empty() && !is_empty {
        return Err(output.failure());
    }
    // A package is loaded once alone and once with its tests.
    for list in [&mut problems, &mut errors] {
        let mut seen = HashSet::new();
        list.retain(|it| seen.insert(it.identity()));
    }
    Ok((problems, errors))
}

/// The JSON and the rest. Before Go 1.26 both are on stderr.
fn split(stderr: &str) -> (String, String) {
    let (mut json, mut rest, mut is_inside) = (String::new(), String::new(), false);
    for line in stderr.split_inclusive('\n') {
        let is_json = is_inside || line.starts_with('{');
        is_inside = is_json && !["}", "{}"].contains(&line.trim_end());
        if is_json { &mut json } else { &mut rest }.push_str(line);
    }
    (json, rest)
}

fn placed(message: &Message, sources: Sources<'_>) -> Option<Problem> {
    let mut problem = printed::located(&message.posn, sources)?;
    let end = message.end.as_ref().and_then(|it| printed::located(it, sources));
    if let Some(end) = end.map(|it| it.range.start).filter(|end| *end > problem.range.start) {
        problem.range = TextRange::new(problem.range.start, end.min(problem.source.text.len()));
    }
    problem.message.clone_from(&message.message);
    Some(problem)
}

fn problem(analyser: &str, message: Message, sources: Sources<'_>) -> Option<Problem> {
    let problem = placed(&message, sources)?;
    let fix = |(rank, suggestion): (usize, Suggestion)| {
        let edits = suggestion.edits?;
        edits.iter().all(|it| sources(&it.filename).path == problem.source.path).then_some(())?;
        let edits = edits.into_iter().map(|it| (it.start, it.end, it.new));
        printed::fix(&problem.source, rank, &suggestion.message, edits)
    };
    let package = match analyser {
        "composites" => "composite",
        "copylocks" => "copylock",
        same => same,
    };
    let related = message.related.iter().filter_map(|it| placed(it, sources));
    Some(Problem {
        code: Some(analyser.into()),
        url: Some(format!("{ANALYSERS}/{package}")),
        related: related.map(printed::related).collect(),
        fixes: message.suggested_fixes.into_iter().enumerate().filter_map(fix).collect(),
        ..problem
    })
}

#[cfg(test)]
mod tests {
    use super::super::printed::tests::holding;
    use super::*;

    const TEXT: &str = "package a\r\n\r\nvar _, _ = \"😀\", string(n)\r\n";
    const REPORT: &str = r#"{
	"ex.com/a": {
		"stringintconv": [{"posn": "/a.go:3:20", "message": "conversion", "suggested_fixes": [
			{"message": "Format", "edits": [{"filename": "/a.go", "start": 32, "end": 38, "new": "f"}]}
		]}]
	}
}
"#;

    fn read_from(status: i32, stdout: &str, stderr: &str) -> Result<Vec<Problem>, Trouble> {
        let output = Output { status, stdout: stdout.into(), stderr: stderr.into() };
        read(&output, &holding(TEXT)).map(|(found, errors)| [found, errors].concat())
    }

    #[test]
    fn the_report_is_read_from_either_stream_and_once() {
        let older = format!("# ex.com/a\n{REPORT}# ex.com/b\n{{}}\n# [ex.com/a]\n{REPORT}");
        for found in [read_from(0, REPORT, ""), read_from(0, "", &older)] {
            let [found] = &found.unwrap()[..] else { panic!("not one") };
            assert_eq!(&TEXT[found.range], "string");
            assert_eq!(found.fixes[0].edits[0].location.range, found.range);
        }
    }

    #[test]
    fn only_a_module_without_packages_may_fail_without_a_finding() {
        let none = "go: warning: \"./...\" matched no packages\nno packages to vet\n";
        assert!(read_from(1, "", none).unwrap().is_empty());
        for (status, stdout, stderr) in [
            (1, REPORT, "package a\n\timports a from s.go: import cycle not allowed\n"),
            (1, "", "go: errors parsing go.mod:\ngo.mod:3: unknown directive: x\n"),
            (0, r#"{"a": {"printf": {"error": "failed"}}}"#, ""),
            (0, "hello", ""),
        ] {
            assert!(matches!(read_from(status, stdout, stderr), Err(Trouble::Crashed { .. })));
        }
        let untidy = "a.go:3:8: missing go.sum entry for module providing package x\n";
        assert!(matches!(read_from(1, "", untidy), Err(Trouble::Unavailable(_))));
    }
}
