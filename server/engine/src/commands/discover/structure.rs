//! Where the code is entered, and how its parts depend on each other.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use forewarn_analysis::discover::{
    self, Cycle, Cycles, EntryPoint, Module, Modules, Route, Tiered, Tree,
};
use serde::{Deserialize, Serialize};

use super::Listing;
use crate::Error;
use crate::page::Page;
use crate::pools::in_pool;
use crate::survey::{Part, Survey};
use crate::words::count;

/// As many as are listed one by one at the standard depth. More are summed up by their files.
const FEW_ROUTES: usize = 24;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Structure {
    pub(super) entry_points: Vec<EntryPoint>,
    pub(super) routes: Vec<Route>,
    #[serde(flatten)]
    modules: Modules,
    cycles: Vec<Vec<String>>,
    pub(super) cycle_details: Vec<Cycle>,
    deferred_cycles: Vec<Cycle>,
    tiers: Vec<Tiered>,
    pub(super) imports: BTreeMap<String, Vec<String>>,
}

impl Structure {
    pub(super) fn of(survey: &Survey<'_>, tree: &Tree<'_>) -> Result<Self, Error> {
        let code = survey.code()?;
        Ok(in_pool(|| {
            let (entry_points, cycles) =
                (discover::entry_points(tree, code), Cycles::of(tree, code));
            Self {
                tiers: discover::tiers(tree, code, &entry_points),
                entry_points,
                routes: discover::routes(tree, code),
                modules: Modules::of(tree, code),
                cycles: cycles.direct.iter().map(|it| it.files.clone()).collect(),
                cycle_details: cycles.direct,
                deferred_cycles: cycles.deferred,
                imports: discover::imports(tree, code),
            }
        }))
    }

    pub(super) fn list(&self, listing: &mut Listing<'_>) {
        let has_more = self.entry_points.iter().any(|it| it.kind != "script");
        let entries = self.entry_points.iter().filter(|it| it.kind != "script" || !has_more);
        let entries = entries.map(|it| format!("`{}` {}", it.place, it.reason));
        listing.section("Entry points", 8, entries);
        self.list_routes(listing);
        self.list_modules(listing);
        let cycle = |it: &Cycle| {
            let ring = Vec::from_iter(it.ring.iter().map(|it| format!("`{it}`"))).join(" → ");
            match it.files.len() - it.ring.len() {
                0 => format!("{ring}, and back"),
                more => format!("{ring}, and back; tangled with {}", count(more, "more file")),
            }
        };
        listing.section("Import cycles", 5, self.cycle_details.iter().map(cycle));
    }

    fn list_routes(&self, listing: &mut Listing<'_>) {
        let (title, all) = (format!("Routes ({})", self.routes.len()), &self.routes);
        let name = |it: &Route| format!("{} {}", it.method, it.route);
        if all.len() <= listing.room(FEW_ROUTES) {
            let route = |it: &Route| {
                let behind = if it.guards.is_empty() { "" } else { ", behind " };
                format!("`{}`: `{}`{behind}{}", name(it), it.place, listing.names(2, &it.guards))
            };
            let lines: Vec<String> = all.iter().map(route).collect();
            return listing.section(&title, FEW_ROUTES, lines);
        }
        let mut files = Vec::from_iter(all.chunk_by(|a, b| a.place.path == b.place.path));
        files.sort_by_key(|it| Reverse(it.len()));
        let file = |routes: &[Route]| {
            let names = Vec::from_iter(routes.iter().map(name));
            format!("`{}`: {}", routes[0].place.path, listing.names(4, &names))
        };
        let lines: Vec<String> = files.into_iter().map(file).collect();
        listing.section(&format!("{title}, by file"), 8, lines);
    }

    fn list_modules(&self, listing: &mut Listing<'_>) {
        let mut modules = Vec::from_iter(&self.modules.modules);
        modules.sort_by_key(|it| Reverse(it.files));
        let module = |it: &Module| {
            let mut needs = Vec::from_iter(&it.depends_on);
            needs.sort_by_key(|it| Reverse(it.files));
            let imports = if needs.is_empty() { "" } else { "; imports " };
            let needs = listing.names(3, needs.iter().map(|it| &it.module));
            match (it.name == it.path, it.files) {
                (true, _) => format!("`{}`{imports}{needs}", it.name),
                (_, 1) => format!("`{}`: `{}`{imports}{needs}", it.name, it.path),
                (_, files) => {
                    format!("`{}`: {files} files, such as `{}`{imports}{needs}", it.name, it.path)
                }
            }
        };
        let lines: Vec<String> = modules.into_iter().map(module).collect();
        listing.section("Modules", 10, lines);
        if let Some(diagram) = &self.modules.diagram {
            let dotted = if diagram.contains("-.->") {
                " A dotted one leads to a higher layer."
            } else {
                ""
            };
            let legend = format!(
                "The heaviest dependencies. An arrow counts the files that import.{dotted}"
            );
            listing.page.paragraph(legend).code("mermaid", diagram);
        }
        let layers: Vec<String> =
            self.modules.layers.iter().map(|it| listing.names(5, it)).collect();
        listing.section("Layers, from the top", 16, layers);
        let edges = self
            .modules
            .modules
            .iter()
            .flat_map(|from| from.depends_on.iter().map(move |it| (from, it)));
        let upward = edges.filter(|it| it.1.upward).map(|(from, it)| {
            let files = count(it.files, "file");
            format!("`{}` imports `{}` in {files}: `{}`", from.name, it.module, it.example)
        });
        listing.section("Imports against the layers", 3, upward);
    }

    pub(super) fn list_tiers(&self, listing: &mut Listing<'_>) {
        let tier = |files: &[Tiered]| {
            let title = match files[0].tier {
                1 => "the entry points",
                2 => "what they use",
                _ => "widely shared",
            };
            format!(
                "Tier {}, {title}: {}",
                files[0].tier,
                listing.names(6, files.iter().map(|it| &it.path))
            )
        };
        let lines: Vec<String> = self.tiers.chunk_by(|a, b| a.tier == b.tier).map(tier).collect();
        listing.section("Files to read first", 6, lines);
    }
}

impl Part for Structure {
    fn write(&self, page: &mut Page) {
        let listing = &mut Listing::longest(page);
        self.list(listing);
        self.list_tiers(listing);
    }
}
