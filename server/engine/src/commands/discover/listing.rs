//! Lists that are cut to a length that people read. The JSON has them whole.

use crate::page::Page;
use crate::survey::Depth;

pub(super) struct Listing<'p> {
    pub(super) page: &'p mut Page,
    depth: Depth,
    was_cut: bool,
}

impl<'p> Listing<'p> {
    pub(super) fn new(page: &'p mut Page, depth: Depth) -> Self {
        Self { page, depth, was_cut: false }
    }

    /// For a phase's own page.
    pub(super) fn longest(page: &'p mut Page) -> Self {
        Self::new(page, Depth::Deep)
    }

    /// How many are shown, of a list that shows `usual` at the standard depth.
    pub(super) fn room(&self, usual: usize) -> usize {
        match self.depth {
            Depth::Quick => usual.div_ceil(2),
            Depth::Standard => usual,
            Depth::Deep => usual * 2,
        }
    }

    /// With no items there is no heading either.
    pub(super) fn section(
        &mut self,
        title: &str,
        usual: usize,
        items: impl IntoIterator<Item = String>,
    ) {
        let mut items = Vec::from_iter(items);
        let rest = items.len().saturating_sub(self.room(usual));
        // A line that counts one more could as well show it.
        if rest > 1 {
            items.truncate(items.len() - rest);
            items.push(format!("and {rest} more"));
            self.was_cut = true;
        }
        if !items.is_empty() {
            self.page.heading(title).list(items);
        }
    }

    /// Some names in backticks, on one line.
    pub(super) fn names<'n>(
        &mut self,
        usual: usize,
        names: impl IntoIterator<Item = &'n String>,
    ) -> String {
        let all = Vec::from_iter(names.into_iter().map(|it| format!("`{it}`")));
        let (shown, rest) = all.split_at(all.len().min(self.room(usual)));
        self.was_cut |= !rest.is_empty();
        let more =
            if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        shown.join(", ") + &more
    }

    pub(super) fn end(self) {
        if self.was_cut {
            self.page.paragraph("`--format json` has every list in full.");
        }
    }
}
