//! `pom.xml`.

use xmlparser::{ElementEnd, Token, Tokenizer};

use super::{Dependency, within};

/// No element that we read is deeper.
const MOST_DEPTH: usize = 8;

/// Every element as it closes, so children come before their parent.
pub(crate) struct Pom<'t>(Vec<Element<'t>>);

struct Element<'t> {
    path: Vec<&'t str>,
    text: Option<&'t str>,
}

impl<'t> Pom<'t> {
    pub(crate) fn parse(text: &'t str) -> Option<Self> {
        let (mut all, mut path, mut inside) = (Vec::new(), Vec::new(), None);
        for token in Tokenizer::from(text) {
            match token.ok()? {
                Token::ElementStart { local, .. } => {
                    path.push(local.as_str());
                    inside = None;
                }
                Token::Text { text } => {
                    inside = inside.or(Some(text.as_str().trim()).filter(|it| !it.is_empty()))
                }
                Token::ElementEnd { end: ElementEnd::Open, .. } => {}
                Token::ElementEnd { end, .. } => {
                    if matches!(end, ElementEnd::Close(_, name) if path.last() != Some(&name.as_str()))
                    {
                        return None;
                    }
                    if path.len() <= MOST_DEPTH {
                        all.push(Element { path: path[1..].to_vec(), text: inside.take() });
                    }
                    path.pop();
                }
                _ => {}
            }
        }
        (path.is_empty() && !all.is_empty()).then_some(Self(all))
    }

    /// The text of an element, by its names below `project`.
    pub(crate) fn get(&self, path: &[&str]) -> Option<&'t str> {
        self.0.iter().find(|it| it.path == path)?.text
    }

    /// Whether any element has this name or this text.
    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.iter().any(|it| it.path.last() == Some(&name) || it.text == Some(name))
    }

    /// Through the properties that it names.
    fn resolved(&self, value: &'t str) -> &'t str {
        let next =
            |it: &&'t str| self.get(&["properties", it.strip_prefix("${")?.strip_suffix('}')?]);
        std::iter::successors(Some(value), next).take(MOST_DEPTH).last().unwrap_or(value)
    }
}

pub(super) fn dependencies(text: &str) -> Option<Vec<Dependency>> {
    let (pom, mut all) = (Pom::parse(text)?, Vec::new());
    for (at, element) in pom.0.iter().enumerate() {
        let is_wanted = matches!(element.path[..], ["parent"] | [.., "dependencies", "dependency"]);
        if !is_wanted || element.path.contains(&"plugin") {
            continue;
        }
        let depth = element.path.len();
        let field = |name: &str| {
            let mut inner = pom.0[..at].iter().rev().take_while(|it| it.path.len() > depth);
            Some(pom.resolved(inner.find(|it| it.path[depth..] == [name])?.text?))
        };
        let Some((group, artifact)) = field("groupId").zip(field("artifactId")) else { continue };
        let (version, is_dev) = (field("version"), field("scope") == Some("test"));
        let (name, range) =
            (format!("{group}:{artifact}"), within(text, version.unwrap_or(artifact)));
        all.push(Dependency {
            is_shared: true,
            ..Dependency::new(&name, version.unwrap_or(""), range, is_dev)
        });
    }
    // One without a version takes that of `dependencyManagement`.
    let managed: Vec<_> =
        all.iter().filter(|it| !it.version.is_empty()).map(|it| it.name.clone()).collect();
    all.retain(|it| !it.version.is_empty() || !managed.contains(&it.name));
    Some(all)
}
