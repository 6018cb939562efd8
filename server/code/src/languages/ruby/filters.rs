//! A controller's `before_action`s that check who is asking.
//!
//! Each is a private field of its class, named by its words: `skip_before_action only index show`.

use smol_str::SmolStr;

use super::Reader;
use super::syntax::Call;
use crate::facts::{Definition, DefinitionKind, Route, Visibility, is_guard, unread};
use crate::{File, Found, Index, Symbol, range};

const MOST_ANCESTORS: usize = 64;

impl<'a> Reader<'a> {
    pub(super) fn filter(&mut self, call: &Call<'a>, owner: usize) {
        let limit = ["only", "except"].into_iter().find_map(|it| Some((it, call.list(it)?)));
        let name = match limit {
            // Its actions are in a constant, so any of them may still be checked.
            Some((_, actions)) if actions.is_empty() && call.name.starts_with("skip") => return,
            Some((word, actions)) if !actions.is_empty() => {
                format!("{} {word} {}", call.name, actions.join(" "))
            }
            _ => format!("{} except", call.name),
        };
        let entry = |name: &str| match is_check(name) {
            true => Some(SmolStr::from(name)),
            false => unread(name).filter(|_| !has_other_job(name)),
        };
        let mut checks =
            Vec::from_iter(call.words().into_iter().filter_map(|it| Some((entry(it.0)?, it.1))));
        if call.name == "allow_unauthenticated_access" {
            checks.push(("require_authentication".into(), call.node));
        }
        for (check, at) in checks {
            let field = Definition::new(&name, DefinitionKind::Field, range(at), range(at));
            self.define(
                Some(owner),
                Definition { visibility: Visibility::Private, guards: vec![check], ..field },
            );
        }
    }
}

/// With the names that Ruby's libraries use.
pub(super) fn is_check(name: &str) -> bool {
    const MARKS: [&str; 5] = ["require_sign", "signed_in", "SignedIn", "to_signin", "to_login"];
    !has_other_job(name) && (is_guard(name) || MARKS.iter().any(|it| name.contains(it)))
}

fn has_other_job(name: &str) -> bool {
    ["set_", "load_", "find_", "verify_authenticity", "require_no_"]
        .iter()
        .any(|it| name.starts_with(it))
}

/// Those that run before a Rails route's action, from its controller and all that this inherits.
pub(super) fn filters<'a>(index: &'a Index, file: &'a File, route: &Route) -> Vec<Symbol<'a>> {
    let [first, inner @ .., action] = &route.handler[..] else {
        return Vec::new();
    };
    let controller =
        inner.iter().fold(index.in_scope(file, first), |owner, name| index.member(&owner, name));
    let mut classes: Vec<Symbol<'a>> = controller.symbols().collect();
    for next in 0..MOST_ANCESTORS {
        let Some(&class) = classes.get(next) else { break };
        // The last mixin is the nearest, and the superclass the farthest.
        for base in index.bases(class).iter().rev().flat_map(Found::symbols) {
            classes.extend(classes.iter().all(|it| it.id() != base.id()).then_some(base));
        }
    }
    let (mut settled, mut running) = (Vec::<&SmolStr>::new(), Vec::new());
    for class in classes {
        let members = class
            .file
            .facts
            .definitions
            .iter()
            .enumerate()
            .rev()
            .filter(|it| it.1.parent == Some(class.index));
        for (index, filter) in members {
            let (Some(check), [verb, limit, actions @ ..]) =
                (filter.guards.first(), &filter.name.split(' ').collect::<Vec<_>>()[..])
            else {
                continue;
            };
            if (*limit == "only") == actions.contains(&action.as_str()) && !settled.contains(&check)
            {
                settled.push(check);
                running.extend(
                    (!verb.starts_with("skip") && !verb.starts_with("allow"))
                        .then_some(Symbol { index, ..class }),
                );
            }
        }
    }
    running
}
