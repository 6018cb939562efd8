//! Risks, and what could not be determined.

use forewarn_analysis::discover::{self, Gap, Level, Manifests, Place, Risk, Tree};
use forewarn_base::capitalised;
use serde::{Deserialize, Serialize};

use super::schema::{History, Schema, Source};
use super::{Data, Listing, Stack, Structure};
use crate::Error;
use crate::page::Page;
use crate::pools::in_pool;
use crate::survey::{Depth, Part, Shared, Survey};
use crate::words::count;

/// Of one kind and severity, at the standard depth.
const FEW_ALIKE: usize = 3;
/// A page has sections of their own for these two kinds.
const BOUNDARY: &str = "import-boundary";
const HOT_SPOT: &str = "hot-spot";

#[derive(Serialize, Deserialize)]
pub(super) struct Risks {
    risks: Vec<Risk>,
    undetermined: Vec<Gap>,
}

impl Risks {
    pub(super) fn of(
        survey: &Survey<'_>,
        tree: &Tree<'_>,
        (stack, structure, data): (&Stack, &Structure, &Data),
        shared: &Shared,
    ) -> Result<Self, Error> {
        let (code, manifests, depth) = (survey.code()?, Manifests::of(tree), survey.options.depth);
        let mut risks = discover::cycle_risks(&structure.cycle_details);
        risks.extend(in_pool(|| discover::code_risks(tree, code)));
        risks.extend(discover::lock_risks(tree, &manifests));
        risks.extend(data.schema.histories.iter().filter_map(|it| uncertainty(it, &data.schema)));
        let monitor = survey.monitor;
        risks.extend(in_pool(|| discover::secret_risks(tree, &|| monitor.is_cancelled())));
        risks.extend(of_shared_sections(shared));
        let mut undetermined = of_stack(stack);
        undetermined.extend(manifests.gaps(tree));
        undetermined.extend(absent(structure, data, depth));
        undetermined.extend(discover::gaps(tree, code, &structure.routes));
        risks.sort_by_cached_key(|it| (it.severity, it.kind.clone()));
        Ok(Self { risks, undetermined })
    }

    pub(super) fn list(&self, listing: &mut Listing<'_>) {
        let mut lines = Vec::new();
        let kinds = self.risks.chunk_by(|a, b| (a.severity, &a.kind) == (b.severity, &b.kind));
        for alike in kinds.filter(|it| ![BOUNDARY, HOT_SPOT].contains(&it[0].kind.as_str())) {
            let (shown, rest) = alike.split_at(alike.len().min(listing.room(FEW_ALIKE)));
            let level = format!("{:?}", alike[0].severity);
            lines.extend(shown.iter().map(|it| format!("{level}: `{}`: {}", it.place, it.message)));
            lines.extend(
                rest.first().map(|it| {
                    format!("{level}: {} more like it, such as `{}`", rest.len(), it.place)
                }),
            );
        }
        listing.section("Risks", usize::from(u8::MAX), lines);
        let gap = |it: &Gap| match &it.example {
            Some(place) => format!("{}: `{place}`", capitalised(&it.message)),
            None => capitalised(&it.message),
        };
        listing.section("Could not be determined", 24, self.undetermined.iter().map(gap));
    }
}

fn of_shared_sections(shared: &Shared) -> impl Iterator<Item = Risk> {
    let breaches = shared.breaches().iter().map(|it| {
        let place = Place { path: it.path.clone(), line: it.line };
        Risk::new(Level::Medium, BOUNDARY, place, &it.message)
    });
    let spots = shared.hot_spots.iter().flat_map(|it| &it.files);
    breaches.chain(spots.map(|it| Risk::new(Level::Low, HOT_SPOT, top_of(&it.path), it.figures())))
}

fn top_of(path: &str) -> Place {
    Place { path: path.into(), line: 1 }
}

fn uncertainty(history: &History, schema: &Schema) -> Option<Risk> {
    let doubtful = Vec::from_iter(
        schema.tables.iter().filter(|it| it.history.as_ref() == Some(&history.dir) && !it.certain),
    );
    let (place, effect) = match doubtful[..] {
        [] if history.complete || history.not_analysed.is_some() || history.dir == history.path => {
            return None;
        }
        [] => (top_of(&history.path), "there may be tables that are not listed".into()),
        [one] => (one.place.clone(), format!("`{}` may differ from what is listed", one.name)),
        [first, ..] => {
            let others = count(doubtful.len() - 1, "other table");
            (
                first.place.clone(),
                format!("`{}` and {others} may differ from what is listed", first.name),
            )
        }
    };
    let message =
        format!("the history in `{}` does not show the whole schema, so {effect}", history.dir);
    Some(Risk::new(Level::Low, "uncertain-schema", place, message))
}

fn of_stack(stack: &Stack) -> Vec<Gap> {
    let unread = stack.languages.iter().filter(|it| it.is_unread_code()).map(|it| {
        let files = count(it.files, &format!("{} file", it.name));
        Gap::new(
            "languages",
            format!("the imports, routes and queries of {files} are not read"),
            Some(top_of(&it.path)),
        )
    });
    let unversioned = stack.frameworks.iter().filter(|it| it.version.is_none()).map(|it| {
        let message = format!("no manifest or lock file gives the version of {}", it.name);
        Gap::new("frameworks", message, Some(it.place.clone()))
    });
    unread.chain(unversioned).collect()
}

/// Why a part of the report is empty, or may be short.
fn absent(structure: &Structure, data: &Data, depth: Depth) -> Vec<Gap> {
    let (has_code, has_routes) = (!structure.imports.is_empty(), !structure.routes.is_empty());
    let (is_quick, histories) = (depth == Depth::Quick, &data.schema.histories);
    let is_pathless =
        !is_quick && has_routes && !data.schema.tables.is_empty() && data.paths.is_empty();
    let supposed = data.schema.supposed_from.map(|it| match it {
        Source::Liquibase => {
            "the tables are those of Liquibase's XML, without what any SQL in it does to them"
        }
        Source::Models => {
            "no migration makes the tables, so they are those that the models stand for by default"
        }
        Source::Strings => {
            "the tables are those that SQL in the code's strings makes, if run in the order of the text"
        }
    });
    let cases = [
        (
            is_quick,
            "depth",
            "`--depth quick` leaves out conventions, patterns and paths from routes to tables",
        ),
        (
            has_code && structure.entry_points.is_empty(),
            "entryPoints",
            "no entry point was recognised",
        ),
        (has_code && !has_routes, "routes", "no route was recognised"),
        (
            has_code && data.schema.tables.is_empty(),
            "schema",
            "no table was found in migrations or models, so there is no path to one either",
        ),
        (supposed.is_some(), "schema", supposed.unwrap_or_default()),
        (
            is_pathless,
            "paths",
            "no route could be followed to a table through calls that are certain",
        ),
    ];
    let mut all =
        Vec::from_iter(cases.into_iter().filter(|it| it.0).map(|it| Gap::new(it.1, it.2, None)));
    all.extend(data.unread_library.iter().map(|it| {
        Gap::new("paths", format!("queries that are made with {it} are not read"), None)
    }));
    all.extend(histories.iter().filter_map(|it| {
        let message = format!("`{}` is not analysed, as {}", it.dir, it.not_analysed.as_ref()?);
        Some(Gap::new("schema", message, Some(top_of(&it.path))))
    }));
    all
}

impl Part for Risks {
    fn write(&self, page: &mut Page) {
        self.list(&mut Listing::longest(page));
    }
}
