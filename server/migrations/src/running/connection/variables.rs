//! The variables that a tool will see: the environment, and under it the `.env` files.

use std::collections::BTreeMap;

/// The source of what was inherited.
pub(crate) const ENVIRONMENT: &str = "the environment";

#[derive(Clone, Default)]
pub(crate) struct Variables {
    /// Each value, with where it was set.
    values: BTreeMap<String, (String, String)>,
}

impl Variables {
    pub fn inherited(environment: &BTreeMap<String, String>) -> Self {
        let mut variables = Self::default();
        environment.iter().for_each(|(name, value)| variables.set(name, value, ENVIRONMENT));
        variables
    }

    /// An empty value counts as none.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(|(value, _)| value.as_str()).filter(|value| !value.is_empty())
    }

    pub fn source(&self, name: &str) -> &str {
        self.values.get(name).map_or("", |(_, source)| source)
    }

    pub fn set(&mut self, name: &str, value: &str, source: &str) {
        self.values.insert(name.to_owned(), (value.to_owned(), source.to_owned()));
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        self.values.iter().map(|(name, (value, _))| (name.as_str(), value.as_str()))
    }

    /// What a program must be given besides what it inherits.
    pub fn added(&self) -> Vec<(String, String)> {
        let added = self.all().filter(|(name, _)| self.source(name) != ENVIRONMENT);
        added.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }

    /// What was inherited always stays.
    pub fn without(&self, is_left_out: impl Fn(&str) -> bool) -> Self {
        let mut values = self.values.clone();
        values.retain(|name, (_, source)| source == ENVIRONMENT || !is_left_out(name));
        Self { values }
    }

    /// Reads a `.env` file. What was set before it stays.
    pub fn load(&mut self, text: &str, source: &str) {
        let assignment = pattern!(
            r#"(?m)^[ \t]*(?:export[ \t]+)?([\w.]+)[ \t]*=[ \t]*(?:'([^']*)'|"((?:\\.|[^"\\])*)"|(.*))"#
        );
        for found in assignment.captures_iter(text) {
            let name = &found[1];
            let value = match (found.get(2), found.get(3), found.get(4)) {
                (Some(literal), _, _) => literal.as_str().to_owned(),
                (_, Some(quoted), _) => {
                    self.expand(&quoted.as_str().replace("\\\"", "\"").replace("\\n", "\n"))
                }
                (_, _, bare) => {
                    let bare = bare.and_then(|it| it.as_str().split(" #").next());
                    self.expand(bare.unwrap_or_default().trim())
                }
            };
            if !value.contains('\0') && (self.get(name).is_none() || self.source(name) == source) {
                self.set(name, &value, source);
            }
        }
    }

    /// Fills in `$A`, `${A}` and `${A:-default}`. One that is not set stays as it is written.
    pub fn expand(&self, text: &str) -> String {
        let reference = pattern!(r"\\\$|\$\{(\w+)(?::?-([^}]*)|:?\?[^}]*|:([^}]*))?\}|\$(\w+)");
        let fill = |found: &regex::Captures<'_>| {
            let Some(name) = found.get(1).or(found.get(4)) else { return "$".to_owned() };
            let default = found.get(2).or(found.get(3)).map(|it| it.as_str());
            self.get(name.as_str()).or(default).unwrap_or(&found[0]).to_owned()
        };
        reference.replace_all(text, fill).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_env_file_fills_only_what_is_not_set() {
        let mut variables = Variables::inherited(&[("A".into(), "shell".into())].into());
        let text =
            "A=file\r\n# B=no\nexport B = \"${A}/${C:-c}\" # note\nD='$A'\nE=1\nE=$A # x\r\n";
        variables.load(text, ".env");
        let all: Vec<_> = variables.all().collect();
        assert_eq!(all, [("A", "shell"), ("B", "shell/c"), ("D", "$A"), ("E", "shell")]);
        assert_eq!(variables.added().len(), 3);
    }
}
