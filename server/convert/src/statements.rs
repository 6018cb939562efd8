//! Statements: each becomes some lines, or a marked one.

use forewarn_code::{field, parts};
use tree_sitter::Node;

use crate::imports::{self, Origin};
use crate::syntax::{bare, descendants, is_function, quoted, unawaited};
use crate::writer::{Code, Gap, Phase, Writer};
use crate::{Mark, suite};

/// How the error of a marked line begins.
pub const FAILURE: &str = "Not converted from line";

pub type Lines = Result<Vec<String>, Gap>;

impl<'a> Writer<'a> {
    pub fn statement(&mut self, node: Node<'a>) -> Code {
        // After `export`, and in the head of a `for`, there is room for one statement alone.
        let is_part = node.parent().is_some_and(|it| {
            matches!(it.kind(), "export_statement" | "for_statement")
                && field(it, "body") != Some(node)
        });
        if is_part {
            return match &self.lines(node)?[..] {
                [only] => Ok(only.clone()),
                _ => Err("several statements cannot stand here".into()),
            };
        }
        let lines = self.or_marked(node, |it| it.lines(node));
        let code = lines.join(&format!("\n{}", self.indent(node)));
        let is_in_list = node.parent().is_none_or(|it| {
            matches!(it.kind(), "program" | "statement_block" | "switch_case" | "switch_default")
        });
        let is_bare = is_in_list || lines.len() == 1 && !code.starts_with("//");
        Ok(if is_bare { code } else { format!("{{ {code}\n{}}}", self.indent(node)) })
    }

    /// The lines for a node, after those of its comments that they lost.
    pub fn or_marked(
        &mut self,
        node: Node<'a>,
        work: impl FnOnce(&mut Self) -> Lines,
    ) -> Vec<String> {
        let (marks, mappings) = (self.marks.len(), self.mappings.clone());
        match work(self) {
            Ok(lines) => {
                let comments = descendants(node).into_iter().filter(|it| it.kind() == "comment");
                let lost = comments.map(|it| self.text(it)).filter(|comment| {
                    !comment.starts_with("///")
                        && !lines.iter().any(|it| it.contains(comment.trim_end()))
                });
                let mut lost: Vec<String> = lost.map(str::to_owned).collect();
                // Without a semicolon, the comment beside a statement counts as its part.
                let beside =
                    lost.pop_if(|it| !lines.is_empty() && self.text(node).ends_with(it.as_str()));
                lost.extend(lines);
                if let Some((last, beside)) = lost.last_mut().zip(beside) {
                    *last += &format!(" {beside}");
                }
                lost
            }
            Err(reason) => {
                self.marks.truncate(marks);
                self.mappings = mappings;
                self.marked(node, &reason)
            }
        }
    }

    /// The old code as comments, and a line that throws.
    pub fn marked(&mut self, node: Node<'a>, reason: &str) -> Vec<String> {
        let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
        let (line, indent) = (node.start_position().row + 1, self.indent(node));
        let text = self.text(node).replace("\r\n", "\n");
        let old: Vec<&str> = text.split(['\n', '\r', '\u{2028}', '\u{2029}']).collect();
        let message = quoted(&format!("{FAILURE} {line}: {reason}"));
        let throw = format!("throw new Error({message});");
        let mut lines = vec![format!("// TODO(forewarn): {reason}")];
        lines.extend(old.iter().map(|it| {
            format!("// {}", it.strip_prefix(indent).unwrap_or(it)).trim_end().to_owned()
        }));
        let title = quoted(&format!("not converted {}:{}", line, node.start_position().column + 1));
        lines.push(match self.context.phase {
            Phase::Load if self.outline.has_tests(node) && !self.is_hook(node) => {
                format!("test({title}, () => {{ {throw} }});")
            }
            Phase::Load => format!("test.beforeEach(() => {{ {throw} }});"),
            // A `catch` would swallow the error, but not a soft failure.
            _ if self.source.contains("catch") => {
                format!("expect.soft(false, {message}).toBe(true); {throw}")
            }
            _ => throw,
        });
        if self.context.phase == Phase::Load {
            lines.extend(self.declared_names(node));
        }
        let (code, commands) = (old[0].trim().to_owned(), self.commands_in(node));
        self.marks.push(Mark { line, new_line: 0, code, reason, commands });
        lines
    }

    /// Keeps a marked declaration's names, since a missing one would stop the whole file from loading.
    fn declared_names(&self, statement: Node<'a>) -> Option<String> {
        let declaration = field(statement, "declaration").unwrap_or(statement);
        let declarators =
            parts(declaration).into_iter().filter(|it| it.kind() == "variable_declarator");
        let names = declarators.filter_map(|it| field(it, "name")).flat_map(descendants);
        let names = names.filter(|it| {
            matches!(it.kind(), "identifier" | "shorthand_property_identifier_pattern")
        });
        let names: Vec<String> = names
            .map(|it| self.renamed(self.text(it)))
            .filter(|it| it != "page" && it != "expect")
            .collect();
        (!names.is_empty()).then(|| format!("var {};", names.join(", ")))
    }

    fn is_hook(&self, statement: Node<'a>) -> bool {
        parts(statement)
            .first()
            .is_some_and(|it| suite::HOOKS.has(self.chain(*it).head(self.source)))
    }

    fn lines(&mut self, node: Node<'a>) -> Lines {
        let inner = parts(node);
        match (node.kind(), &inner[..]) {
            ("import_statement", _) => self.import(node),
            ("function_declaration", _) => Ok(vec![self.function(node)?]),
            ("lexical_declaration" | "variable_declaration", _) => self.declaration(node, &inner),
            ("expression_statement", [only]) if self.context.yielded == Some(*only) => {
                self.returned(*only)
            }
            ("expression_statement", [only]) => self.effect(*only),
            ("return_statement", [only]) => self.returned(*only),
            _ => Ok(vec![self.copy(node)?]),
        }
    }

    fn import(&mut self, node: Node<'a>) -> Lines {
        let module = imports::loaded(node, self.source).unwrap_or_default();
        match imports::origin(module) {
            Origin::Replaced => Ok(Vec::new()),
            Origin::Plugin => Err(format!("`{module}` is a plugin")),
            _ => Ok(vec![ended(self.copy(node)?.trim_end_matches(';').to_owned())]),
        }
    }

    /// An expression whose value is not used.
    pub fn effect(&mut self, node: Node<'a>) -> Lines {
        if self.is_replaced_import(node) {
            return Ok(Vec::new());
        } else if imports::module(node, self.source).is_some() {
            return self.import(node);
        }
        let node = if self.is_cypress() && self.is_command(unawaited(node)) {
            unawaited(node)
        } else {
            node
        };
        let lines = match self.chai(node)? {
            None => self.loop_of(node)?,
            found => found,
        };
        let lines = match lines {
            None if self.is_cypress() => self.cypress_effect(node)?,
            None => self.selenium_effect(node)?,
            found => found,
        };
        let lines = lines.map_or_else(|| self.emit(node).map(|it| vec![it]), Ok)?;
        Ok(lines.into_iter().map(ended).collect())
    }

    pub fn returned(&mut self, value: Node<'a>) -> Lines {
        if self.is_cypress() && self.is_command(value) {
            let (mut lines, subject) = self.commands(value, self.context.yielded.is_some())?;
            lines.push(format!("return {subject}").trim_end().to_owned());
            return Ok(lines.into_iter().map(ended).collect());
        } else if self.selenium_setup(unawaited(value))? {
            return Ok(vec![
                if self.text(value).contains("build") { "return page;" } else { "return;" }.into(),
            ]);
        }
        Ok(vec![format!("return {};", self.emit(value)?)])
    }

    fn declaration(&mut self, node: Node<'a>, declarators: &[Node<'a>]) -> Lines {
        let keyword = node.child(0).map_or("const", |it| self.text(it));
        let (mut lines, mut kept, mut is_changed) = (Vec::new(), Vec::new(), false);
        for &declarator in declarators {
            let (Some(name), value) = (field(declarator, "name"), field(declarator, "value"))
            else {
                continue;
            };
            if let Some(module) = imports::loaded(declarator, self.source)
                && imports::origin(module) == Origin::Plugin
            {
                return Err(format!("`{module}` is a plugin"));
            }
            self.context.variables.remove(self.text(name));
            let mut replacement = self.is_replaced_import(declarator).then(Vec::new);
            if replacement.is_none() && !value.is_some_and(|it| is_function(bare(it))) {
                replacement = match (self.is_cypress(), value) {
                    (true, Some(value)) => self.cypress_variable(keyword, name, value)?,
                    (true, None) => None,
                    (false, _) => self.selenium_variable(name, value)?,
                };
            }
            is_changed |= replacement.is_some();
            match replacement {
                Some(new) => lines.extend(new),
                None => {
                    kept.push(self.copy(declarator)?);
                    lines.extend(kept.last().map(|it| format!("{keyword} {it}")));
                }
            }
        }
        if !is_changed {
            return Ok(vec![format!("{keyword} {};", kept.join(", "))]);
        }
        Ok(lines.into_iter().map(ended).collect())
    }
}

/// Every statement gets its semicolon, since the next may now begin with a bracket.
fn ended(line: String) -> String {
    let is_block = line.ends_with('}') && ["{", "for ("].iter().any(|it| line.starts_with(it));
    if is_block || line.starts_with("//") || line.ends_with(';') { line } else { line + ";" }
}
