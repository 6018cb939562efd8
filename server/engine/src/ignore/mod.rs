//! Accepting findings: by our comments, by squawk's, and by `.squawk.toml`.

mod code;
mod comment;
mod complaints;
mod file;
mod write;

use comment::{Directive, Form, Owner};
pub(crate) use comment::{FILE_KEYWORD, KEYWORD};
pub(crate) use file::SqlFile;
use forewarn_base::{Accepted, Finding, Kind, LineIndex, Location, Sifted, TextRange};
use forewarn_schema::Rule;
pub(crate) use write::acceptances;

use crate::config::Config;
use crate::rules::INTERNAL_ERROR;
use crate::squawk::{self, Squawk};

/// All that has a say on the findings in one file.
pub(crate) struct Sieve<'a> {
    file: SqlFile<'a>,
    config: &'a Config,
    squawk: &'a Squawk,
    directives: Vec<Directive<'a>>,
}

impl<'a> Sieve<'a> {
    pub(crate) fn new(file: SqlFile<'a>, config: &'a Config, squawk: &'a Squawk) -> Self {
        let read = |range| Directive::read(file.text, range);
        let directives = file.comments().into_iter().filter_map(read).collect();
        Self { file, config, squawk, directives }
    }

    /// Whether the rule's findings would change nothing: it is off, and no comment may be for it.
    pub(crate) fn is_blind_to(&self, rule: &Rule) -> bool {
        self.directives.is_empty()
            && self.squawk.severity(self.config, rule.id, rule.kind, rule.severity).is_none()
    }

    /// Grades the findings of every rule, and sets aside those that are accepted.
    pub(crate) fn sift(&self, findings: Vec<Finding>) -> Sifted {
        let scopes: Vec<Option<TextRange>> = self.scopes(&findings);
        let mut sifted = Sifted::default();
        for finding in findings.into_iter().filter_map(|it| self.grade(it)) {
            match self.acceptance(&finding, &scopes) {
                Some((by, reason)) => sifted.accepted.push(Accepted { finding, by, reason }),
                None => sifted.reported.push(finding),
            }
        }
        sifted
    }

    /// As `sift`, for all of a file's findings, with the mistakes in its comments among them.
    /// Unless the file `is_fully_judged`, a comment may be needed for a finding that we missed.
    pub(crate) fn sift_file(&self, findings: Vec<Finding>, is_fully_judged: bool) -> Sifted {
        let complaints = self.complaints(&findings, is_fully_judged);
        let mut sifted = self.sift(findings);
        sifted.reported.extend(complaints.into_iter().filter_map(|it| self.grade(it)));
        sifted.reported.sort_by_key(|finding| finding.location.range.start);
        sifted
    }

    fn grade(&self, finding: Finding) -> Option<Finding> {
        let Finding { rule, kind, severity, .. } = finding;
        Some(Finding {
            severity: self.squawk.severity(self.config, rule, kind, severity)?,
            ..finding
        })
    }

    fn acceptance(
        &self,
        finding: &Finding,
        scopes: &[Option<TextRange>],
    ) -> Option<(Location, Option<String>)> {
        if finding.rule == INTERNAL_ERROR.id {
            return None;
        }
        let covers = |(directive, scope): &(&Directive<'_>, &Option<TextRange>)| {
            scope.is_some_and(|scope| self.accepts(directive, scope, finding))
        };
        if let Some((directive, _)) = self.directives.iter().zip(scopes).find(covers) {
            return Some((self.file.locate(directive.range), directive.reason.map(String::from)));
        }
        // `forewarn.toml` has the last word on a rule that it names.
        let is_named = self.config.names(finding.rule);
        let names = || if is_named { &[][..] } else { self.squawk_names(finding) };
        Some((self.squawk.exclusion(self.file.path, names)?, None))
    }

    fn accepts(&self, directive: &Directive<'_>, scope: TextRange, finding: &Finding) -> bool {
        let (range, mut names) = (finding.location.range, directive.names.iter());
        match directive.owner {
            Owner::Forewarn => {
                // What is wrong with a history is about the whole file.
                let is_covered = finding.kind == Kind::History || scope.touches(range.start);
                is_covered && names.any(|it| it.text == finding.rule)
            }
            Owner::Squawk if directive.form == Form::File && directive.names.is_empty() => {
                !squawk::SYNTAX_RULES.contains(&finding.rule)
            }
            // squawk may point anywhere in the clause that we point at the start of.
            Owner::Squawk => {
                range.start < scope.end
                    && scope.start < range.end
                    && names.any(|it| self.squawk_names(finding).contains(&it.text))
            }
        }
    }

    fn squawk_names(&self, finding: &Finding) -> &'static [&'static str] {
        let range = finding.location.range;
        let statement = self.file.statement_at(range.start).map(|it| it.innermost(range.start));
        squawk::names(finding.rule, statement.map(|it| &it.kind), range)
    }

    /// The text that each directive covers.
    fn scopes(&self, findings: &[Finding]) -> Vec<Option<TextRange>> {
        let lines = std::cell::LazyCell::new(|| LineIndex::new(self.file.text));
        let scope = |directive: &Directive<'_>| match directive.owner {
            Owner::Squawk if directive.form == Form::Statement => {
                self.squawk_scope(directive, &lines, findings)
            }
            _ => self.scope(directive),
        };
        self.directives.iter().map(scope).collect()
    }

    fn scope(&self, directive: &Directive<'_>) -> Option<TextRange> {
        match directive.form {
            Form::File => Some(TextRange::of(self.file.text)),
            Form::Statement => self.file.covered_by(directive.range),
            Form::Misspelt => None,
        }
    }

    /// The line of its names and the next. If nothing there is meant, a statement that starts right
    /// under the comment is: squawk places some findings on the first line where we name a later one.
    fn squawk_scope(
        &self,
        directive: &Directive<'_>,
        lines: &LineIndex,
        findings: &[Finding],
    ) -> Option<TextRange> {
        let line = lines.line(directive.names.first()?.range.start);
        let end = lines.line_start(line + 2).unwrap_or(self.file.text.len());
        let two_lines = TextRange::new(lines.line_start(line)?, end);
        if findings.iter().any(|it| self.accepts(directive, two_lines, it)) {
            return Some(two_lines);
        }
        let is_below = |it: &TextRange| it.start >= directive.range.end && it.start < end;
        self.file.covered_by(directive.range).filter(is_below)
    }
}
