//! A requirement in plain words, as the names in it and what is to happen to each.

use super::phrases::plain_words;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Rename(Option<String>),
    Remove,
    Require,
    Unguard,
    Add,
    /// Nothing that code relies on changes.
    Keep,
    Change,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Mention {
    pub(super) name: String,
    pub(super) action: Action,
    /// A word before a route's path.
    pub(super) method: Option<String>,
    /// It is spelt or placed like a name, and not like a word of the sentence.
    pub(super) is_evident: bool,
    /// It is spelt as code, or a noun such as "column" stands beside it.
    pub(super) is_spelt: bool,
    /// It reads as a word of the sentence, even if the code has such a name.
    pub(super) is_prose: bool,
    /// It may be the name of a new column.
    pub(super) may_be_new: bool,
    /// What follows "from", "of", "on" or "in".
    pub(super) is_owner: bool,
    /// Nothing stands between it and the mention before.
    pub(super) follows_name: bool,
    /// Counts the clauses before its own.
    pub(super) clause: usize,
}

const FILLERS: &str = "a all also an and any as at be but by called each entirely every existing for \
    into is it its must named need needs new not now null of old or our please should so that the then \
    this to up us want we will with would";
const OWNERS: [&str; 4] = ["from", "in", "of", "on"];
const NOUNS: &str = "argument class column columns constant dependency endpoint endpoints field fields file \
    function functions method methods model module package parameter route routes signature table tables type view";
impl Action {
    pub(super) fn is_harmless(&self) -> bool {
        matches!(self, Self::Add | Self::Keep)
    }
}

/// A clause on one of these leaves the names that it mentions as they are.
const ASIDES: &str = "comment constraint docs docstring import imports index indexes typo";
const METHODS: [&str; 5] = ["DELETE", "GET", "PATCH", "POST", "PUT"];
const GUARDS: &str = "auth authentication authorisation authorization guard login";

pub(super) fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it.eq_ignore_ascii_case(word))
}

/// Whether the rest of a sentence is about the product's users, as in "let customers delete orders".
pub(super) fn tells_what_people_do(words: &[&str], at: usize) -> bool {
    let is_ours = at > 0 && is_among("we i", words[at - 1])
        || words.get(at + 1).is_some_and(|it| is_among("be us we", it));
    is_among("able allow allows can cannot enable enables let lets permit", words[at]) && !is_ours
}

pub(super) fn is_verb(word: &str) -> bool {
    verb(word).is_some()
}

fn verb(word: &str) -> Option<Action> {
    let is = |stems: &str| {
        let word = word.to_lowercase();
        let rests = stems.split(' ').filter_map(|stem| word.strip_prefix(stem));
        rests
            .into_iter()
            .any(|it| ["", "d", "e", "ed", "es", "ing", "ped", "ping", "s"].contains(&it))
    };
    [
        ("renam", Action::Rename(None)),
        ("drop remov delet retir deprecat", Action::Remove),
        ("keep leav retain", Action::Keep),
        ("add creat introduc", Action::Add),
        ("chang alter mak mov replac refactor updat upgrad bump modify", Action::Change),
        ("convert split widen retyp fix", Action::Change),
    ]
    .into_iter()
    .find_map(|(stems, action)| is(stems).then_some(action))
}

pub(super) fn mentions(requirement: &str) -> Vec<Mention> {
    let words = plain_words(requirement);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let starts_clause = |at: usize| {
        let is_method = METHODS.contains(&words[at])
            && words.get(at + 1).is_some_and(|it| it.starts_with(['/', '`']));
        // In "rename update to save", the second verb is a name.
        let follows_verb = at > 0
            && (verb(words[at - 1]).is_some()
                || is_among(NOUNS, words[at - 1])
                || words[at - 1] == "to");
        verb(words[at]).is_some() && !is_method && !follows_verb
    };
    let mut starts: Vec<usize> = (0..words.len()).filter(|&at| starts_clause(at)).collect();
    // In "users.email should be dropped", the name comes first.
    starts.splice(..starts.len().min(1), [0]);
    let ends = starts.iter().copied().skip(1).chain([words.len()]);
    let clauses = starts.iter().zip(ends).enumerate();
    let mut is_open = false;
    let in_feature = |at: usize| {
        let is_inside = is_open;
        is_open = (is_open || tells_what_people_do(&words, at)) && !words[at].ends_with('.');
        is_inside
    };
    let in_feature: Vec<bool> = (0..words.len()).map(in_feature).collect();
    let read = |(number, (&start, end)): (usize, (&usize, usize))| {
        clause(number, &words[start..end], &in_feature[start..end])
    };
    clauses.flat_map(read).collect()
}

fn clause(number: usize, words: &[&str], in_feature: &[bool]) -> Vec<Mention> {
    let bare = |word: &str| {
        word.trim_matches(|it| "`'\",()!?".contains(it))
            .trim_end_matches(['.', ':', '`', '(', ')'])
            .to_owned()
    };
    let verb_at = words.iter().position(|it| verb(&bare(it)).is_some());
    let has = |list: &str| words.iter().any(|it| is_among(list, &bare(it)));
    let has_route = words.iter().any(|it| bare(it).starts_with('/'));
    let joint = words
        .iter()
        .rposition(|it| is_among("to as into -> →", it))
        .filter(|it| Some(*it) > verb_at);
    let new_name = joint.and_then(|at| words.get(at + 1)).map(|it| bare(it));
    let is_required = has("required mandatory non-nullable") || has("not") && has("null");
    // In "drop the comment column" it is a name after all.
    let is_harmless = words.iter().enumerate().any(|(at, it)| {
        let is_named =
            words.get(at + 1).is_some_and(|it| is_among("column field table", &bare(it)));
        let is_alone = words.len() == 2 || at > 0 && is_among("column field table", words[at - 1]);
        is_among(ASIDES, it) && !is_named && !is_alone
            || is_among("nullable optional", &bare(it))
                && !verb_at.is_some_and(|at| verb(&bare(words[at])) == Some(Action::Remove))
    });
    let action = match verb_at.and_then(|at| verb(&bare(words[at]))) {
        Some(Action::Rename(_)) => Action::Rename(new_name),
        Some(Action::Keep) => Action::Keep,
        Some(Action::Add) if is_harmless && !is_required => Action::Add,
        _ if is_harmless && !is_required => Action::Keep,
        Some(Action::Remove) if has_route && has(GUARDS) => Action::Unguard,
        Some(Action::Remove) if has("parameter argument") => Action::Change,
        // As in "delete users who never came back".
        Some(Action::Remove) if has("who whose where older") => Action::Change,
        Some(Action::Remove) if !is_required => Action::Remove,
        _ if has_route && has("public unauthenticated") => Action::Unguard,
        Some(Action::Add) if has("parameter argument") => Action::Change,
        Some(Action::Add) if !is_required => Action::Add,
        Some(Action::Remove) => Action::Change,
        _ if is_required => Action::Require,
        _ => Action::Change,
    };
    let (mut found, mut after_name) = (Vec::new(), None);
    // The verb's object is evident, and so is what a list adds to it.
    let (mut is_awaited, mut is_owner) =
        (verb_at.is_some_and(|at| words[..at].iter().all(|it| is_among(FILLERS, it))), false);
    for (at, word) in words.iter().enumerate() {
        let (name, next) = (bare(word), words.get(at + 1).map(|it| bare(it)).unwrap_or_default());
        let is_quoted = word.starts_with(['`', '\'', '"']);
        let is_new_name =
            matches!(action, Action::Rename(_)) && joint.is_some_and(|it| at == it + 1);
        let is_method = METHODS.contains(&name.to_uppercase().as_str())
            && next.starts_with('/')
            && Some(at) != verb_at;
        if !is_quoted && OWNERS.contains(&name.as_str())
            || name == "to" && action != Action::Change && !matches!(action, Action::Rename(_))
        {
            (is_awaited, is_owner) = (true, true);
        } else if Some(at) == verb_at || is_method || is_new_name || name.is_empty() {
        } else if !is_quoted
            && (is_among(FILLERS, &name)
                || is_among(NOUNS, &name)
                || is_among("required mandatory nullable optional", &name)
                || action == Action::Keep && is_among(ASIDES, &name))
        {
            is_awaited |= name == "and" || is_among(NOUNS, &name) && found.is_empty();
        } else {
            let is_odd = name.contains(['_', '.', '/', ':', '#', '@'])
                || name.chars().skip(1).any(char::is_uppercase);
            let before = at
                .checked_sub(1)
                .filter(|it| Some(*it) != verb_at)
                .map(|it| bare(words[it]).to_uppercase());
            let previous = at.checked_sub(1).map_or("", |it| words[it]);
            let is_code = is_quoted || is_odd || word.ends_with("()");
            let has_noun = is_among(NOUNS, previous) || is_among(NOUNS, &next);
            let is_spelt = is_code || has_noun || is_among("component helper hook library", &next);
            let is_subject = at == 0 && (words.len() == 1 || is_among("must needs should", &next));
            let is_common = is_among("a an the their its each", previous)
                && !name.starts_with(char::is_uppercase)
                && !matches!(action, Action::Rename(_));
            let stands_alone = after_name != Some(at) && (has_noun || is_among("to on", &next));
            found.push(Mention {
                is_spelt,
                is_prose: !is_code && is_among("column columns table tables", &next)
                    || !is_spelt
                        && (in_feature[at] || is_common || verb_at.is_none() && !is_subject),
                may_be_new: is_quoted || name.contains(['.', '_']) || stands_alone,
                is_evident: is_quoted
                    || is_odd
                    || is_awaited
                    || is_among(NOUNS, &next)
                    || word.ends_with("()"),
                method: before.filter(|it| METHODS.contains(&it.as_str())),
                action: action.clone(),
                name,
                is_owner,
                follows_name: after_name == Some(at),
                clause: number,
            });
            is_awaited = word.ends_with(',');
            after_name = (!is_awaited).then_some(at + 1);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_told_from_words_and_get_their_clauses_action() {
        for (requirement, expected) in [
            (
                "rename authenticate to validateCredentials",
                r#"authenticate Rename(Some("validateCredentials"))"#,
            ),
            ("Drop users.email.", "users.email Remove"),
            ("users.email should be dropped", "users.email Remove"),
            ("rename `update` to save", r#"update Rename(Some("save"))"#),
            (
                "drop the nick and age columns from users soon",
                "nick Remove, age Remove, of users Remove",
            ),
            (
                "remove DELETE /users/:id; make users.nick not null",
                "DELETE /users/:id Remove, users.nick Require",
            ),
            ("remove auth from GET /admin", "auth Unguard, of GET /admin Unguard"),
            ("add a required column plan to users", "plan Require, of users Require"),
            ("drop users.name but keep users.email", "users.name Remove, users.email Keep"),
            ("don't drop users.email", "users.email Keep"),
            ("drop the index on users.email", "of users.email Keep"),
            ("drop the comment column", "comment Remove"),
            ("get rid of the orders table", "orders Remove"),
            ("We no longer need the email column on users", "email Remove, of users Remove"),
            ("ALTER TABLE \"users\" RENAME COLUMN a TO b;", r#"users.a Rename(Some("b"))"#),
            ("", ""),
        ] {
            let shown = |it: Mention| {
                let (owner, method) =
                    (if it.is_owner { "of " } else { "" }, it.method.map(|it| it + " "));
                format!("{owner}{}{} {:?}", method.unwrap_or_default(), it.name, it.action)
            };
            let evident = mentions(requirement).into_iter().filter(|it| it.is_evident);
            assert_eq!(Vec::from_iter(evident.map(shown)).join(", "), expected);
        }
    }
}
