//! The commands that work on any subject: `should`, `then`, `each`, `its`, `invoke` and `as`.

use forewarn_code::{field, parts};
use tree_sitter::Node;

use super::tables::{JQUERY, JQUERY_CHANGES, QUERIES};
use super::{Kind, Subject};
use crate::assertions::Claim;
use crate::statements::Lines;
use crate::syntax::{self, Link, is_function, is_name, literal, mentions, operand, parameters};
use crate::table::Filling;
use crate::writer::{Gap, Writer};

/// As long as Playwright's other assertions try.
const PATIENCE_MS: &str = "5000";

impl<'a> Writer<'a> {
    pub(super) fn general_command(
        &mut self,
        subject: &mut Subject,
        link: &Link<'a>,
        is_used: bool,
    ) -> Result<Option<Vec<String>>, Gap> {
        let text = link.args.first().and_then(|it| literal(*it, self.source));
        let lines = match (link.name, text, &link.args[..]) {
            ("should" | "and", Some(words), [_, rest @ ..]) => {
                let words: Vec<&str> = words.split('.').collect();
                subject.is_command = true;
                self.assertion(subject, Claim::new(&words, rest))?
            }
            ("should" | "and", None, [function]) => self.retried(subject, *function)?,
            ("then", _, [function]) => self.then(subject, *function, is_used)?,
            ("spread", _, [function]) if subject.kind == Kind::Value => self.nested(|it| {
                let mut lines = Vec::from_iter(it.named(subject));
                let names = it.bind(*function, &vec![Kind::Value; parameters(*function).len()])?;
                let first = format!("const [{}] = {};", names.join(", "), subject.code);
                lines.push(it.inlined(*function, &[first])?);
                *subject = Subject::nothing();
                Ok::<_, Gap>(lines)
            })?,
            ("each", _, [function]) => {
                let (items, kind) = match subject.kind {
                    Kind::Elements => {
                        (self.fill("await #allMatches($v)", &subject.filling()), Kind::Elements)
                    }
                    Kind::Value => (subject.code.clone(), Kind::Value),
                    _ => return Err("`each` has no list to go through".into()),
                };
                subject.is_found = true;
                vec![self.for_of(&items, *function, kind)?]
            }
            ("within", _, [function]) if subject.kind == Kind::Elements => {
                self.within(subject, *function)?
            }
            ("as", _, [name, ..])
                if matches!(subject.kind, Kind::Elements | Kind::Value | Kind::Route) =>
            {
                self.uses_aliases = true;
                let alias = match text {
                    Some(name) if !name.contains('\\') => self.alias(name),
                    _ => format!("aliases[{}]", self.emit(*name)?),
                };
                subject.is_live = false;
                vec![format!("{alias} = {}", std::mem::replace(&mut subject.code, alias.clone()))]
            }
            ("its", _, [path]) => self.its(subject, *path)?,
            ("invoke", Some(name), [_, rest @ ..]) => self.invoke(subject, name, rest, is_used)?,
            ("end", _, []) => {
                Vec::from_iter(self.found(&mut std::mem::replace(subject, Subject::nothing())))
            }
            ("should" | "and" | "then" | "each" | "within" | "as" | "its" | "invoke", ..) => {
                return Err(format!(
                    "`{}` has no equivalent with this subject and these arguments",
                    link.name
                ));
            }
            _ => return Ok(None),
        };
        Ok(Some(lines))
    }

    /// Rewrites a callback by `work`, which gets the line that gives it its argument.
    fn given(
        &mut self,
        subject: &mut Subject,
        function: Node<'a>,
        work: impl FnOnce(&mut Self, &[String]) -> Lines,
    ) -> Lines {
        self.nested(|it| {
            let (mut lines, mut first) = (Vec::new(), Vec::new());
            if let [name] = &it.bind(function, &[subject.kind])?[..] {
                let mut own =
                    name.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '$');
                let body = field(function, "body").map(parts).unwrap_or_default();
                let declared = body
                    .iter()
                    .filter(|it| it.kind().ends_with("_declaration"))
                    .flat_map(|it| parts(*it));
                let mut declared = declared.filter_map(|it| field(it, "name"));
                // The block's own names would hide those that the subject is written with.
                if own.any(|it| !it.is_empty() && mentions(&subject.code, it))
                    || declared.any(|name| mentions(&subject.code, it.text(name)))
                {
                    lines.extend(it.named(subject));
                }
                let is_assigned = syntax::descendants(function)
                    .iter()
                    .filter_map(|it| field(*it, "left"))
                    .any(|left| {
                        it.text(left) == name
                            && left.parent().is_some_and(|it| it.kind().contains("assignment"))
                    });
                let keyword = if is_assigned { "let" } else { "const" };
                match subject.kind {
                    Kind::Window | Kind::Document => {}
                    Kind::Nothing | Kind::Route => {
                        return Err("what the command before yields has no equivalent".into());
                    }
                    _ => first.push(format!("{keyword} {name} = {};", subject.code)),
                }
            }
            lines.extend(work(it, &first)?);
            Ok(lines)
        })
    }

    fn retried(&mut self, subject: &mut Subject, function: Node<'a>) -> Lines {
        let timeout = subject.timeout.clone().unwrap_or(PATIENCE_MS.into());
        subject.is_found = true;
        self.given(subject, function, |it, first| {
            let block = it.block(function, first, &[], false)?;
            Ok(vec![format!("await expect(async () => {block}).toPass({{ timeout: {timeout} }})")])
        })
    }

    fn then(&mut self, subject: &mut Subject, function: Node<'a>, is_used: bool) -> Lines {
        let mut lines = Vec::from_iter(self.found(subject));
        // Whether the callback's last command is one may depend on its parameter.
        let outcome =
            self.nested(|it| it.bind(function, &[subject.kind]).map(|_| it.outcome(function)))?;
        let is_assertion =
            |it: &Node<'a>| matches!(self.chain(*it).head(self.source), "expect" | "assert");
        let result = outcome.filter(|it| is_used && is_function(function) && !is_assertion(it));
        let mut next = None;
        lines.extend(self.given(subject, function, |it, first| match result {
            None => Ok(vec![it.inlined(function, first)?]),
            Some(result) => {
                let (block, name) = (it.block(function, first, &[], true)?, it.fresh("subject"));
                let is_found = it
                    .chain(result)
                    .links
                    .last()
                    .is_none_or(|it| !QUERIES.has(it.name) && it.name != "get");
                next =
                    Some(Subject { is_found, ..Subject::new(it.kind_of(result, 0), name.clone()) });
                Ok(vec![format!("const {name} = await (async () => {block})()")])
            }
        })?);
        // Its last command would be the new subject.
        let has_commands = self.commands_in(function) > 0;
        if let Some(next) = next.or(has_commands.then(Subject::nothing)) {
            *subject = next;
        }
        Ok(lines)
    }

    fn within(&mut self, subject: &mut Subject, function: Node<'a>) -> Lines {
        let mut lines = Vec::new();
        subject.is_found = true;
        if parameters(function).is_empty() {
            lines.extend(self.named(subject));
        }
        // Cypress takes exactly one element here, and so does this assertion.
        lines.push(self.fill("await expect($v).toBeAttached($o)", &subject.filling()));
        let scope = parameters(function)
            .first()
            .map_or(subject.code.clone(), |it| self.renamed(self.text(*it)));
        lines.extend(self.given(subject, function, |it, first| {
            it.context.within = Some(scope);
            Ok(vec![it.inlined(function, first)?])
        })?);
        Ok(lines)
    }

    /// A path into the subject. One that is read again may have a part missing at first.
    fn its(&mut self, subject: &mut Subject, path: Node<'a>) -> Lines {
        let is_window = matches!(subject.kind, Kind::Window | Kind::Document);
        let dot = if subject.is_live || is_window { "?." } else { "." };
        let member = |it: &str| match is_name(it) {
            true => format!("{dot}{it}"),
            false => format!("{}[{}]", dot.strip_prefix('.').unwrap_or(dot), syntax::quoted(it)),
        };
        let members: String = match literal(path, self.source) {
            Some(path) if !path.contains(['[', '\\']) => path.split('.').map(member).collect(),
            None if path.kind() == "number" => format!("[{}]", self.text(path)),
            _ => return Err("the path of `its` is not plain text".into()),
        };
        match subject.kind {
            Kind::Elements if members == ".length" => return self.jquery(subject, "length", &[]),
            Kind::Value => subject.code = format!("{}{members}", operand(&subject.code)),
            _ if is_window => {
                let owner = self.untyped(&subject.code);
                *subject = subject.read(format!("await page.evaluate(() => {owner}{members})"));
            }
            _ => return Err("`its` has no equivalent on this subject".into()),
        }
        Ok(Vec::new())
    }

    fn invoke(
        &mut self,
        subject: &mut Subject,
        name: &str,
        args: &[Node<'a>],
        is_used: bool,
    ) -> Lines {
        match subject.kind {
            Kind::Elements => self.jquery(subject, name, args),
            // What came out of the window is a copy, without its methods.
            Kind::Value if is_name(name) && !subject.code.starts_with("await page.evaluate") => {
                subject.code = format!(
                    "{}.{name}({})",
                    operand(&subject.code),
                    self.emit_all(args)?.join(", ")
                );
                Ok(Vec::from_iter((!is_used).then(|| subject.code.clone())))
            }
            _ => Err(format!("`invoke('{name}')` has no equivalent on this subject")),
        }
    }

    pub(super) fn jquery(&mut self, subject: &mut Subject, name: &str, args: &[Node<'a>]) -> Lines {
        if name == "is" {
            args.first().map_or(Ok(()), |it| self.plain_selector(*it))?;
        }
        let mut lines = Vec::from_iter(self.found(subject));
        let filling = Filling { args: self.emit_all(args)?, ..subject.filling() };
        if let Some(code) = self.jquery_value(name, &filling) {
            *subject = subject.read(code);
        } else {
            let code = self.apply(&JQUERY_CHANGES, name, &filling);
            lines.push(format!(
                "await {}",
                code.ok_or_else(|| format!("jQuery's `{name}` has no equivalent"))?
            ));
        }
        Ok(lines)
    }

    pub fn jquery_value(&mut self, name: &str, filling: &Filling) -> Option<String> {
        self.apply(&JQUERY, name, filling)
    }
}
