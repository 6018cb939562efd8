//! The version that comes next, in the style of those before it.

use jiff::civil::DateTime;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

/// How a tool numbers the first migration of a folder.
#[derive(Clone, Copy)]
pub(crate) enum Numbering {
    /// From 1, padded to this width.
    Counter(usize),
    CounterFromZero(usize),
    /// The time in UTC, poured into the digits of this pattern.
    Clock(&'static str),
}

impl Numbering {
    pub const TIMESTAMP: Self = Self::Clock("00000000000000");

    pub fn first(self, now: Timestamp) -> String {
        match self {
            Self::Counter(width) => format!("{:0width$}", 1),
            Self::CounterFromZero(width) => "0".repeat(width),
            Self::Clock(pattern) => pour(pattern, &clock(Offset::UTC.to_datetime(now))),
        }
    }
}

const CLOCK: &str = "%Y%m%d%H%M%S";

fn clock(time: DateTime) -> String {
    time.strftime(CLOCK).to_string()
}

fn digits_of(version: &str) -> String {
    version.chars().filter(char::is_ascii_digit).collect()
}

/// Replaces the digits of `pattern` with `digits`, then with zeros.
fn pour(pattern: &str, digits: &str) -> String {
    let mut digits = digits.chars();
    pattern
        .chars()
        .map(|it| if it.is_ascii_digit() { digits.next().unwrap_or('0') } else { it })
        .collect()
}

/// Adds one to the last number. The width is kept until it overflows.
fn increment(version: &str) -> String {
    let kept = version.trim_end_matches('9');
    let zeros = "0".repeat(version.len() - kept.len());
    match kept.bytes().last().filter(u8::is_ascii_digit) {
        Some(digit) => format!("{}{}{zeros}", &kept[..kept.len() - 1], char::from(digit + 1)),
        None => format!("{kept}1{zeros}"),
    }
}

/// The time that these digits spell, if they start with a date of this era.
fn time_in(digits: &str) -> Option<DateTime> {
    let padded = format!("{:0<14}", &digits[..digits.len().min(14)]);
    let time = DateTime::strptime(CLOCK, padded).ok()?;
    (digits.len() >= 8 && (1990..2200).contains(&time.year())).then_some(time)
}

/// The version after `newest`: the clock if it is later, or else the smallest step on.
pub(crate) fn after(newest: &str, now: Timestamp) -> String {
    let digits = digits_of(newest);
    let today = clock(Offset::UTC.to_datetime(now));
    let is_dated = digits.get(..8).and_then(time_in).is_some();
    let from_clock = match digits.len() {
        // A date and a counter for the day.
        length @ 9..=11 if is_dated => {
            pour(newest, &format!("{}{:02$}", &today[..8], 1, length - 8))
        }
        _ if is_dated => pour(newest, &today),
        10 if is_unix(newest) => now.as_second().to_string(),
        13 if is_unix(newest) => now.as_millisecond().to_string(),
        _ => return increment(newest),
    };
    if digits_of(&from_clock) > digits {
        return from_clock;
    }
    let step = match digits.len() {
        8 => SignedDuration::from_hours(24),
        12 => SignedDuration::from_mins(1),
        14.. => SignedDuration::from_secs(1),
        _ => return increment(newest),
    };
    let later = time_in(&digits).and_then(|time| time.checked_add(step).ok());
    later.map_or_else(|| increment(newest), |time| pour(newest, &clock(time)))
}

fn is_unix(version: &str) -> bool {
    version.starts_with('1') && version.bytes().all(|byte| byte.is_ascii_digit())
}

/// Cuts `69.3` to `69` where most versions have one part: the third part of a change is no pattern.
pub(super) fn usual_shape<'a>(newest: &'a str, recent: &[&str]) -> &'a str {
    let parts = |version: &str| version.split(['.', '_']).count();
    let is_usual =
        |count: &usize| recent.iter().filter(|it| parts(it) == *count).count() * 2 > recent.len();
    let usual = (1..parts(newest)).find(is_usual);
    let cut = usual.and_then(|count| newest.match_indices(['.', '_']).nth(count - 1));
    cut.map_or(newest, |(at, _)| &newest[..at])
}
