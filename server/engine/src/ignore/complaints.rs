//! The mistakes in our ignore comments. squawk's are squawk's to judge.

use forewarn_base::{Finding, Kind, TextRange};
use forewarn_schema::Rule;

use super::Sieve;
use super::comment::{Directive, FILE_KEYWORD, Form, KEYWORD, Owner, Word};
use crate::rules::{self, INVALID_IGNORE, UNEXPLAINED_IGNORE, UNUSED_IGNORE};

impl Sieve<'_> {
    /// `findings` are those of every rule, on or off.
    pub(super) fn complaints(&self, findings: &[Finding], is_fully_judged: bool) -> Vec<Finding> {
        let mut complaints = Vec::new();
        for directive in self.directives.iter().filter(|it| it.owner == Owner::Forewarn) {
            if let Some(complaint) = self.malformed(directive) {
                complaints.push(complaint);
                continue;
            }
            let unknown = directive.names.iter().filter_map(|it| self.unknown(it));
            let unknown: Vec<Finding> = unknown.collect();
            if directive.reason.is_none() && unknown.is_empty() {
                let message = "this comment does not say why the finding is accepted";
                let help = "add the reason after a colon, for whoever reviews it";
                complaints.push(self.complaint(
                    &UNEXPLAINED_IGNORE,
                    directive.range,
                    message,
                    help,
                ));
            }
            complaints.extend(unknown);
            if is_fully_judged {
                complaints.extend(self.unused(directive, findings));
            }
        }
        complaints
    }

    fn malformed(&self, directive: &Directive<'_>) -> Option<Finding> {
        let message = match directive.form {
            Form::Misspelt => "this is not an ignore comment, so it accepts nothing",
            _ if directive.names.is_empty() => "this comment names no rule, so it accepts nothing",
            _ => return None,
        };
        let help = format!("write `{KEYWORD} RULE: reason`, or `{FILE_KEYWORD} RULE: reason`");
        Some(self.complaint(&INVALID_IGNORE, directive.range, message, &help))
    }

    fn unknown(&self, name: &Word<'_>) -> Option<Finding> {
        rules::by_id(name.text).err()?;
        let first = name.text.split_whitespace().next()?;
        let (message, help) = match rules::by_id(first) {
            Ok(_) => (
                format!("`{first}` runs into the words after it, so it accepts nothing"),
                "put commas between rules, and a colon before the reason".to_owned(),
            ),
            Err(_) => (
                format!(
                    "unknown rule `{first}`, which accepts nothing: did you mean `{}`?",
                    rules::nearest(first)
                ),
                "`forewarn rules` lists them all".to_owned(),
            ),
        };
        Some(self.complaint(&INVALID_IGNORE, name.range, &message, &help))
    }

    fn unused(&self, directive: &Directive<'_>, findings: &[Finding]) -> Vec<Finding> {
        let scope = self.scope(directive);
        let is_covered =
            |it: &&Finding| scope.is_some_and(|scope| scope.touches(it.location.range.start));
        let covered: Vec<&Finding> = findings.iter().filter(is_covered).collect();
        // What fails or cannot be read has not shown its other consequences.
        if covered.iter().any(|it| matches!(it.kind, Kind::Fails | Kind::Unanalysed)) {
            return Vec::new();
        }
        let place = match (directive.form, scope) {
            (Form::File, _) => "in this file",
            (_, Some(_)) => "in the statement that this comment covers",
            (_, None) => "here, as no statement follows the comment",
        };
        let is_unused = |name: &&Word<'_>| {
            // A finding about the history goes when its branch is merged, and the file must then stay as it is.
            rules::by_id(name.text).is_ok_and(|it| it.kind != Kind::History)
                && covered.iter().all(|it| it.rule != name.text)
        };
        let complain = |name: &Word<'_>| {
            let message = format!("there is no `{}` finding {place}", name.text);
            let help = "remove it, so that it hides nothing later";
            self.complaint(&UNUSED_IGNORE, name.range, &message, help)
        };
        directive.names.iter().filter(is_unused).map(complain).collect()
    }

    fn complaint(&self, rule: &Rule, range: TextRange, message: &str, help: &str) -> Finding {
        let finding = rules::on_file(rule, self.file.path, None, message.into());
        Finding { location: self.file.locate(range), help: Some(help.into()), ..finding }
    }
}
