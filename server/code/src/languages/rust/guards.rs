//! What checks who is asking: extractors, request guards and middleware.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::attributes::Attribute;
use crate::facts::{is_guard, unread};
use crate::languages::compiled::field;
use crate::{Parsed, parts};

/// How extractors and request guards that know who asks are named, beside what `is_guard` knows.
const IDENTITIES: [&str; 7] =
    ["Claims", "Token", "User", "Identity", "ApiKey", "Principal", "Headers"];
/// The frameworks' own extractors, which let everyone through.
const INERT: [&str; 10] = [
    "Arc",
    "Bytes",
    "Data",
    "Form",
    "HeaderMap",
    "HttpRequest",
    "Multipart",
    "Option",
    "Result",
    "Vec",
];

/// The types of a handler's parameters that check who asks. An `Option` of one lets anyone in.
pub(super) fn extractors<'a>(
    file: &Parsed<'a>,
    function: Node<'a>,
    route: Option<&Attribute<'a>>,
) -> Vec<SmolStr> {
    let guard = |parameter: Node<'a>| {
        let [name, ty] =
            ["pattern", "type"].map(|it| field(parameter, it).map(|it| file.text_of(it)));
        let is_data = route.is_some_and(|it| {
            [">", "..>"]
                .iter()
                .any(|end| it.rest.contains(&format!("<{}{end}", name.unwrap_or_default())))
        });
        let outer = ty?.split('<').next()?.rsplit([':', '&', ' ']).next()?;
        let is_carrier = matches!(outer, "Extension" | "ReqData" | "TypedHeader");
        let ty = if is_carrier {
            ty?.split('<').nth(1)?.trim_end_matches('>').rsplit(':').next()?
        } else {
            outer
        };
        let is_identity = IDENTITIES.iter().any(|it| ty.ends_with(it)) || ty.contains("Headers");
        let is_open = ["Client", "Optional", "Maybe", "Csrf"].iter().any(|it| ty.starts_with(it));
        let is_own = ty.starts_with(char::is_uppercase) && !INERT.contains(&ty);
        match is_guard(ty) || is_identity {
            _ if is_data || is_open => None,
            true => Some(ty.into()),
            false => unread(ty).filter(|_| is_own),
        }
    };
    field(function, "parameters")
        .map(parts)
        .unwrap_or_default()
        .into_iter()
        .filter_map(guard)
        .collect()
}

/// The first path in it that is named like a guard.
pub(super) fn middleware<'a>(file: &Parsed<'a>, layer: Node<'a>) -> Option<SmolStr> {
    let code = file.text_of(layer).split('"').step_by(2);
    let mut paths =
        code.flat_map(|it| it.split(|it: char| !(it.is_alphanumeric() || "_:".contains(it))));
    let is_header = |it: &str| it.ends_with("AUTHORIZATION");
    paths.find(|it| is_guard(it) && !is_header(it)).map(|it| it.trim_matches(':').into())
}
