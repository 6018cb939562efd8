//! Ways from a route, through calls that the index resolves, to a certain use of a table.

mod calls;
mod interfaces;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use forewarn_base::TextRange;
use forewarn_code::api::Endpoint;
use forewarn_code::facts::UNKNOWN_PATH;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::calls::{Body, Calls};
use super::routes::served;
use super::{Place, Tree};
use crate::Codebase;
use crate::data::{Through, Usage};
use crate::paths::is_among;

const MOST_PATHS: usize = 5;
/// Of a project with more, routes are tried at even steps.
const MOST_ROUTES: usize = 200;
const MOST_CALLS: usize = 5;
/// The functions that are searched for one route.
const MOST_BODIES: usize = 80;
/// A longer path shows no more of the layers.
const TELLING_HOPS: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DataPath {
    pub method: String,
    pub route: String,
    pub table: String,
    /// The route, each call, and the use of the table.
    pub hops: Vec<Hop>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hop {
    /// `route`, `handler`, `call`, `implementation` for one of several that a call may run, `query`
    /// for a constant that holds one, or `table`.
    pub kind: String,
    pub name: String,
    /// Where the route or handler is declared, the call is made, or the table is used.
    #[serde(flatten)]
    pub place: Place,
}

/// A use of a table.
#[derive(Clone, Copy)]
struct Touch<'u> {
    range: TextRange,
    table: &'u str,
    is_sql: bool,
}

type Touches<'u> = HashMap<&'u Path, Vec<Touch<'u>>>;

/// As far as there are such, to different tables and from different files.
pub fn paths(
    tree: &Tree<'_>,
    code: &Codebase,
    usage: &Usage,
    is_cancelled: &(dyn Fn() -> bool + Sync),
) -> Vec<DataPath> {
    let (touches, calls) = (touches(code, usage), Calls::new(&code.index, tree.product(code)));
    let routes = if touches.is_empty() { Vec::new() } else { served(tree, code) };
    let tried = routes.par_iter().step_by(routes.len().div_ceil(MOST_ROUTES).max(1));
    let mut found: Vec<DataPath> = tried
        .filter(|_| !is_cancelled())
        .filter_map(|it| search(tree, &calls, &touches, it))
        .collect();
    let mut chosen: Vec<DataPath> = Vec::new();
    while chosen.len() < MOST_PATHS {
        let worth = |(at, next): &(usize, &DataPath)| {
            let is_new_table = chosen.iter().all(|it| it.table != next.table);
            let is_new_file =
                chosen.iter().all(|it| it.hops[0].place.path != next.hops[0].place.path);
            let end = |it: &DataPath| it.hops.last().map(|it| it.place.clone());
            let is_new_end = chosen.iter().all(|it| end(it) != end(next));
            let length = next.hops.len().min(TELLING_HOPS);
            (
                is_new_table,
                is_new_end,
                !next.route.contains(UNKNOWN_PATH),
                length,
                is_new_file,
                Reverse(next.hops.len()),
                Reverse(*at),
            )
        };
        let Some((best, _)) = found.iter().enumerate().max_by_key(worth) else { break };
        let best = found.remove(best);
        found.retain(|it| it.hops[0].place != best.hops[0].place || it.route != best.route);
        chosen.push(best);
    }
    chosen
}

fn touches<'u>(code: &Codebase, usage: &'u Usage) -> Touches<'u> {
    let mut all = Touches::new();
    let mut uses = Vec::from_iter(usage.uses.iter().filter(|it| it.is_certain));
    uses.sort_by_key(|it| it.column.is_some());
    let uses =
        uses.into_iter().map(|it| (&it.location, &it.table, it.through, it.column.is_some()));
    let inserts = usage.inserts.iter().map(|it| (&it.location, &it.table, it.through, false));
    for (at, table, through, is_column) in uses.chain(inserts) {
        let is_sql = through == Through::Query;
        let text = code.index.file(&at.path).map_or("", |it| &*it.text);
        let is_model = matches!(through, Through::Model(_));
        let is_asked =
            || asks(text, at.range, is_column) && !(is_column && is_of_row(text, at.range));
        if is_sql || !is_model && is_asked() {
            all.entry(&at.path).or_default().push(Touch { range: at.range, table, is_sql });
        }
    }
    all
}

/// Whether its line has a word of a query. A model's name as a type asks the database nothing.
fn asks(text: &str, range: TextRange, is_column: bool) -> bool {
    const WORDS: &str = "select where find filter query objects insert update updates delete create \
        upsert join joins first save count order exists pluck destroy";
    const MARKS: [&str; 5] = ["from(", ".all", "session.", "::table", "db."];
    let (before, after) = text.split_at(text.floor_char_boundary(range.start));
    // A column may be called `first_name`.
    let after = after.get(range.len()..).filter(|_| is_column).unwrap_or(after);
    let line = [before.rsplit('\n').next(), Some(" ").filter(|_| is_column), after.lines().next()];
    let (mut spaced, mut is_after_lower) = (String::new(), false);
    for letter in line.into_iter().flatten().flat_map(str::chars) {
        spaced.extend((is_after_lower && letter.is_uppercase()).then_some(' '));
        spaced.push(letter.to_ascii_lowercase());
        is_after_lower = letter.is_lowercase();
    }
    MARKS.iter().any(|it| spaced.contains(it))
        || spaced.split(|it: char| !it.is_alphabetic()).any(|it| is_among(WORDS, it))
}

/// `user.email` reads a row that is loaded already, while `User.email` is part of a query.
fn is_of_row(text: &str, range: TextRange) -> bool {
    let owner = text.get(..range.start).and_then(|it| it.strip_suffix('.'));
    let owner =
        owner.and_then(|it| it.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next());
    owner.is_some_and(|it| !it.starts_with(char::is_uppercase))
}

/// Breadth first, so the way that it finds is a shortest.
fn search<'c>(
    tree: &Tree<'_>,
    calls: &Calls<'c>,
    touches: &Touches<'_>,
    endpoint: &Endpoint<'c>,
) -> Option<DataPath> {
    let mut bodies: Vec<(Body<'c>, Option<usize>, usize)> =
        calls.serving(endpoint).into_iter().map(|it| (it, None, 0)).collect();
    let mut seen = HashSet::new();
    for at in 0..MOST_BODIES {
        let (body, _, depth) = bodies.get(at)?.clone();
        let own = touches.get(&*body.file.path).into_iter().flatten();
        let mut own = own.filter(|it| body.holds(it.range) && (it.is_sql || !body.is_constant()));
        if let Some(touch) = own.next() {
            let way = std::iter::successors(Some(at), |&it| bodies[it].1);
            let mut hops: Vec<Hop> = way.filter_map(|it| bodies[it].0.hop(tree)).collect();
            let (method, route) = (endpoint.route.method.to_string(), endpoint.path.to_string());
            let place = tree.place_in(endpoint.file, endpoint.route.range.start);
            hops.push(Hop { kind: "route".into(), name: format!("{method} {route}"), place });
            hops.reverse();
            let place = tree.place_in(body.file, touch.range.start);
            hops.push(Hop { kind: "table".into(), name: touch.table.into(), place });
            return Some(DataPath { method, route, table: touch.table.into(), hops });
        }
        if depth < MOST_CALLS && bodies.len() < MOST_BODIES && !body.is_constant() {
            let new = calls
                .made_in(&body)
                .into_iter()
                .filter(|it| seen.insert((&*it.file.path, it.range)));
            bodies.extend(new.map(|it| (it, Some(at), depth + 1)));
        }
    }
    None
}
