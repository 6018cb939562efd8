//! Starting and ending the browser, which Playwright does by itself.

use forewarn_code::field;
use tree_sitter::Node;

use crate::imports::Origin;
use crate::syntax::{callee, descendants, dotted, literal, unawaited};
use crate::writer::{Gap, Writer};

/// They choose a browser and where it runs, as Playwright's config now does.
const HARMLESS_CALLS: &[&str] = &[
    "forBrowser",
    "build",
    "headless",
    "addArguments",
    "setChromeOptions",
    "setFirefoxOptions",
    "setEdgeOptions",
    "setChromeService",
    "usingServer",
    "withCapabilities",
    "setChromeBinaryPath",
];
const HARMLESS_FLAGS: &[&str] =
    &["headless", "no-sandbox", "disable-gpu", "disable-dev-shm-usage", "disable-extensions"];
/// Playwright waits for elements, and closes the page.
const NEEDLESS: &[&str] = &["quit", "manage.setTimeouts", "manage.timeouts.implicitlyWait"];

impl<'a> Writer<'a> {
    /// Whether an expression only sets up, and so can go.
    pub fn selenium_setup(&mut self, node: Node<'a>) -> Result<bool, Gap> {
        if self.is_cypress() {
            return Ok(false);
        }
        let chain = self.chain(node);
        if let Some((_, links)) = self.on_driver(&chain) {
            return Ok(NEEDLESS.contains(&&*dotted(links)));
        }
        let made = self.chain(self.outline.constant(chain.root).unwrap_or(chain.root)).root;
        let class = field(made, "constructor").map_or("", |it| self.text(it));
        let is_selenium = |name: &str| self.outline.imported.get(name) == Some(&Origin::Replaced);
        let is_setup = class == "Builder" && !self.outline.declares(class)
            || (class.ends_with("Builder") || class.ends_with("Options"))
                && class.split('.').next().is_some_and(is_selenium);
        if !is_setup {
            return Ok(false);
        }
        for link in &chain.links {
            let mut flags = link
                .args
                .iter()
                .map(|it| literal(*it, self.source).unwrap_or_default().trim_start_matches('-'));
            let is_odd = link.name == "addArguments"
                && flags.any(|it| !HARMLESS_FLAGS.contains(&it.split('=').next().unwrap_or(it)));
            if is_odd || !HARMLESS_CALLS.contains(&link.name) {
                return Err(format!(
                    "the browser's `{}` belongs in Playwright's config",
                    link.name
                ));
            }
            let inner =
                link.args.iter().flat_map(|it| descendants(*it)).find(|it| callee(*it).is_some());
            if let Some(options) = inner.filter(|_| link.name.ends_with("Options")) {
                self.selenium_setup(options)?;
            }
        }
        Ok(true)
    }

    /// What is left of a declaration or an assignment that is part of the setup.
    pub fn selenium_variable(
        &mut self,
        name: Node<'a>,
        value: Option<Node<'a>>,
    ) -> Result<Option<Vec<String>>, Gap> {
        let is_driver = self.text(name) == self.outline.driver
            || self.context.has_mocha_this && self.text(name) == "this.driver";
        let Some(value) = value.map(unawaited) else { return Ok(is_driver.then(Vec::new)) };
        let chain = self.chain(value);
        if self.on_driver(&chain).is_none() && self.selenium_setup(value)? {
            return match !is_driver && chain.links.last().is_some_and(|it| it.name == "build") {
                true => Err("a second browser has no equivalent".into()),
                false => Ok(Some(Vec::new())),
            };
        } else if !is_driver {
            return Ok(None);
        }
        match value.kind() {
            "null" | "undefined" => Ok(Some(Vec::new())),
            _ if self.is_driver(value) => Ok(Some(Vec::new())),
            _ if self.outline.helpers.contains_key(chain.head(self.source)) => {
                Ok(Some(vec![format!("await {}", self.emit(value)?)]))
            }
            _ => Err("the driver is made in a way that has no equivalent".into()),
        }
    }
}
