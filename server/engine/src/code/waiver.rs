//! Grading a finding in code, where a comment of any language may accept it.

use forewarn_base::{Finding, Severity, Snapshot};

use crate::config::Config;
use crate::ignore::{FILE_KEYWORD, KEYWORD};

/// Nothing if the config or a comment silences it. A hint stays a hint.
pub(crate) fn graded(files: &dyn Snapshot, config: &Config, finding: Finding) -> Option<Finding> {
    let text = files.text(&finding.location.path).unwrap_or_default();
    if is_accepted(&text, finding.location.range.start, finding.rule) {
        return None;
    }
    let severity = config.severity(finding.rule, finding.kind, finding.severity)?;
    let is_hint = finding.severity == Severity::Hint;
    Some(Finding { severity: if is_hint { Severity::Hint } else { severity }, ..finding })
}

/// By a comment on its line or the one above, or one for the whole file.
fn is_accepted(text: &str, offset: usize, rule: &str) -> bool {
    let line_of = |offset: usize| text[..text.floor_char_boundary(offset)].matches('\n').count();
    text.match_indices(KEYWORD).any(|(at, _)| {
        let comment = text[at..].split(['\r', '\n', ':']).next().unwrap_or_default();
        let mut words = comment.split([' ', '\t', ',']);
        let applies = match words.next() {
            Some(KEYWORD) => matches!(line_of(offset).checked_sub(line_of(at)), Some(0 | 1)),
            keyword => keyword == Some(FILE_KEYWORD),
        };
        applies && words.any(|it| it == rule)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_covers_its_line_and_the_next_for_the_rules_that_it_names() {
        for (text, is_covered) in [
            ("x // forewarn-ignore a, b: é", true),
            ("# forewarn-ignore b\r\nx", true),
            ("x\n\n/* forewarn-ignore-file b */", true),
            ("# forewarn-ignore b\n\nx", false),
            ("x\n# forewarn-ignore b", false),
            ("x # forewarn-ignore a: b", false),
        ] {
            assert_eq!(is_accepted(text, text.find('x').unwrap(), "b"), is_covered, "{text}");
        }
    }
}
