//! Uses that cannot be told from those of a namesake.

use forewarn_base::Location;

use super::{Index, Symbol};

impl Index {
    /// Where a member of its name is taken from a value whose type is not known.
    pub fn possible_uses(&self, symbol: Symbol<'_>) -> Vec<Location> {
        let (name, mut places) = (&symbol.definition().name, Vec::new());
        let family = symbol.file.grammar.family();
        let is_member = symbol.definition().parent.is_some();
        for file in self.files().filter(|it| is_member && it.grammar.family() == family) {
            let references = file.facts.references.naming([name.as_str()]);
            for reference in references.filter(|it| it.segments[0].name.is_empty()) {
                let named = reference.segments.iter().filter(|it| it.name == *name);
                places.extend(named.map(|it| file.location(it.range)));
            }
        }
        places
    }
}
