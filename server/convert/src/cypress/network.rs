//! Intercepts and the waits for them, requests, and fixtures.

use forewarn_code::parts;
use tree_sitter::Node;

use super::{Call, Kind, Subject};
use crate::syntax::{entries, is_function, literal, operand};
use crate::writer::{Code, Gap, Writer};

const METHODS: &[&str] = &["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const REQUEST_OPTIONS: &[&str] = &[
    "url",
    "method",
    "headers",
    "qs",
    "body",
    "form",
    "followRedirect",
    "failOnStatusCode",
    "timeout",
    "log",
];

impl<'a> Writer<'a> {
    pub(super) fn network_command(
        &mut self,
        subject: &mut Subject,
        call: &mut Call<'a>,
        is_used: bool,
    ) -> Result<Option<Vec<String>>, Gap> {
        let waits = |it: &Node<'a>| {
            let written = self.outline.constant(*it).unwrap_or(*it);
            matches!(written.kind(), "string" | "template_string" | "array")
                || self.text(written).contains('@')
                || self.text(written).to_lowercase().contains("alias")
        };
        let (kind, code) = match (call.name, &call.args.clone()[..]) {
            ("intercept", list) => (Kind::Route, self.intercept(call, list)?),
            ("request", list) => (Kind::Value, self.request(call, list)?),
            ("fixture", [name]) => (
                Kind::Value,
                format!("await {}({})", self.runtime("readFixture"), self.emit(*name)?),
            ),
            ("wait", [wanted]) if waits(wanted) => {
                let limit = call.take("requestTimeout").map(|it| self.value(it)).transpose()?;
                subject.timeout = limit.or(subject.timeout.take());
                call.take("responseTimeout");
                let options = self.fill("$o", &subject.filling());
                let code = match wanted.kind() {
                    "array" => {
                        let all: Result<Vec<String>, Gap> = parts(*wanted)
                            .iter()
                            .map(|it| self.next_request(*it, &options))
                            .collect();
                        format!("[{}]", all?.join(", "))
                    }
                    _ => self.next_request(*wanted, &options)?,
                };
                (Kind::Value, code)
            }
            ("fixture", _) => return Err(call.gap()),
            _ => return Ok(None),
        };
        *subject = Subject::new(kind, code);
        Ok(Some(match is_used {
            true => Vec::from_iter(self.named(subject)),
            false => vec![subject.code.clone()],
        }))
    }

    fn next_request(&mut self, alias: Node<'a>, options: &str) -> Code {
        let written = self.outline.constant(alias).unwrap_or(alias);
        let Some(name) = literal(written, self.source).and_then(|it| it.strip_prefix('@')) else {
            if !self.source.contains("cy.intercept") {
                return Err("this file has no intercept to wait for".into());
            }
            self.uses_aliases = true;
            return Ok(format!(
                "await aliases[{}.slice(1)].next({options})",
                operand(&self.emit(alias)?)
            ));
        };
        match self.outline.aliases.get(name).map(|it| self.kind_of(*it, 0)) {
            Some(Kind::Route) => Ok(format!("await {}.next({options})", self.alias(name))),
            _ => Err(format!("`@{name}` is not an intercept of this file")),
        }
    }

    /// A name stands for a method if it says so.
    fn is_method(&self, node: Node<'a>) -> bool {
        match literal(self.outline.constant(node).unwrap_or(node), self.source) {
            Some(text) => METHODS.contains(&&*text.to_uppercase()),
            None => node.kind() != "object" && self.text(node).to_lowercase().ends_with("method"),
        }
    }

    fn intercept(&mut self, call: &Call<'a>, list: &[Node<'a>]) -> Code {
        let written = |it: Node<'a>| self.outline.constant(it).unwrap_or(it);
        let (method, url, rest) = match list {
            [method, url, rest @ ..] if self.is_method(*method) || rest.len() == 1 => {
                (Some(*method), *url, rest)
            }
            [matcher, rest @ ..] if written(*matcher).kind() == "object" => {
                let options = entries(written(*matcher), self.source);
                let mut matcher = Call { name: call.name, args: Vec::new(), options };
                let (method, url) = (matcher.take("method"), matcher.take("url"));
                matcher.finish()?;
                (method, url.ok_or_else(|| call.gap())?, rest)
            }
            [url, rest @ ..] => (None, *url, rest),
            [] => return Err(call.gap()),
        };
        if let Some(reply) = rest.first().map(|it| written(*it)) {
            if is_function(reply) {
                return Err("an intercept's handler function has no equivalent".into());
            } else if rest.len() > 1
                || written(url).kind() == "object"
                || entries(reply, self.source)
                    .iter()
                    .any(|it| ["throttleKbps", "delayMs"].contains(&it.0))
            {
                return Err(call.gap());
            }
        }
        let method = method.map_or(Ok("'*'".into()), |it| self.value(it))?;
        let list = [vec![method, self.value(url)?], self.emit_all(rest)?].concat().join(", ");
        Ok(format!("await {}(page, {list})", self.runtime("interceptRequests")))
    }

    fn request(&mut self, call: &Call<'a>, list: &[Node<'a>]) -> Code {
        let given = match (list, &self.emit_all(list)?[..]) {
            ([options], [code]) => {
                let mut options =
                    entries(self.outline.constant(*options).unwrap_or(*options), self.source);
                options.retain(|it| !REQUEST_OPTIONS.contains(&it.0));
                Call { name: call.name, args: Vec::new(), options }.finish()?;
                code.clone()
            }
            ([first, _], [method, url]) if self.is_method(*first) => {
                format!("{{ method: {method}, url: {url} }}")
            }
            (_, [url, body]) => format!("{{ url: {url}, body: {body} }}"),
            (_, [method, url, body]) => format!("{{ method: {method}, url: {url}, body: {body} }}"),
            _ => return Err(call.gap()),
        };
        Ok(format!("await {}(page, {given})", self.runtime("sendRequest")))
    }
}
