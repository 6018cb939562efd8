//! Conventions and recurring patterns.

use forewarn_analysis::discover::{self, Convention, Pattern, Tree};
use forewarn_base::capitalised;
use serde::{Deserialize, Serialize};

use super::Listing;
use crate::Error;
use crate::page::Page;
use crate::pools::in_pool;
use crate::survey::{Depth, Part, Survey};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Habits {
    conventions: Vec<Convention>,
    patterns: Vec<Pattern>,
}

impl Habits {
    pub(super) fn of(survey: &Survey<'_>, tree: &Tree<'_>) -> Result<Self, Error> {
        if survey.options.depth == Depth::Quick {
            return Ok(Self::default());
        }
        let code = survey.code()?;
        Ok(in_pool(|| Self {
            conventions: discover::conventions(tree, code),
            patterns: discover::patterns(tree, code),
        }))
    }

    pub(super) fn list(&self, listing: &mut Listing<'_>) {
        let convention =
            |Convention { language, description, count, total, example, .. }: &Convention| {
                format!("In {language}, {description}: {count} of {total}, as in `{example}`")
            };
        listing.section("Conventions", 12, self.conventions.iter().map(convention));
        let pattern = |Pattern { name, description, count, symbol, example }: &Pattern| {
            format!(
                "{} ({description}): {count}, such as `{symbol}` in `{example}`",
                capitalised(name)
            )
        };
        listing.section("Recurring patterns", 10, self.patterns.iter().map(pattern));
    }
}

impl Part for Habits {
    fn write(&self, page: &mut Page) {
        self.list(&mut Listing::longest(page));
    }
}
