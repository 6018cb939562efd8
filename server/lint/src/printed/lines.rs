//! `file:line:column: message`, and the other shapes in which linters print for people.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use forewarn_base::{Severity, TextRange};
use regex::{Captures, Regex};

use crate::{Problem, Source, Unit};

struct Shapes {
    /// Each has `file`, `line` and `message`.
    one_line: [Regex; 3],
    /// ruff's and rustc's, under the message.
    arrow: Regex,
    /// ESLint's, under the file's name.
    stylish: Regex,
    unformatted: Regex,
    severity: Regex,
    codes: [Regex; 2],
}

static SHAPES: LazyLock<Shapes> = LazyLock::new(|| {
    let shape = |text: &str| Regex::new(text).expect("a valid pattern");
    Shapes {
        one_line: [
            r"^(?<file>.+?):(?<line>[0-9]+):(?<column>[0-9]+)(?::[0-9]+:[0-9]+)?(?::| -| )\s*(?<message>\S.*)",
            r"^(?<file>.+?):(?<line>[0-9]+):\s+(?<message>\S.*)",
            r"^(?<file>.+?)\((?<line>[0-9]+),(?<column>[0-9]+)\): (?<message>\S.*)",
        ]
        .map(shape),
        arrow: shape(r"^\s*--> (?<file>.+):(?<line>[0-9]+):(?<column>[0-9]+)$"),
        stylish: shape(
            r"^\s+(?<line>[0-9]+):(?<column>[0-9]+)\s+(?<level>error|warning)\s+(?<message>.+?)(?:\s{2,}(?<code>\S+))?$",
        ),
        unformatted: shape(
            r"^(?:[Ww]ould reformat:?|\[warn\]|Diff in) (?<file>.+?)(?:(?::| at line )(?<line>[0-9]+):)?$",
        ),
        severity: shape(
            r"(?i)^\[?(?<level>fatal error|fatal|error|warning|warn|note|info|style|hint|help)(?:\] |(?:\[(?<code>[\w:-]+)\]| (?<number>[A-Z]+[0-9]+))?:)\s*",
        ),
        codes: [r"^(?<code>[A-Z]{1,5}[0-9]{2,5}):? (?:\[\*\] )?", r"\s+\[(?<code>[\w./@-]+)\]$"]
            .map(shape),
    }
});

/// Longer lines are minified sources, shown under a finding.
const LONGEST_LINE: usize = 1 << 16;

pub(crate) struct Reader {
    /// Without it, the unit is that of the usual tools for the file's language.
    unit: Option<Unit>,
    /// For a finding that states none.
    severity: Severity,
    previous: String,
    /// The last line that was not indented.
    heading: String,
}

/// Gives the file that a printed name means, if it means one.
pub(crate) type Find<'a> = &'a dyn Fn(&str) -> Option<Arc<Source>>;

impl Reader {
    pub(crate) fn new(unit: Option<Unit>, has_failed: bool) -> Self {
        let severity = if has_failed { Severity::Error } else { Severity::Warning };
        Self { unit, severity, previous: String::new(), heading: String::new() }
    }

    /// Takes the next line, which has no colours.
    pub(crate) fn read(&mut self, line: &str, find: Find<'_>) -> Option<Problem> {
        let line = line[..line.floor_char_boundary(LONGEST_LINE)].trim_end();
        let problem = self.problem(line, find);
        if !line.is_empty() && !line.starts_with([' ', '\t']) {
            line.clone_into(&mut self.heading);
        }
        line.clone_into(&mut self.previous);
        problem
    }

    fn problem(&self, line: &str, find: Find<'_>) -> Option<Problem> {
        if let Some(found) = SHAPES.arrow.captures(line) {
            // The others are places that the finding above them refers to.
            let is_own = !["note:", "help:", "info:"].iter().any(|it| self.heading.starts_with(it));
            let source = find(&found["file"]).filter(|_| is_own && !self.previous.is_empty())?;
            return Some(self.worded(&source, &found, &self.heading));
        }
        if let Some(found) = SHAPES.stylish.captures(line) {
            let source = find(&self.heading)?;
            return Some(Problem {
                severity: severity(&found["level"]),
                code: found.name("code").map(|it| it.as_str().into()),
                ..Problem::error(&source, self.range(&source, &found), &found["message"])
            });
        }
        if let Some(found) = SHAPES.unformatted.captures(line) {
            let source = find(&found["file"])?;
            let problem = Problem::unformatted_at(&source, self.range(&source, &found));
            return Some(Problem { severity: self.severity, ..problem });
        }
        SHAPES.one_line.iter().find_map(|shape| {
            let found = shape.captures(line.trim_start().trim_start_matches("vet: "))?;
            Some(self.worded(&find(&found["file"])?, &found, &found["message"]))
        })
    }

    /// Takes the severity and the code out of a message.
    fn worded(&self, source: &Arc<Source>, place: &Captures<'_>, text: &str) -> Problem {
        let mut problem = Problem::error(source, self.range(source, place), text);
        problem.severity = self.severity;
        if let Some(found) = SHAPES.severity.captures(text) {
            problem.severity = severity(&found["level"]);
            problem.code = found.name("code").or(found.name("number")).map(|it| it.as_str().into());
            problem.message = text[found.get_match().end()..].into();
        }
        for shape in &SHAPES.codes {
            if let Some(found) = shape.captures(&problem.message).filter(|_| problem.code.is_none())
            {
                problem.code = Some(found["code"].into());
                problem.message = shape.replace(&problem.message, "").into_owned();
            }
        }
        if problem.message.is_empty() {
            problem.message = text.into();
        }
        problem
    }

    fn range(&self, source: &Source, place: &Captures<'_>) -> TextRange {
        let number = |name: &str| place.name(name)?.as_str().parse::<usize>().ok();
        let line = number("line").unwrap_or(1);
        let Some(column) = number("column") else {
            let whole = source.line(line);
            return TextRange::new(whole.end - source.text[whole].trim_start().len(), whole.end);
        };
        let unit = self.unit.unwrap_or_else(|| usual_unit(&source.path));
        source.word_at(source.offset(line, column, unit))
    }
}

fn severity(word: &str) -> Severity {
    match word.to_lowercase().as_str() {
        "warning" | "warn" => Severity::Warning,
        "note" | "info" | "style" => Severity::Info,
        "hint" | "help" => Severity::Hint,
        _ => Severity::Error,
    }
}

fn usual_unit(path: &Path) -> Unit {
    match path.extension().and_then(|it| it.to_str()).unwrap_or_default() {
        "go" => Unit::Bytes,
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "vue" | "svelte" => {
            Unit::Utf16
        }
        _ => Unit::CodePoints,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plain;

    /// Each finding as `marked text|severity|code|message`.
    fn read(output: &str) -> Vec<String> {
        let find = |name: &str| {
            let is_file = ["a.py", "a.go", "a b.ts", r"C:\app\a.py"].contains(&name);
            is_file.then(|| Arc::new(Source::new(Path::new(name), "#\r\n  😀 name=1\r\n".into())))
        };
        let mut reader = Reader::new(None, true);
        let shown = |it: Problem| {
            let (marked, code) = (&(*it.source.text)[it.range], it.code.unwrap_or_default());
            format!("{marked}|{}|{code}|{}", it.severity.name(), it.message)
        };
        plain(output).lines().filter_map(|line| reader.read(line, &find)).map(shown).collect()
    }

    #[test]
    fn each_usual_shape_gives_its_place_severity_code_and_message() {
        for (output, expected) in [
            ("a.py:2:5: F401 [*] unused", "name|error|F401|unused"),
            ("a.py:2:5:tight", "name|error||tight"),
            ("\x1b[1ma.py\x1b[0m:2:5: \x1b[33mwarning\x1b[m: odd [SC1]\r", "name|warning|SC1|odd"),
            (r"C:\app\a.py:2:5: note: see a.go:1:1: this", "name|info||see a.go:1:1: this"),
            ("a.py:2: error: at 1:2:3 no  [arg-type]", "😀 name=1|error|arg-type|at 1:2:3 no"),
            ("a.py:2:5: [warning] too long", "name|warning||too long"),
            ("a.py:99:99: past the end", "|error||past the end"),
            ("vet: a.go:2:8: undefined: x", "name|error||undefined: x"),
            ("a b.ts(2,6): error TS2322: no", "name|error|TS2322|no"),
            ("a b.ts:2:6 - error TS2322: no", "name|error|TS2322|no"),
            ("\na b.ts\n  2:6  warning  It is  odd  no-odd\n", "name|warning|no-odd|It is  odd"),
            ("F821 Undefined\n --> a.py:2:5\n  |", "name|error|F821|Undefined"),
            ("error[E04]: no\n --> a.py:2:5\nnote: here\n --> a.py:1:1", "name|error|E04|no"),
            ("would reformat a.py", "#|error|unformatted|this file is not formatted"),
        ] {
            assert_eq!(read(output), [expected], "{output}");
        }
    }

    #[test]
    fn times_addresses_and_stack_traces_are_no_findings() {
        let output = "12:30:45: started\ndb:5432: refused\n    at run (a.py:2:5)\na.py:2:in `x'\n\
                      [warn] Code style issues found\n  2:6  error  of no file";
        assert_eq!(read(output), [""; 0]);
    }
}
