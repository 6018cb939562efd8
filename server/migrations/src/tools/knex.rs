//! Knex: `migrations/TIMESTAMP_name.js`, ordered as text.

use std::collections::BTreeSet;
use std::path::Path;

use forewarn_base::name_of;

use super::knexfile::{self, Knexfile};
use super::listing::numbered;
use super::{Adapter, Listing, Order};
use crate::Evidence;
use crate::database::engine::Sign;
use crate::document::Document;
use crate::names::{has_extension, is_numbered, split_digits, stem_of};
use crate::project::Folder;
use crate::scaffold::{Draft, Habits, Numbering, Plan, ScaffoldError};

pub(super) struct Knex;

const EXTENSIONS: [&str; 4] = ["js", "ts", "cjs", "mjs"];

fn has_up(file: &Document) -> bool {
    file.lines().any(|line| line.words().any(|it| it == "up" || it.ends_with("exports.up")))
}

fn extension_of(path: &Path) -> &str {
    name_of(path).rsplit('.').next().unwrap_or_default()
}

/// Other tools' migrations have an `up` too, and may mention Knex in passing.
fn mark(file: &Document) -> Option<Evidence> {
    let line = ["knex", "Knex"].iter().find_map(|it| file.mention(it));
    line.filter(|_| has_up(file)).map(|line| line.evidence("a Knex migration"))
}

impl Adapter for Knex {
    fn claim(&self, folder: &Folder<'_>) -> Option<Evidence> {
        let files = numbered(folder, &EXTENSIONS);
        // From each end, in case one is half written.
        let sample = files.iter().take(2).chain(files.last());
        let sample: Vec<Document> =
            sample.filter_map(|it| folder.project.read(it)).filter(has_up).collect();
        sample.iter().find_map(mark).or_else(|| {
            let uses_builder = sample.first()?.mention(".schema").is_some();
            let nearest =
                || Some(folder.above(&knexfile::NAMES).first()?.evidence("Knex's config"));
            Knexfile::near(folder).evidence.or_else(|| nearest().filter(|_| uses_builder))
        })
    }

    fn read(&self, folder: &Folder<'_>) -> Listing {
        let (loads, mut listing) = (Knexfile::near(folder).loads, Listing::default());
        let is_migration = |file: &Path| {
            has_extension(file, &EXTENSIONS)
                && !stem_of(file).ends_with(".d")
                && (is_numbered(file) || folder.project.read(file).is_some_and(|it| has_up(&it)))
        };
        let files = folder.files();
        for file in files.iter().filter(|it| is_migration(it)) {
            let extension = format!(".{}", extension_of(file));
            // TypeScript may be compiled to what Knex loads.
            let is_source = extension == ".ts";
            if is_source && files.contains(&file.with_extension("js")) {
                continue;
            }
            if is_source || loads.as_ref().is_none_or(|it| it.contains(&extension)) {
                listing.add(file, split_digits(stem_of(file)), None);
            } else {
                listing.skip(file, format!("Knex's `loadExtensions` lacks `{extension}`"));
            }
        }
        listing.sorted(Order::Text)
    }

    fn engine_signs(&self, folder: &Folder<'_>) -> Vec<Sign> {
        let read = |file: &Document| {
            file.lines().filter_map(|it| Sign::of_setting(it, "client")).collect()
        };
        folder.project.nearest(folder.dir, &knexfile::NAMES, read)
    }

    fn tables(&self, folder: &Folder<'_>) -> Vec<String> {
        let mut names: BTreeSet<String> = Knexfile::near(folder).tables.into_iter().collect();
        if names.is_empty() {
            names.insert("knex_migrations".to_owned());
        }
        names.into_iter().flat_map(|name| [format!("{name}_lock"), name]).collect()
    }

    fn habits(&self) -> Habits {
        Habits { dir: "migrations", first: Numbering::TIMESTAMP, order: Order::Text }
    }

    fn plan(&self, draft: &Draft<'_>) -> Result<Plan, ScaffoldError> {
        let config = draft.folder.above(&knexfile::NAMES).into_iter().next();
        let newest = draft.newest().and_then(|newest| draft.folder.project.read(&newest.up));
        let (extension, is_module) = match &newest {
            Some(file) => (extension_of(&file.path).to_owned(), exports_as_module(file)),
            None => first_style(&draft.folder, config.as_ref()),
        };
        let function = |name: &str, body: &str| match extension.as_str() {
            "ts" => {
                format!("export async function {name}(knex: Knex): Promise<void> {{\n{body}}}\n")
            }
            _ if is_module => format!("export async function {name}(knex) {{\n{body}}}\n"),
            _ => format!("exports.{name} = async function (knex) {{\n{body}}};\n"),
        };
        let import = if extension == "ts" { "import type { Knex } from \"knex\";\n\n" } else { "" };
        let up = function("up", &format!("  // {}\n", draft.about()));
        let text = format!("{import}{up}\n{}", function("down", ""));
        let mut plan = draft.plan(latest_command(config.as_ref()));
        plan.run_in = config.map_or(plan.run_in, |file| file.dir().to_owned());
        Ok(plan.with(format!("{}.{extension}", draft.stem()?), text))
    }
}

fn exports_as_module(file: &Document) -> bool {
    file.lines().any(|line| line.text.trim_start().starts_with("export "))
}

/// The extension of a folder's first migration, and whether it is an ES module.
fn first_style(folder: &Folder<'_>, config: Option<&Document>) -> (String, bool) {
    let is_typed = config.is_some_and(|it| extension_of(&it.path) == "ts");
    let set = Knexfile::near(folder).extension.filter(|it| EXTENSIONS.contains(&it.as_str()));
    let extension = set.unwrap_or_else(|| if is_typed { "ts" } else { "js" }.to_owned());
    let package = folder.above(&["package.json"]).into_iter().next();
    let package = package.and_then(|it| serde_json::from_str::<serde_json::Value>(&it.text).ok());
    let has_modules = package.is_some_and(|it| it["type"] == "module");
    let is_module = extension == "mjs" || (extension == "js" && has_modules);
    (extension, is_module)
}

/// Knex does not find `knexfile.cjs` by itself.
fn latest_command(config: Option<&Document>) -> String {
    let option =
        config.filter(|it| it.name() == "knexfile.cjs").map(|_| " --knexfile knexfile.cjs");
    format!("npx knex migrate:latest{}", option.unwrap_or_default())
}
