//! What is assigned to `module.exports`.

use tree_sitter::Node;

use super::syntax::{DEEPEST, bare, field, first};
use super::{DEFAULT, Reader, WHOLE};
use crate::facts::{Binds, Import, Visibility};
use crate::{parts, range};

impl<'a> Reader<'a> {
    /// `a = b = value`, as a statement at the file's top.
    pub(super) fn assignment(&mut self, node: Node<'a>) {
        let (mut targets, mut value) = (Vec::new(), node);
        while let Some((left, right)) = field(value, "left").zip(field(value, "right"))
            && value.kind() == "assignment_expression"
            && targets.len() < DEEPEST
        {
            targets.push(left);
            value = bare(right);
        }
        for target in targets {
            let key = field(target, "property").unwrap_or(target);
            match self.dotted(target).iter().map(|it| it.as_str()).collect::<Vec<_>>()[..] {
                ["module", "exports"] => self.module_exports(key, value, node),
                ["module", "exports", name] | ["exports", name] => {
                    self.export_value(name, key, value, node);
                }
                ["exports"] => {}
                _ => continue,
            }
            let inner = std::iter::successors(Some(target), |it| field(*it, "object"));
            self.spent.extend(inner.map(|it| it.id()));
        }
    }

    fn module_exports(&mut self, key: Node<'a>, value: Node<'a>, whole: Node<'a>) {
        if value.kind() != "object" {
            return self.spread(value).unwrap_or_else(|| self.export_whole(key, value, whole));
        }
        for part in parts(value) {
            if let Some((key, value)) = self.entry(part) {
                self.export_value(self.key(key).unwrap_or_default(), key, value, part);
            } else if first(part).and_then(|it| self.spread(it)).is_none() {
                self.facts.is_open = true;
            }
        }
    }

    /// Offers all that another module does, if the value is one.
    fn spread(&mut self, value: Node<'a>) -> Option<()> {
        let loaded = self.loaded(value).filter(|it| it.import.names.is_empty())?;
        self.spent.insert(loaded.call.id());
        let all = Import { binds: Binds::All, visibility: Visibility::Public, ..loaded.import };
        self.facts.imports.push(all);
        Some(())
    }

    /// To an `import`, the default export of such a module is the module itself.
    pub(super) fn finish_commonjs(&mut self, statements: &[Node<'a>]) {
        let is_modern = statements.iter().any(|it| it.kind() == "export_statement");
        let has_default = self.tops.contains_key(DEFAULT)
            || self.binds(WHOLE)
            || self.exports.iter().any(|it| it.public == DEFAULT);
        if let Some(at) = statements.first()
            && !(is_modern || has_default)
            && self.file.text.contains("exports")
        {
            let own = Import::new("", Binds::Name(DEFAULT.into()), range(*at));
            self.facts.imports.push(Import { visibility: Visibility::Internal, ..own });
        }
    }
}
