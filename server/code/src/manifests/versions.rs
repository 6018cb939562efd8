//! Whether one version requirement leaves the major version of another.

use super::Registry;

/// The parts of a version that compatible releases share, then zeros.
type Series = [u64; 3];

/// A first part this large is a year, which promises nothing.
const FIRST_YEAR: u64 = 1900;

/// The series that one alternative of a requirement admits.
#[derive(Default)]
struct Span {
    low: Option<Series>,
    /// With whether that series is admitted itself.
    high: Option<(Series, bool)>,
}

pub(super) fn is_major(old: &str, new: &str, registry: Registry) -> bool {
    let (Some(old), Some(new)) = (spans(old, registry), spans(new, registry)) else { return false };
    let named = |it: &Span| it.low.or(it.high.filter(|it| it.1).map(|it| it.0));
    let Some(was) = old.iter().filter_map(named).max() else { return false };
    // `>=1,<3` already vouched for 2, where `>=1` did not.
    let is_vouched =
        |now| old.iter().any(|it| it.high.is_some() && it.low.is_some() && it.admits(now));
    was[0] < FIRST_YEAR
        && !new.iter().any(|it| it.admits(was))
        && !new.iter().filter_map(named).max().is_some_and(is_vouched)
}

impl Span {
    fn admits(&self, series: Series) -> bool {
        self.low.is_none_or(|it| it <= series)
            && self.high.is_none_or(|(it, is_in)| series < it || (is_in && series == it))
    }
}

/// Nothing for a path, an address, a tag or a variable.
fn spans(requirement: &str, registry: Registry) -> Option<Vec<Span>> {
    let alternatives = requirement.split('|').map(str::trim).filter(|it| !it.is_empty());
    let all: Vec<Span> =
        alternatives.map(|it| span(&as_comparisons(it), registry)).collect::<Option<_>>()?;
    (!all.is_empty()).then_some(all)
}

/// Maven's `[1,2)` and npm's `1 - 2`, as the others write them.
fn as_comparisons(text: &str) -> String {
    let bare = text.trim_matches(['[', ']', '(', ')']);
    match (bare.split_once(" - "), bare.split_once(',').filter(|_| bare != text)) {
        (Some((low, high)), _) => format!(">={low} <={high}"),
        (_, Some((low, high))) => {
            let sign = if text.ends_with(']') { "<=" } else { "<" };
            let bounds =
                [(">=", low), (sign, high)].into_iter().filter(|it| !it.1.trim().is_empty());
            bounds.flat_map(|(sign, bound)| [sign, bound, " "]).collect()
        }
        _ => bare.to_owned(),
    }
}

fn span(text: &str, registry: Registry) -> Option<Span> {
    let (mut span, mut rest) = (Span::default(), text);
    while !rest.is_empty() {
        let (sign, tail) = rest.split_at(rest.find(|it| !"<>=!~^ ,".contains(it))?);
        let (version, tail) = tail.split_at(tail.find([' ', ',', '<']).unwrap_or(tail.len()));
        rest = tail.trim_end_matches([' ', ',']);
        let (numbers, sign) = (numbers(version), sign.trim_matches([' ', ',']));
        if numbers.is_empty() {
            return None;
        }
        let (first, last) = (series(&numbers, 0, registry), series(&numbers, u64::MAX, registry));
        match sign {
            "!=" => {}
            ">" | ">=" => span.low = Some(first),
            "<=" => span.high = Some((last, true)),
            "<" => {
                let is_inside = numbers.iter().zip(first).any(|(it, start)| *it != start);
                span.high = Some((first, is_inside));
            }
            _ => span = Span { low: Some(first), high: Some((last, true)) },
        }
    }
    Some(span)
}

/// The leading numbers of `v1.2.x` or `1.2.0rc1`. A commit's hash has none.
fn numbers(version: &str) -> Vec<u64> {
    let version = version.trim_start_matches('v');
    let end = version.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(version.len());
    let is_version = end == version.len() || version[..end].contains('.');
    version[..end]
        .split('.')
        .map_while(|it| it.parse().ok().filter(|_| is_version))
        .take(3)
        .collect()
}

fn series(numbers: &[u64], unwritten: u64, registry: Registry) -> Series {
    let part = |at: usize| numbers.get(at).copied().unwrap_or(unwritten);
    match (part(0), matches!(registry, Registry::Npm | Registry::Cargo)) {
        (0, true) if part(1) == 0 => [0, 0, part(2)],
        (0, true) => [0, part(1), 0],
        (major, _) => [major, 0, 0],
    }
}
