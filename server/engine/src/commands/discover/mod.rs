//! `discover`: a guide to a repository, for someone who is new to it.

mod data;
mod fallbacks;
mod habits;
mod listing;
mod risks;
mod schema;
mod stack;
mod structure;

use std::path::Path;

use clap::Args;
use forewarn_analysis::discover::Tree;
use serde::{Deserialize, Serialize};

use self::data::Data;
use self::habits::Habits;
use self::listing::Listing;
use self::risks::Risks;
use self::stack::Stack;
use self::structure::Structure;
use super::TargetArgs;
use crate::page::Page;
use crate::survey::{Depth, Reads, ReportArgs, Shared, Survey};
use crate::{Engine, Error, Monitor, Rendered};

#[derive(Clone, Debug, Default, Args, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct DiscoverArgs {
    #[command(flatten)]
    #[serde(flatten)]
    pub(super) options: ReportArgs,
    #[command(flatten)]
    #[serde(flatten)]
    target: TargetArgs,
}

#[derive(Serialize)]
struct Report<'a> {
    depth: Depth,
    #[serde(flatten)]
    stack: &'a Stack,
    #[serde(flatten)]
    structure: &'a Structure,
    #[serde(flatten)]
    data: &'a Data,
    #[serde(flatten)]
    habits: &'a Habits,
    #[serde(flatten)]
    risks: &'a Risks,
    #[serde(flatten)]
    shared: &'a Shared,
}

impl DiscoverArgs {
    pub(super) fn run(
        &self,
        engine: &Engine,
        cwd: &Path,
        monitor: &dyn Monitor,
    ) -> Result<Rendered, Error> {
        let survey = &Survey::begin(
            ("discover", self),
            (&self.options, self.target.settings()),
            engine,
            cwd,
            monitor,
        )?;
        let (files, depth, all) = (survey.files(), self.options.depth, Reads::Anything);
        let tree = &Tree::new(&files, survey.root(), cwd);
        let stack =
            &survey.phase(("stack", "Reading the manifests"), all, || Ok(Stack::of(tree)))?;
        let structure = &survey
            .phase(("structure", "Following the imports"), all, || Structure::of(survey, tree))?;
        let data =
            &survey.phase(("data", "Tracing routes to tables"), all, || Data::of(survey, tree))?;
        let habits = &survey
            .phase(("conventions", "Counting conventions"), all, || Habits::of(survey, tree))?;
        let shared = &survey.shared_sections()?;
        let risks = &survey.phase(("risks", "Looking for risks"), all, || {
            Risks::of(survey, tree, (stack, structure, data), shared)
        })?;

        let mut page = Page::new("Guide to the repository");
        let mut listing = Listing::new(&mut page, depth);
        stack.list(&mut listing);
        structure.list(&mut listing);
        data.list(&mut listing);
        habits.list(&mut listing);
        stack.list_building(&mut listing);
        structure.list_tiers(&mut listing);
        risks.list(&mut listing);
        listing.end();
        shared.write(&mut page);
        Ok(survey.finish(&Report { depth, stack, structure, data, habits, risks, shared }, page))
    }
}
