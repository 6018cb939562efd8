//! The commands that need no subject.

use forewarn_code::{field, parts};

use super::tables::{ACTIONS, PAGE, QUERIES, READINGS, VIEWPORTS};
use super::{Call, Kind, Subject};
use crate::statements::Lines;
use crate::syntax::{self, Link, literal};
use crate::table::Filling;
use crate::writer::Writer;

/// Cypress's own, so that the reason does not call them custom.
const BUILT_IN: &[&str] = &[
    "clock",
    "tick",
    "spy",
    "stub",
    "task",
    "exec",
    "session",
    "origin",
    "readFile",
    "writeFile",
    "pause",
    "debug",
    "spread",
    "nextUntil",
    "prevUntil",
    "parentsUntil",
    "server",
    "route",
    "mount",
    "press",
    "once",
    "on",
    "getAllLocalStorage",
    "getAllSessionStorage",
];

impl<'a> Writer<'a> {
    pub(super) fn page_command(
        &mut self,
        subject: &mut Subject,
        call: &mut Call<'a>,
        link: &Link<'a>,
        is_used: bool,
    ) -> Lines {
        let name = call.name;
        let is_known = PAGE.has(name)
            || READINGS.has(name)
            || ["go", "window", "document", "wrap", "fixture", "request", "intercept"]
                .contains(&name);
        if !is_known || subject.kind == Kind::Elements && name == "screenshot" {
            return Err(
                match is_known
                    || BUILT_IN.contains(&name)
                    || QUERIES.has(name)
                    || ACTIONS.has(name)
                    || name == "type"
                {
                    true => format!("`{name}` has no equivalent here"),
                    false => format!("`cy.{name}` is a custom command, or a plugin's"),
                },
            );
        }
        let timeout = call.take("timeout").map(|it| self.value(it)).transpose()?;
        let old = std::mem::replace(subject, Subject { timeout, ..Subject::nothing() });
        if let Some(lines) = self.network_command(subject, call, is_used)? {
            return Ok(lines);
        }
        let (first, mut key) = (call.args.first().copied(), name.to_owned());
        let text = first.map(|it| literal(it, self.source).unwrap_or(self.text(it)));
        let mut filling = subject.filling();
        match (name, text) {
            ("window" | "document", None) => {
                (subject.kind, subject.code) =
                    (if name == "window" { Kind::Window } else { Kind::Document }, name.into());
                return Ok(Vec::new());
            }
            ("wrap", _) => {
                let value = first.ok_or_else(|| call.gap())?;
                *subject = self.subject_of(value)?;
                // Cypress waits for a promise.
                if subject.kind == Kind::Value
                    && matches!(value.kind(), "call_expression" | "new_expression")
                {
                    subject.code = format!("await {}", subject.code);
                    return Ok(Vec::from_iter(self.named(subject)));
                }
                return Ok(Vec::new());
            }
            ("go", Some("back" | "-1")) => key += " back",
            ("go", Some("forward" | "1")) => key += " forward",
            ("reload", Some("true" | "false")) => {}
            ("viewport", Some(preset)) if VIEWPORTS.has(preset) => {
                let size = self.look_up(&VIEWPORTS, preset, 0).unwrap_or_default();
                filling.args = size.split(' ').map(String::from).collect();
                match call.args.get(1).map(|it| literal(*it, self.source)) {
                    None | Some(Some("portrait")) => {}
                    Some(Some("landscape")) => filling.args.reverse(),
                    _ => return Err(call.gap()),
                }
            }
            ("viewport", _) if call.args.iter().any(|it| it.kind().ends_with("string")) => {
                return Err(call.gap());
            }
            _ => filling.args = self.emit_all(&call.args)?,
        }
        call.options.retain(|it| !["failOnStatusCode", "duration", "easing"].contains(&it.0));
        if let Some(code) = self.apply(&READINGS, name, &filling) {
            *subject = subject.read(code);
            return Ok(Vec::new());
        }
        if link.name == "wait" {
            *subject = old;
        }
        Ok(vec![format!("await {}", self.apply(&PAGE, &key, &filling).ok_or_else(|| call.gap())?)])
    }

    /// `cy.on` and `Cypress.on`.
    pub(super) fn listener(&mut self, link: &Link<'a>, is_for_test: bool) -> Lines {
        let [event, function] = link.args[..] else {
            return Err("`on` has no equivalent with these arguments".into());
        };
        let event = literal(event, self.source).unwrap_or_default();
        let answer = syntax::result(function).map(|it| self.text(it));
        let body = field(function, "body");
        let only_answers =
            body.is_some_and(|it| it.kind() != "statement_block" || parts(it).len() == 1);
        match (event, answer) {
            ("uncaught:exception", Some("false")) if only_answers => Ok(vec![
                "// Playwright fails no test on an error that the page does not catch.".into(),
            ]),
            ("window:confirm" | "window:alert", _) if is_for_test => self.nested(|it| {
                it.must_await()?;
                let names = it.bind(function, &[Kind::Value])?;
                let first = Vec::from_iter(
                    names.first().map(|it| format!("const {it} = dialog.message();")),
                );
                let block = it.block(function, &first, &[], true)?;
                let filling = Filling {
                    args: vec![format!("'{}'", &event["window:".len()..]), block],
                    ..Filling::default()
                };
                Ok(vec![it.fill("#onDialog(page, $0, async (dialog) => $1)", &filling)])
            }),
            _ => Err(format!("the event `{event}` has no equivalent")),
        }
    }
}
