//! Keeping secrets out of whatever is shown or saved.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// The group `said` stays.
static FORMS: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"\b(?:sk|pk|rk)[-_](?:live|test|proj|ant)[-_][\w-]{8,}",
        r"\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|whsec_|AIza)[\w-]{16,}",
        r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b",
        r"(?<said>://[^\s:/@]*:)[^\s/@]+(?<then>@)",
    ];
    Regex::new(&forms.join("|")).expect("a valid pattern")
});

/// Leaves paths, names and prose as they are.
pub fn mask(text: &str) -> Cow<'_, str> {
    FORMS.replace_all(text, "${said}****${then}")
}
