//! ESLint's `json-with-metadata` report.

use std::sync::{Arc, LazyLock};

use forewarn_base::{Fix, Safety, Severity, TextRange};
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::Value;

use super::super::lines::Lines;
use crate::{Output, Problem, Source, Trouble, Unit};

/// It prints this and exits with status 2, after a complete report.
pub(super) const UNUSED_SUPPRESSIONS: &str = "suppressions left that do not occur";

/// A message may quote half of an emoji, which a Rust string cannot hold.
static ESCAPE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\\\\|(\\ud[89a-f][0-9a-f]{2})").unwrap());

#[derive(Deserialize)]
struct Report {
    results: Vec<File>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    file_path: String,
    messages: Vec<Message>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    rule_id: Option<String>,
    severity: u8,
    message: String,
    line: Option<i64>,
    column: Option<i64>,
    end_line: Option<i64>,
    end_column: Option<i64>,
    fix: Option<Replacement>,
    suggestions: Option<Vec<Suggestion>>,
}

#[derive(Deserialize)]
struct Suggestion {
    desc: String,
    fix: Replacement,
}

#[derive(Deserialize)]
struct Replacement {
    /// In UTF-16 units. A byte order mark is at -1.
    range: [i64; 2],
    text: String,
}

pub(super) fn read(
    output: &Output,
    source: impl Fn(&str) -> Arc<Source>,
) -> Result<Vec<Problem>, Trouble> {
    if !matches!(output.status, 0 | 1) && !output.stderr.contains(UNUSED_SUPPRESSIONS) {
        return Err(output.failure());
    }
    let report = parse(&output.stdout).ok_or_else(|| output.nonsense())?;
    let mut problems = Vec::new();
    for file in report.results.into_iter().filter(|it| !it.messages.is_empty()) {
        let source = source(&file.file_path);
        let lines = Lines::new(&source.text);
        let messages = file.messages.into_iter().filter(|it| !it.says_file_is_ignored());
        problems.extend(messages.map(|it| it.problem(&source, &lines, &report.metadata)));
    }
    if problems.is_empty() && output.status != 0 { Err(output.failure()) } else { Ok(problems) }
}

/// A config or a plugin may print before the report, or after it.
fn parse(stdout: &str) -> Option<Report> {
    let json = stdout[stdout.find(r#"{"results":"#)?..].lines().next()?;
    let whole = |it: &Captures<'_>| if it.get(1).is_some() { "\u{FFFD}" } else { r"\\" };
    serde_json::from_str(&ESCAPE.replace_all(json, whole)).ok()
}

impl Message {
    fn says_file_is_ignored(&self) -> bool {
        self.rule_id.is_none() && self.message.starts_with("File ignored")
    }

    fn problem(self, source: &Arc<Source>, lines: &Lines<'_>, metadata: &Value) -> Problem {
        let count = |it: Option<i64>| it.and_then(|it| usize::try_from(it).ok()).unwrap_or(1);
        let start = lines.offset(count(self.line), count(self.column));
        let range = match self.end_line {
            Some(_) => {
                let end = lines.offset(count(self.end_line), count(self.end_column));
                TextRange::new(start, end.max(start))
            }
            None => source.word_at(start),
        };
        let rule = self.rule_id.as_deref();
        let title = rule.map_or("Apply ESLint's fix".into(), |it| format!("Fix this {it} problem"));
        let own = self.fix.and_then(|it| it.fix(source, title, Safety::Safe));
        let suggested = self.suggestions.into_iter().flatten();
        let suggested = suggested.filter_map(|it| it.fix.fix(source, it.desc, Safety::NeedsReview));
        Problem {
            url: rule
                .and_then(|it| metadata["rulesMeta"][it]["docs"]["url"].as_str())
                .map(Into::into),
            code: self.rule_id,
            severity: if self.severity == 1 { Severity::Warning } else { Severity::Error },
            fixes: own.into_iter().chain(suggested).collect(),
            ..Problem::error(source, range, self.message)
        }
    }
}

impl Replacement {
    /// Nothing if it changes the byte order mark or half of an emoji.
    fn fix(self, source: &Source, title: String, safety: Safety) -> Option<Fix> {
        let offset = |it: i64| Some(Unit::Utf16.bytes_in(&source.text, usize::try_from(it).ok()?));
        let (start, end) = (offset(self.range[0])?, offset(self.range[1])?);
        (start <= end && !self.text.contains('\u{FFFD}')).then(|| Fix {
            title,
            safety,
            edits: vec![source.edit(TextRange::new(start, end), self.text)],
        })
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn problems(status: i32, stdout: &str, text: &str) -> Result<Vec<Problem>, Trouble> {
        let source = Arc::new(Source::new(Path::new("/a.js"), text.into()));
        read(&Output { status, stdout: stdout.into(), stderr: String::new() }, |_| source.clone())
    }

    #[test]
    fn half_an_emoji_and_a_talkative_config_do_not_spoil_the_report() {
        let stdout = concat!(
            "loading\n",
            r#"{"results":[{"filePath":"/a.js","messages":[{"ruleId":"no-useless-escape","#,
            r#""severity":1,"message":"Unnecessary escape character: \\\ud83d.","line":1,"#,
            r#""column":4,"endLine":1,"endColumn":5,"suggestions":[{"#,
            r#""fix":{"range":[3,4],"text":""},"desc":"Remove the `\\`."}]}]}]}"#,
        );
        let found = problems(0, stdout, "'😀\\😀'").unwrap().remove(0);
        assert_eq!(found.message, "Unnecessary escape character: \\\u{FFFD}.");
        assert_eq!((found.range, found.severity), (TextRange::new(5, 6), Severity::Warning));
        assert_eq!(found.fixes[0].edits[0].location.range, found.range);
        assert_eq!(found.fixes[0].safety, Safety::NeedsReview);
    }

    #[test]
    fn only_an_empty_report_with_a_good_status_is_a_pass() {
        let empty = r#"{"results":[],"metadata":{}}"#;
        assert!(problems(0, empty, "").unwrap().is_empty());
        for (status, stdout) in [(0, ""), (0, "hello"), (1, empty), (2, empty), (0, &empty[..12])] {
            assert!(problems(status, stdout, "").is_err(), "{status} {stdout}");
        }
    }
}
