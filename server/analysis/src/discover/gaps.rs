//! What the index could not read.

use forewarn_code::Target;
use forewarn_code::facts::UNKNOWN_PATH;
use serde::{Deserialize, Serialize};

use super::roles::Role;
use super::{Manifests, Place, Route, Tree};
use crate::{Codebase, Skipped};

/// Something that could not be determined.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gap {
    pub topic: String,
    /// A clause, with names in backticks.
    pub message: String,
    /// Nothing where something is absent.
    pub example: Option<Place>,
}

impl Gap {
    pub fn new(topic: &str, message: impl Into<String>, example: Option<Place>) -> Self {
        Self { topic: topic.into(), message: message.into(), example }
    }

    /// One for all the places that share a cause. `what` is said of one, and of several.
    fn of_all(
        topic: &str,
        what: [&str; 2],
        mut places: impl Iterator<Item = Place>,
    ) -> Option<Self> {
        let (first, more) = (places.next()?, places.count());
        Some(Self::new(topic, format!("{} {}", more + 1, what[more.min(1)]), Some(first)))
    }
}

impl Manifests<'_> {
    pub fn gaps(&self, tree: &Tree<'_>) -> Option<Gap> {
        let broken =
            self.all.iter().filter(|it| !it.is_well_formed).map(|it| tree.top_of(&it.path));
        Gap::of_all(
            "frameworks",
            ["manifest could not be read", "manifests could not be read"],
            broken,
        )
    }
}

pub fn gaps(tree: &Tree<'_>, code: &Codebase, routes: &[Route]) -> Vec<Gap> {
    let own = tree.product(code);
    let skipped = |is_generated: bool| {
        let all = code.skipped().filter(move |it| (*it.1 == Skipped::Generated) == is_generated);
        all.filter(|it| tree.role(it.0) == Role::Product).map(|it| tree.top_of(it.0))
    };
    let broken =
        own.iter().filter_map(|it| Some(tree.place_in(it, it.facts.errors.first()?.start)));
    let lost = own.iter().filter_map(|file| {
        let (import, _) = file
            .imports()
            .find(|it| *it.1 == Target::Missing && !it.0.is_optional && !it.0.is_implied)?;
        Some(tree.place_in(file, import.range.start))
    });
    let computed =
        routes.iter().filter(|it| it.route.contains(UNKNOWN_PATH)).map(|it| it.place.clone());
    let all = [
        Gap::of_all(
            "files",
            ["generated file was left out", "generated files were left out"],
            skipped(true),
        ),
        Gap::of_all(
            "files",
            ["file is too large or could not be read", "files are too large or could not be read"],
            skipped(false),
        ),
        Gap::of_all(
            "files",
            [
                "file was read only in part, for syntax that is not understood",
                "files were read only in part, for syntax that is not understood",
            ],
            broken,
        ),
        Gap::of_all(
            "imports",
            [
                "file has an import that could not be followed",
                "files have imports that could not be followed",
            ],
            lost,
        ),
        Gap::of_all(
            "routes",
            [
                "route has a computed part, shown as `…`",
                "routes have a computed part, shown as `…`",
            ],
            computed,
        ),
    ];
    all.into_iter().flatten().collect()
}
