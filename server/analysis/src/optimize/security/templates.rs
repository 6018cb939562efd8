//! Templates that switch escaping off for a value. They are read as text.

use std::path::Path;

use forewarn_base::{Location, TextRange};

use super::flow::MADE_SAFE;
use super::judge::{DRAWN, TYPED, has_tag, in_backticks, raw_html};
use super::syntax::says;
use crate::optimize::Issue;

const JINJA: &[&str] = &["html", "htm", "jinja", "jinja2", "j2", "njk", "twig", "tera"];
/// The files' endings, what opens and closes an expression, and what the finding calls it.
/// Without that, a filter or helper within the expression decides.
const FORMS: &[(&[&str], &str, &str, Option<&str>)] = &[
    (&["vue", "html"], "v-html=\"", "\"", Some("v-html")),
    (&["html"], "th:utext=\"", "\"", Some("th:utext")),
    (&["html"], "[(${", "})]", Some("[(…)]")),
    (&["svelte"], "{@html ", "}", Some("{@html}")),
    (&["astro"], "set:html={", "}", Some("set:html")),
    (&["ejs"], "<%-", "%>", Some("<%-")),
    (&["erb"], "<%==", "%>", Some("<%==")),
    (&["hbs", "handlebars", "mustache"], "{{{", "}}}", Some("{{{")),
    (&["erb"], "<%= ", "%>", None),
    (JINJA, "{{", "}}", None),
];
const COMMENTS: [(&str, &str); 3] = [("<!--", "-->"), ("{#", "#}"), ("<%#", "%>")];
/// What a framework made, or a filter has already escaped.
#[rustfmt::skip]
const MADE: &[&str] = &[
    "tojson", "bleach", "striptags", "linebreaks", "urlize", "urlencode", "escapejs", "include",
    "render", "help", "form", "csrf", "i18n", "t", "h", "yield", "url",
];
const SANITISERS: [&str; 4] = ["DOMPurify", "sanitize-html", "sanitizeHtml(", "filterXSS("];
/// Whoever runs the site sets what these hold.
const SETTINGS: &[&str] = &["site", "settings", "config", "theme", "instance", "announcement"];
/// These filters keep a value's markup. One that is not known may sanitise it.
#[rustfmt::skip]
const PLAIN_FILTERS: &[&str] = &[
    "default", "lower", "upper", "title", "capitalize", "capfirst", "trim", "truncate", "truncatechars",
    "truncatewords", "join", "first", "last", "replace", "string", "markdown", "nl2br",
];

pub(super) fn is_template(path: &Path) -> bool {
    FORMS.iter().any(|it| it.0.contains(&ending(path)))
}

fn ending(path: &Path) -> &str {
    let name = path.file_name().and_then(|it| it.to_str()).unwrap_or_default();
    // The plain part of a mail.
    let is_plain = says(name, &["text", "txt", "subject"]) && !says(name, &["rich"]);
    name.rsplit_once('.').filter(|_| !is_plain).map_or("", |it| it.1)
}

pub(super) fn issues(path: &Path, text: &str) -> Vec<Issue> {
    let comments: Vec<TextRange> =
        COMMENTS.iter().flat_map(|it| between(text, it.0, it.1)).collect();
    let is_component = matches!(ending(path), "vue" | "svelte" | "astro");
    // Template engines write plain text too, where escaping would be wrong.
    let mut tags = between(text, "<", ">").filter(|it| has_tag(&text[it.start - 1..=it.end]));
    let markup_start = if is_component { Some(0) } else { tags.next().map(|it| it.start) };
    let mut issues = Vec::new();
    for (_, open, close, name) in FORMS.iter().filter(|it| it.0.contains(&ending(path))) {
        for inner in between(text, open, close) {
            let code = text[inner].trim_matches(|it: char| it.is_whitespace() || it == '-');
            let Some((name, value)) = name.map(|it| (it, code)).or_else(|| unescaped(code)) else {
                continue;
            };
            let is_comment =
                |it: &TextRange| it.contains(inner) && !text[*it].starts_with(['i', 'e']);
            let is_markup = markup_start.is_some_and(|it| it < inner.start) || *close == "%>";
            // A bare name, such as `content`, is mostly a part of the page.
            let is_data = is_component || value.contains(['.', '[', '{']) || says(value, TYPED);
            let is_unsafe = is_data && is_variable(value, text) && !is_meant_as_markup(value);
            if is_markup && is_unsafe && !comments.iter().any(is_comment) {
                let range = TextRange::new(inner.start - open.len(), inner.end + close.len());
                let message = format!(
                    "{}, which is not constant, reaches `{name}` unescaped",
                    in_backticks(value)
                );
                issues.push(raw_html(Location { path: path.into(), range }, message));
            }
        }
    }
    issues
}

fn between<'t>(text: &'t str, open: &'t str, close: &'t str) -> impl Iterator<Item = TextRange> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find(open)? + open.len();
        at = start + text[start..].find(close)?;
        Some(TextRange::new(start, at))
    })
}

/// What switches escaping off in an expression, and the value that it does so for.
fn unescaped(code: &str) -> Option<(&'static str, &str)> {
    if let Some(value) = code.strip_suffix(".html_safe") {
        return Some(("html_safe", value));
    }
    if let Some(value) = code.strip_prefix("raw ").or(code.strip_prefix("raw(")) {
        return Some((
            "raw",
            if code.starts_with("raw(") { value.strip_suffix(')')? } else { value },
        ));
    }
    let (value, filter) = code.rsplit_once('|')?;
    let name = ["|safe", "|raw"].into_iter().find(|it| it[1..] == *filter.trim())?;
    Some((name, value.trim()))
}

/// A setting, a field that is called `html`, or the result of a filter of the project's own.
fn is_meant_as_markup(value: &str) -> bool {
    let mut parts = value.split('|').map(str::trim);
    let path = parts.next().unwrap_or_default().trim_start_matches(['@', '$', '{']);
    let is_own = |filter: &str| {
        let name = filter.split([':', '(']).next().unwrap_or(filter).trim();
        !PLAIN_FILTERS.contains(&name)
    };
    let (holder, field) = path.rsplit_once('.').unwrap_or(("", path));
    let root = holder.split('.').next().unwrap_or_default();
    SETTINGS.contains(&root)
        || !holder.is_empty() && (field == "html" || field.ends_with("_html"))
        || !value.contains("||") && parts.any(is_own)
}

/// Data, as against a literal, a message of the program's own, or what a function made of it.
fn is_variable(value: &str, text: &str) -> bool {
    let name = value.trim_start_matches("${").trim_end_matches('}');
    let is_literal = name.starts_with(['"', '\'']) && !name.contains("#{");
    let is_call = name.split('|').next().is_some_and(|it| it.contains('('));
    let is_made = is_call && !name.starts_with("marked") && !name.starts_with('"');
    // In a component, the script may have made it safe.
    let is_defined_safely = || {
        text.split(&format!("{name} = ")).nth(1).is_some_and(|rest| {
            let definition = rest.split([';', '\n']).next().unwrap_or(rest);
            definition.starts_with(['"', '\'']) || says(definition, MADE_SAFE)
        })
    };
    // A value of the component's own may have passed its sanitiser in any number of steps.
    let is_own = !name.split('[').next().is_some_and(|it| it.contains('.'));
    let is_harmless = is_literal
        || is_own && SANITISERS.iter().any(|it| text.contains(it))
        || is_made
        || name.starts_with("#{")
        || [MADE_SAFE, DRAWN, MADE].iter().any(|it| says(name, it))
        || is_defined_safely();
    name.contains(char::is_lowercase) && !is_harmless
}
