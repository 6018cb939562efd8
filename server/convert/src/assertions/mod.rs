//! One assertion, whether it came from `should`, `expect` or `assert`.

mod chai;
mod tables;

use tree_sitter::Node;

use self::tables::{ANY_ELEMENT, ASSERT, ELEMENT, FILLERS, PAGE, SYNONYMS, VALUE};
use crate::cypress::{Kind, Subject};
use crate::statements::Lines;
use crate::syntax::{literal, operand};
use crate::table::{Filling, Table};
use crate::writer::Writer;

pub const TABLES: &[&Table] = &[&ANY_ELEMENT, &ELEMENT, &PAGE, &VALUE, &ASSERT];

pub struct Claim<'a> {
    /// As the tables know it.
    key: String,
    is_negated: bool,
    args: Vec<Node<'a>>,
    /// Code that gives the failure's message.
    message: Option<String>,
}

impl<'a> Claim<'a> {
    pub fn new(words: &[&str], args: &[Node<'a>]) -> Self {
        let known = |word: &&str| {
            SYNONYMS
                .iter()
                .find(|it| it.contains(word))
                .map_or((*word).to_owned(), |it| it[0].to_owned())
        };
        let mut key: Vec<String> =
            words.iter().filter(|it| **it != "not" && !FILLERS.contains(it)).map(known).collect();
        // Before another word, `a` is an article.
        if key.len() > 1 && key[0] == "a" {
            key.remove(0);
        }
        let key = key.join(".").replace("deep.deep", "deep").replace("deep.property", "property");
        Self { key, is_negated: words.contains(&"not"), args: args.to_vec(), message: None }
    }
}

impl<'a> Writer<'a> {
    /// Some assertions pass on another subject than they got.
    pub fn assertion(&mut self, subject: &mut Subject, mut claim: Claim<'a>) -> Lines {
        if let Some(rest) = claim.key.strip_prefix("length.") {
            let mut size = match subject.kind {
                Kind::Elements => subject.read(format!("await {}.count()", operand(&subject.code))),
                _ => subject.with(format!("{}.length", operand(&subject.code))),
            };
            claim.key = rest.to_owned();
            subject.is_found = true;
            return self.of_value(&mut size, claim);
        }
        match subject.kind {
            Kind::Elements => self.of_elements(subject, &claim),
            Kind::Value => self.of_value(subject, claim),
            Kind::Window | Kind::Document if claim.key == "property" && !claim.args.is_empty() => {
                let name = self.emit(claim.args.remove(0))?;
                let owner = self.untyped(&subject.code);
                let has = claim.args.is_empty();
                let read = if has { format!("key in {owner}") } else { format!("{owner}[key]") };
                let mut value =
                    subject.read(format!("await page.evaluate((key) => {read}, {name})"));
                claim.key = if has { "true" } else { "equal" }.into();
                *subject =
                    subject.read(format!("await page.evaluate((key) => {owner}[key], {name})"));
                self.of_value(&mut value, claim)
            }
            _ => Err(format!("`{}` has no equivalent on this subject", claim.key)),
        }
    }

    fn of_elements(&mut self, subject: &mut Subject, claim: &Claim<'a>) -> Lines {
        self.must_await()?;
        let key = claim.key.as_str();
        if key == "match" {
            claim.args.first().map_or(Ok(()), |it| self.plain_selector(*it))?;
        }
        let filling = Filling {
            args: self.emit_all(&claim.args)?,
            is_negated: claim.is_negated,
            ..subject.filling()
        };
        let table =
            if !subject.is_single && ANY_ELEMENT.has(key) { &ANY_ELEMENT } else { &ELEMENT };
        let code = self
            .apply(table, key, &filling)
            .ok_or_else(|| format!("`{key}` has no equivalent on elements with these arguments"))?;
        // Cypress fails these on a missing element, where Playwright would pass.
        let needs_element =
            (claim.is_negated || key == "hidden") && !matches!(key, "exist" | "length");
        let mut lines = Vec::from_iter(needs_element.then(|| self.found(subject)).flatten());
        lines.push(format!("await {code}"));
        subject.is_found = true;
        if let ("attr" | "css", [name], false) = (key, &filling.args[..], claim.is_negated) {
            let filling = Filling { args: vec![name.clone()], ..filling.clone() };
            *subject = subject.read(self.jquery_value(key, &filling).unwrap_or_default());
        }
        Ok(lines)
    }

    fn of_value(&mut self, subject: &mut Subject, mut claim: Claim<'a>) -> Lines {
        let first = claim.args.first().map(|it| self.outline.constant(*it).unwrap_or(*it));
        if claim.key == "include" && first.is_some_and(|it| it.kind() == "object") {
            claim.key = "deep.include".into();
        } else if claim.key == "deep.include"
            && first.is_some_and(|it| literal(it, self.source).is_some())
        {
            claim.key = "include".into();
        }
        let (key, mut args) = (claim.key.as_str(), self.emit_all(&claim.args)?);
        if !VALUE.takes(key, args.len()) && !args.is_empty() && VALUE.takes(key, args.len() - 1) {
            claim.message = args.pop();
        }
        let filling = Filling { args, is_negated: claim.is_negated, ..subject.filling() };
        let of_page = match subject.code.as_str() {
            "page.url()" => "url",
            "await page.title()" => "title",
            _ => "",
        };
        if let Some(code) = self.apply(&PAGE, &format!("{of_page} {key}"), &filling) {
            return Ok(vec![format!("await {code}")]);
        }
        let row =
            self.look_up(&VALUE, key, filling.args.len()).and_then(|it| it.rsplit_once(" => "));
        let (actual, matcher) =
            row.ok_or_else(|| format!("the assertion `{key}` has no equivalent"))?;
        let (actual, matcher) =
            (self.fill(actual, &filling), self.fill(&format!("$!{matcher}"), &filling));
        let line = if subject.is_live {
            let options = self.fill(", $o", &filling);
            let prefix = if actual.contains("await ") { "async " } else { "" };
            format!("await expect.poll({prefix}() => {actual}{options}).{matcher}")
        } else {
            let message = claim.message.map(|it| format!(", {it}")).unwrap_or_default();
            format!("expect({actual}{message}).{matcher}")
        };
        if key == "property"
            && !claim.is_negated
            && (filling.args.len() == 1 || !subject.is_command)
        {
            *subject = subject.with(format!("{}[{}]", operand(&subject.code), filling.args[0]));
        }
        Ok(vec![line])
    }
}
