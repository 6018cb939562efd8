//! Finding elements, and acting on them.

use tree_sitter::Node;

use super::tables::{ACTIONS, QUERIES};
use super::{Call, Kind, Subject};
use crate::statements::Lines;
use crate::syntax::{entries, literal, operand};
use crate::table::Filling;
use crate::writer::{Code, Gap, Writer};

/// jQuery's additions to CSS that Playwright lacks.
const JQUERY_ONLY: &[&str] = &[
    "first", "last", "eq", "gt", "lt", "even", "odd", "contains", "hidden", "selected", "input",
    "button", "checkbox", "radio", "text", "submit", "password", "file", "header", "parent",
    "image", "reset", "animated",
];

/// They only say how Cypress gets ready, which Playwright does in its own way.
const HARMLESS: &[&str] = &[
    "delay",
    "waitForAnimations",
    "animationDistanceThreshold",
    "scrollBehavior",
    "includeShadowDom",
    "duration",
    "easing",
];

const MODIFIERS: &[(&str, &str)] = &[
    ("ctrlKey", "'Control'"),
    ("shiftKey", "'Shift'"),
    ("altKey", "'Alt'"),
    ("metaKey", "'Meta'"),
];

fn jquery_pseudo(selector: &str) -> Option<&'static str> {
    // An attribute's value may hold anything.
    let outside = selector.split('[').map(|it| it.split_once(']').map_or(it, |it| it.1));
    let outside = outside.collect::<String>().replace("\\:", "");
    let mut names = outside
        .split(':')
        .skip(1)
        .filter_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '-').next());
    names.find_map(|name| JQUERY_ONLY.iter().copied().find(|it| *it == name))
}

impl<'a> Writer<'a> {
    pub(super) fn element_command(&mut self, subject: &mut Subject, call: &mut Call<'a>) -> Lines {
        call.options.retain(|it| !HARMLESS.contains(&it.0));
        let timeout = call.take("timeout").map(|it| self.value(it)).transpose()?;
        if ACTIONS.has(call.name) || call.name == "type" {
            subject.timeout = timeout.or(subject.timeout.take());
            return self.action(subject, call);
        }
        let starts_anew =
            subject.kind != Kind::Elements || ["get", "root", "focused"].contains(&call.name);
        let lines = Vec::from_iter(starts_anew.then(|| self.found(subject)).flatten());
        if starts_anew {
            *subject =
                Subject::new(Kind::Elements, self.context.within.clone().unwrap_or("page".into()));
        }
        let text = call.args.first().and_then(|it| literal(*it, self.source));
        let (code, is_single) = match (call.name, text, &call.args[..]) {
            ("get", Some(alias), [_]) if alias.starts_with('@') => {
                *subject = Subject { timeout, ..self.aliased(&alias[1..])? };
                return Ok(lines);
            }
            ("get", None, [selector]) if self.is_command(*selector) => {
                (self.subject_of(*selector)?.code, false)
            }
            ("get", None, [selector]) if self.text(*selector).starts_with("`@") => {
                return Err("the alias's name is not plain text".into());
            }
            ("get" | "find", _, [selector]) => {
                let is_id = |it: &str| {
                    it.strip_prefix('#').is_some_and(|it| {
                        it.chars().all(|it| it.is_alphanumeric() || "-_".contains(it))
                    })
                };
                let is_single = text.is_some_and(|it| is_id(it) || it == "body");
                (self.selected(&subject.code, "find", *selector)?, is_single)
            }
            ("filter", _, [selector]) => {
                (self.selected(&subject.code, "filter", *selector)?, subject.is_single)
            }
            ("root", _, []) => {
                (self.context.within.clone().unwrap_or("page.locator('html')".into()), true)
            }
            ("focused", _, []) => ("page.locator(':focus')".into(), true),
            _ => self.query(subject, call)?,
        };
        *subject =
            Subject { is_single, is_found: false, timeout, ..Subject::new(Kind::Elements, code) };
        Ok(lines)
    }

    fn aliased(&mut self, name: &str) -> Result<Subject, Gap> {
        let chain = self
            .outline
            .aliases
            .get(name)
            .ok_or_else(|| format!("the alias `@{name}` is not set in this file"))?;
        match self.kind_of(*chain, 0) {
            kind @ (Kind::Elements | Kind::Value) => {
                Ok(Subject { is_found: false, ..Subject::new(kind, self.alias(name)) })
            }
            _ => Err(format!("`cy.get` of `@{name}` has no equivalent")),
        }
    }

    fn query(&mut self, subject: &Subject, call: &mut Call<'a>) -> Result<(String, bool), Gap> {
        let name = call.name;
        if let [selector, ..] = call.args[..]
            && (name != "contains" || call.args.len() > 1)
        {
            self.plain_selector(selector)?;
        }
        let mut filling = Filling { args: self.emit_all(&call.args)?, ..subject.filling() };
        if name == "contains"
            && let Some(flag) = call.take("matchCase")
            && self.text(flag) != "true"
        {
            let text = filling
                .args
                .pop()
                .filter(|_| self.text(flag) == "false")
                .ok_or_else(|| call.gap())?;
            filling.args.push(format!("new RegExp({}({text}), 'i')", self.runtime("textPattern")));
        }
        // jQuery lists ancestors from the nearest, and Playwright in the document's order.
        let is_reversed = ["ancestor::*')", "'xpath=preceding-sibling::*')"].iter().any(|end| {
            subject.code.rsplit_once(end).is_some_and(|it| {
                it.1.is_empty()
                    || it.1.starts_with(".and(") && it.1.matches("locator(").count() == 1
            })
        });
        let name = match (name, is_reversed) {
            ("first", true) => "last",
            ("last", true) => "first",
            ("eq", true) => {
                filling.args =
                    filling.args.iter().map(|it| format!("-1 - {}", operand(it))).collect();
                name
            }
            _ => name,
        };
        let code = self.apply(&QUERIES, name, &filling).ok_or_else(|| call.gap())?;
        let keeps_one =
            subject.is_single && ["parent", "next", "prev", "not", "shadow"].contains(&name);
        Ok((code, keeps_one || ["contains", "first", "last", "eq", "closest"].contains(&name)))
    }

    pub fn plain_selector(&self, selector: Node<'a>) -> Result<(), Gap> {
        let written = self.outline.constant(selector).unwrap_or(selector);
        match jquery_pseudo(self.text(written)).filter(|_| written.kind().ends_with("string")) {
            Some(name) => Err(format!("jQuery's `:{name}` has no equivalent here")),
            None if crate::syntax::is_function(written) => {
                Err("a function cannot select elements".into())
            }
            None => Ok(()),
        }
    }

    /// With jQuery's `:first`, `:last`, `:eq` and `:contains` as calls, where they end the selector.
    fn selected(&mut self, scope: &str, query: &str, selector: Node<'a>) -> Code {
        let mut code = self.emit(selector)?;
        let mut tail = String::new();
        if let Err(gap) = self.plain_selector(selector) {
            let text = literal(selector, self.source).ok_or(&gap)?;
            let quote = &code[..1];
            let (head, last) = text
                .split_once(":contains(")
                .map(|it| (it.0, format!("contains({}", it.1)))
                .or(text.rsplit_once(':').map(|it| (it.0, it.1.to_owned())))
                .ok_or(&gap)?;
            let inside = |name: &str| {
                last.strip_prefix(name)?.strip_suffix(')').filter(|it| !it.contains(')'))
            };
            tail = match (&*last, inside("eq("), inside("contains(")) {
                ("first" | "last", ..) => format!(".{last}()"),
                (_, Some(index), _) if index.parse::<i32>().is_ok() => format!(".nth({index})"),
                (_, _, Some(text)) if !text.contains('\\') => {
                    format!(
                        ".filter({{ hasText: {}({quote}{}{quote}) }})",
                        self.runtime("textPattern"),
                        text.trim_matches(['"', '\''])
                    )
                }
                _ => return Err(gap),
            };
            if jquery_pseudo(head).is_some() || head.contains(',') {
                return Err(gap);
            }
            let any = if head.is_empty() || head.ends_with([' ', '>']) { "*" } else { "" };
            code = format!("{quote}{head}{any}{quote}");
        }
        let filling = Filling { subject: scope.into(), args: vec![code], ..Filling::default() };
        Ok(self.apply(&QUERIES, query, &filling).unwrap_or_default() + &tail)
    }

    fn action(&mut self, subject: &mut Subject, call: &mut Call<'a>) -> Lines {
        let name = call.name;
        if name == "type" {
            return self.typed(subject, call);
        }
        let mut filling = Filling { args: self.emit_all(&call.args)?, ..subject.filling() };
        let is_true = |it: &Self, node: Node<'a>| it.text(node) == "true";
        let mut is_each =
            matches!(name, "check" | "uncheck" | "clear" | "dblclick") && !subject.is_single;
        is_each |= call.take("multiple").is_some_and(|it| is_true(self, it));
        let is_forced = call.take("force").is_some_and(|it| self.text(it) != "false");
        let keys: Vec<&str> = MODIFIERS
            .iter()
            .filter(|it| call.take(it.0).is_some_and(|it| is_true(self, it)))
            .map(|it| it.1)
            .collect();
        filling
            .options
            .extend((!keys.is_empty()).then(|| format!("modifiers: [{}]", keys.join(", "))));
        filling.options.extend((name == "rightclick").then(|| "button: 'right'".to_owned()));
        filling.options.extend(is_forced.then(|| "force: true".to_owned()));
        match (name, &call.args[..]) {
            ("check" | "uncheck", [_]) => {
                filling.subject = self.fill("#withValue($v, $0)", &filling);
                (filling.args, is_each) = (Vec::new(), true);
            }
            ("select", [wanted]) if literal(*wanted, self.source).is_none() => {
                filling.args = vec![self.fill("#asOptions($0)", &filling)];
            }
            ("trigger", [_, event])
                if event.kind() != "object"
                    || entries(*event, self.source)
                        .iter()
                        .any(|it| ["position", "x", "y", "eventConstructor"].contains(&it.0)) =>
            {
                return Err(call.gap());
            }
            ("click", [_, ..]) if !filling.options.is_empty() => return Err(call.gap()),
            ("selectFile", [file])
                if !matches!(file.kind(), "string" | "template_string" | "array") =>
            {
                return Err(call.gap());
            }
            _ => {}
        }
        let all = if is_each {
            std::mem::replace(&mut filling.subject, "match".into())
        } else {
            String::new()
        };
        // Playwright's `force` still needs a box to click in, and hits whatever covers it.
        let code = match name {
            "click" if is_forced && keys.is_empty() => {
                Some(self.fill("$s.dispatchEvent('click')", &filling))
                    .filter(|_| filling.args.is_empty())
            }
            "check" | "uncheck" if is_forced => {
                let state = if name == "check" { "" } else { "!" };
                Some(self.fill(&format!("$s.evaluate((it) => {{ if ({state}it.matches(':not(:checked)')) it.dispatchEvent(new MouseEvent('click', {{ bubbles: true }})); }})"), &filling))
            }
            _ => self.apply(&ACTIONS, name, &filling),
        };
        let code = code.ok_or_else(|| call.gap())?;
        subject.is_found = true;
        Ok(vec![match is_each {
            true => format!("await {}({all}, (match) => {code})", self.runtime("forEachMatch")),
            false => format!("await {code}"),
        }])
    }
}
