//! Mocha's and Jest's suites, tests and hooks.

use forewarn_code::{field, parts};
use tree_sitter::Node;

use crate::syntax::{args, callee, descendants, entries, is_function, literal, parameters, walk};
use crate::table::{Filling, Table};
use crate::writer::{Code, Gap, Phase, Writer};

pub const TABLES: &[&Table] = &[&SUITES, &TESTS, &HOOKS, &SETTINGS];

const SUITES: Table = Table {
    name: "suite",
    rows: &[
        ("describe", "test.describe"),
        ("describe.only", "test.describe.only"),
        ("describe.skip", "test.describe.skip"),
        ("context", "test.describe"),
        ("context.only", "test.describe.only"),
        ("context.skip", "test.describe.skip"),
        ("xdescribe", "test.describe.skip"),
    ],
};

const TESTS: Table = Table {
    name: "test",
    rows: &[
        ("it", "test"),
        ("it.only", "test.only"),
        ("it.skip", "test.skip"),
        ("specify", "test"),
        ("test", "test"),
        ("test.only", "test.only"),
        ("test.skip", "test.skip"),
        ("test.todo", "test.fixme"),
        ("xit", "test.skip"),
    ],
};

pub const HOOKS: Table = Table {
    name: "hook",
    rows: &[
        ("before", "test.beforeAll"),
        ("beforeAll", "test.beforeAll"),
        ("beforeEach", "test.beforeEach"),
        ("after", "test.afterAll"),
        ("afterAll", "test.afterAll"),
        ("afterEach", "test.afterEach"),
    ],
};

const SETTINGS: Table = Table {
    name: "setting",
    rows: &[
        ("suite this.timeout", "test.describe.configure({ timeout: $0 })"),
        ("suite this.retries", "test.describe.configure({ retries: $0 })"),
        ("suite jest.setTimeout", "test.describe.configure({ timeout: $0 })"),
        ("test this.timeout", "test.setTimeout($0)"),
        ("test this.skip", "test.skip()"),
    ],
};

/// What Mocha itself keeps on `this`.
const MOCHA_MEMBERS: &[&str] =
    &["timeout", "retries", "skip", "slow", "test", "currentTest", "runnable"];

pub fn is_test(name: &str) -> bool {
    TESTS.has(name)
}

pub fn is_block(name: &str) -> bool {
    TESTS.has(name) || SUITES.has(name) || HOOKS.has(name)
}

impl<'a> Writer<'a> {
    pub fn suite_expression(&mut self, node: Node<'a>) -> Result<Option<String>, Gap> {
        let is_load = self.context.phase == Phase::Load;
        if self.context.has_mocha_this
            && let Some((object, name)) = field(node, "object").zip(field(node, "property"))
            && object.kind() == "this"
        {
            let name = self.text(name);
            return match MOCHA_MEMBERS.contains(&name) {
                true => Err(format!("Mocha's `this.{name}` has no equivalent here")),
                false if !self.is_cypress() && name == "driver" => Ok(Some("page".into())),
                false => Ok(Some(self.alias(name))),
            };
        }
        let Some(name) = callee(node).map(|it| self.text(it)) else { return Ok(None) };
        let (list, setting) =
            (args(node), format!("{} {name}", if is_load { "suite" } else { "test" }));
        if SETTINGS.has(&setting) && (self.context.has_mocha_this || name.starts_with("jest")) {
            let filling = Filling { args: self.emit_all(&list)?, ..Filling::default() };
            return Ok(self.apply(&SETTINGS, &setting, &filling));
        } else if !is_load {
            return Ok(None);
        }
        // Old versions of selenium-webdriver/testing put Mocha's names on `test`.
        let name = name.strip_prefix("test.").filter(|it| is_block(it)).unwrap_or(name);
        if let Some(new) = self.look_up(&SUITES, name, 0) {
            self.suite(new, &list).map(Some)
        } else if let Some(new) = self.look_up(&TESTS, name, 0) {
            self.test(new, &list).map(Some)
        } else if let Some(new) = self.look_up(&HOOKS, name, 0) {
            self.hook(new, &list).map(Some)
        } else if name.split_once('.').is_some_and(|it| is_block(it.0))
            && !self.outline.declares("context")
        {
            Err(format!("`{}` has no equivalent", name.split(['(', '`']).next().unwrap_or(name)))
        } else {
            Ok(None)
        }
    }

    /// The lines that give a suite's tests one page, if they count on what ran before them.
    pub fn share_page(&mut self, body: Node<'a>, is_forced: bool) -> Vec<String> {
        let called =
            |it: &Node<'a>| callee(*it).map_or("", |it| self.text(it)).trim_start_matches("test.");
        let prepares = |it: &Node<'a>| {
            matches!(called(it), "before" | "beforeAll") && self.outline.leaves_state(*it)
        };
        let own = walk(body, |it| !is_function(it));
        let builds = |it: &Node<'a>| !self.is_cypress() && called(it).ends_with(".build");
        let has_hooks =
            own.iter().any(|it| HOOKS.has(called(it)) && self.outline.drives_browser(*it));
        let is_needed = is_forced
            || own.iter().any(builds)
            || has_hooks && descendants(body).iter().any(prepares);
        if self.context.shares_page || !is_needed {
            return Vec::new();
        }
        self.context.shares_page = true;
        let lines = [
            "// These tests go on from where the last one ended, so they have one page and run in order.",
            "test.describe.configure({ mode: 'default' });",
            if self.is_typescript { "let page: Page;" } else { "let page;" },
            "test.beforeAll(async ({ browser }) => { page = await browser.newPage(); });",
        ];
        let mut lines = lines.map(String::from).to_vec();
        if self.is_cypress() {
            lines.push(
                self.fill("test.beforeAll(() => #acceptDialogs(page));", &Filling::default()),
            );
            lines.push(
                "test.afterEach(() => page.unrouteAll({ behavior: 'ignoreErrors' }));".into(),
            );
        }
        lines
    }

    fn suite(&mut self, new: &str, list: &[Node<'a>]) -> Code {
        let [title, options @ .., function] = list else {
            return Err("the suite has no body".into());
        };
        let body = field(*function, "body").ok_or("the suite's body is not written in place")?;
        let title_code = self.emit(*title)?;
        self.nested(|it| {
            it.context.suite += &format!("{}\n", literal(*title, it.source).unwrap_or(&title_code));
            it.context.has_mocha_this |= function.kind() != "arrow_function";
            let is_forced = options
                .iter()
                .flat_map(|object| entries(*object, it.source))
                .any(|(key, value)| key == "testIsolation" && it.text(value) == "false");
            let mut first = it.share_page(body, is_forced);
            let closes = "test.afterAll(() => page.close());".to_owned();
            let last = Vec::from_iter((!first.is_empty()).then_some(closes));
            first.extend(it.settings(options));
            Ok(format!("{new}({title_code}, () => {})", it.block(*function, &first, &last, false)?))
        })
    }

    /// Cypress's options of a suite or a test, and Jest's time limit.
    fn settings(&mut self, options: &[Node<'a>]) -> Vec<String> {
        let is_suite = self.context.phase == Phase::Load;
        let setting = |it: &mut Self, node: Node<'a>| {
            if node.kind() != "object" {
                return match it.is_cypress() {
                    true => Err("these options are not written in place".to_owned()),
                    false => Ok(vec![format!("test.setTimeout({});", it.emit(node)?)]),
                };
            }
            let (mut lines, mut size) = (Vec::new(), [None, None]);
            for (key, value) in entries(node, it.source) {
                match key {
                    "viewportWidth" => size[0] = Some(it.value(value)?),
                    "viewportHeight" => size[1] = Some(it.value(value)?),
                    "retries" if is_suite && value.kind() == "number" => {
                        lines.push(format!(
                            "test.describe.configure({{ retries: {} }});",
                            it.text(value)
                        ));
                    }
                    "testIsolation" => {}
                    _ => return Err(format!("the option `{key}` has no equivalent")),
                }
            }
            if size != [None, None] {
                let [width, height] = size;
                let size = format!(
                    "{{ width: {}, height: {} }}",
                    width.unwrap_or("1000".into()),
                    height.unwrap_or("660".into())
                );
                lines.push(match is_suite {
                    true => format!("test.use({{ viewport: {size} }});"),
                    false => format!("await page.setViewportSize({size});"),
                });
            }
            Ok(lines)
        };
        options.iter().flat_map(|node| self.or_marked(*node, |it| setting(it, *node))).collect()
    }

    fn test(&mut self, new: &str, list: &[Node<'a>]) -> Code {
        let (title, rest) = list.split_first().ok_or("the test has no title")?;
        let mut title_code = self.emit(*title)?;
        // Playwright refuses a file in which two tests have one title.
        if let Some(text) = literal(*title, self.source) {
            let count = self.titles.entry(format!("{}{text}", self.context.suite)).or_default();
            *count += 1;
            if *count > 1 {
                title_code += &format!(" + ' ({count})'");
            }
        }
        match rest {
            [] => Ok(format!("test.fixme({title_code}, () => {{}})")),
            _ => Ok(format!("{new}({title_code}, {})", self.runnable(rest, false)?)),
        }
    }

    fn hook(&mut self, new: &str, list: &[Node<'a>]) -> Code {
        let (title, rest) = match list {
            [title, rest @ ..] if title.kind().ends_with("string") => {
                (self.emit(*title)? + ", ", rest)
            }
            _ => (String::new(), list),
        };
        Ok(format!("{new}({title}{})", self.runnable(rest, new.ends_with("All"))?))
    }

    /// The function of a test or a hook. One that runs once is given no page by Playwright.
    fn runnable(&mut self, list: &[Node<'a>], runs_once: bool) -> Code {
        let at =
            list.iter().position(|it| is_function(*it)).unwrap_or(list.len().saturating_sub(1));
        let function = *list.get(at).ok_or("there is no function to run")?;
        let options = [&list[..at], &list[at + 1..]].concat();
        self.nested(|it| {
            it.context.phase = Phase::Test;
            it.context.has_mocha_this |= function.kind() != "arrow_function";
            let (mut first, mut last) = (it.settings(&options), Vec::new());
            let is_idle = runs_once && !it.is_cypress() && it.only_sets_up(function);
            let uses_page = it.outline.drives_browser(function)
                || it.commands_in(function) > 0
                || !first.is_empty();
            let fixture = match runs_once {
                _ if it.context.shares_page || is_idle => "",
                false => "{ page }",
                true if !uses_page => "",
                true => {
                    first.insert(0, "const page = await browser.newPage();".into());
                    last.push("await page.close();".into());
                    "{ browser }"
                }
            };
            let body = if !is_function(function) {
                if !it.outline.helpers.contains_key(it.text(function)) {
                    return Err(format!(
                        "`{}` is not a function of this file that uses the browser",
                        it.text(function)
                    ));
                }
                let call = format!("await {}(page);", it.renamed(it.text(function)));
                format!("{{ {} }}", [first, vec![call], last].concat().join("\n"))
            } else if let Some(done) = parameters(function).first() {
                let reason = format!("the callback `{}` has no equivalent", it.text(*done));
                let inner = format!("\n{}  ", it.indent(function));
                format!(
                    "{{{inner}{}\n{}}}",
                    it.marked(function, &reason).join(&inner),
                    it.indent(function)
                )
            } else {
                it.block(function, &first, &last, false)?
            };
            Ok(format!("async ({fixture}) => {body}"))
        })
    }

    fn only_sets_up(&self, function: Node<'a>) -> bool {
        let Some(body) = field(function, "body") else { return false };
        let all = if body.kind() == "statement_block" { parts(body) } else { vec![body] };
        all.iter().all(|it| {
            self.text(*it).trim_end_matches(';').ends_with(".quit()") && self.commands_in(*it) == 1
        })
    }
}
