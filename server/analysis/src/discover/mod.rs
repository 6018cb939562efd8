//! What someone new to a repository needs to know of it. Every answer cites a place.

mod building;
mod entries;
mod gaps;
mod habits;
mod languages;
mod paths;
mod risks;
mod roles;
mod routes;
mod schemas;
mod stack;
mod structure;
mod tree;

pub use building::{BuildFile, Task, build_files, commands};
pub use entries::{EntryPoint, entry_points};
pub use gaps::{Gap, gaps};
pub use habits::{Convention, Pattern, conventions, patterns};
pub use languages::{Share, language_name, languages};
pub use paths::{DataPath, Hop, paths};
pub use risks::{Level, Risk, code_risks, cycle_risks, lock_risks, secret_risks};
pub use routes::{Route, routes};
pub use schemas::{Sketch, embedded_sql, liquibase_tables, rails_tables};
pub use stack::{Framework, Manifests, Package};
pub use structure::{Cycle, Cycles, Dependency, Module, Modules, Tiered, imports, tiers};
pub use tree::{Place, Tree};
