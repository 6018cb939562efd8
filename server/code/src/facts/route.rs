//! HTTP routes, the routers that hold them, and what checks who is asking.

use forewarn_base::TextRange;
use serde::{Deserialize, Serialize};
use smol_str::{SmolStr, format_smolstr};

/// Stands in a path for a part that is computed.
pub const UNKNOWN_PATH: &str = "…";
/// Among guards, it starts the name of something that may check who asks, and is not named so.
const UNREAD: char = '?';

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Route {
    /// In upper case, or `ANY`.
    pub method: SmolStr,
    /// As written, after the prefixes that the same file gives it.
    pub path: SmolStr,
    pub range: TextRange,
    /// The function that serves it, by its names in the file's scope.
    pub handler: Vec<SmolStr>,
    /// What checks who is asking: middleware, decorators, annotations or extractors, as written.
    /// See `as_unread` for those that only may.
    pub guards: Vec<SmolStr>,
}

/// Something that a router is given, perhaps in another file than the router's own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mount {
    /// By its names in the file's scope.
    pub router: Vec<SmolStr>,
    pub mounted: Mounted,
    pub prefix: SmolStr,
    /// The start of the prefix, or of the route's path, that `router` was made with.
    pub own_prefix: SmolStr,
    /// Its prefix stands in the place of that which the mounted router was made with, as in Flask.
    pub replaces_prefix: bool,
    pub guards: Vec<SmolStr>,
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mounted {
    /// One of the file's routes.
    Route(usize),
    /// Another router, whose routes get the prefix and the guards.
    Router(Vec<SmolStr>),
    /// Only the guards, for all that the router serves.
    Guards,
}

impl Route {
    /// A path from its prefixes and its end, with one slash before each.
    pub(crate) fn join<'p>(parts: impl IntoIterator<Item = &'p str>) -> SmolStr {
        let add = |path: String, part: &str| {
            format!("{}/{}", path.trim_end_matches('/'), part.trim_start_matches('/'))
        };
        parts.into_iter().filter(|it| !it.is_empty()).fold("/".to_owned(), add).into()
    }
}

impl Mount {
    pub(crate) fn new(router: Vec<SmolStr>, mounted: Mounted) -> Self {
        let (prefix, own_prefix, replaces_prefix, guards, range) = Default::default();
        Self { router, mounted, prefix, own_prefix, replaces_prefix, guards, range }
    }
}

/// Whether a decorator, middleware, annotation or parameter type is named like a check of who asks.
pub fn is_guard(name: &str) -> bool {
    const MARKS: [&str; 27] = [
        "accessrequired",
        "activeuser",
        "admin",
        "apikey",
        "auth",
        "checktoken",
        "currentuser",
        "guard",
        "jwt",
        "logged",
        "loginrequired",
        "memberrequired",
        "passestest",
        "permission",
        "protect",
        "requirelogin",
        "requirerole",
        "requireuser",
        "rolerequired",
        "rolesaccepted",
        "rolesallowed",
        "rolesrequired",
        "secured",
        "superuser",
        "tokenrequired",
        "validatetoken",
        "verifytoken",
    ];
    const OPEN: [&str; 9] = [
        "allowany",
        "csrf",
        "exempt",
        "noauth",
        "notrequired",
        "optional",
        "skip",
        "throttle",
        "unauth",
    ];
    // An author is no authority, but `authorize` is.
    let name =
        name.to_lowercase().replace('_', "").replace("authori", "auth").replace("author", "");
    MARKS.iter().any(|it| name.contains(it)) && !OPEN.iter().any(|it| name.contains(it))
}

/// The entry among guards for middleware or a parameter, unless its name tells of another job.
pub(crate) fn unread(name: &str) -> Option<SmolStr> {
    const OTHER_JOBS: &str = "allowany bodyparser cache compress cookieparser cors csrf exempt \
        gzip helmet limit logger logging metric morgan multer noauth notrequired optional recover \
        skip throttle timeout tracing tracelayer unauth upload urlencoded";
    const PLAIN_WORDS: &str = "abstractmethod action any api app async background bool classmethod \
        conn connection database dataclass db delete dep dict express get json list override patch \
        path pool post property put query request response route router session setter state \
        static staticmethod string tasks uuid view";
    let (mut spaced, mut is_after_lower) = (String::new(), false);
    for letter in name.chars() {
        spaced.extend((is_after_lower && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
        is_after_lower = letter.is_lowercase();
    }
    let joined = spaced.replace(' ', "");
    let is_other = OTHER_JOBS.split(' ').any(|it| joined.contains(it))
        || spaced.split_whitespace().all(|word| PLAIN_WORDS.split(' ').any(|it| it == word));
    (!is_other).then(|| format_smolstr!("{UNREAD}{name}"))
}

pub(crate) fn guard_or_unread(name: &str) -> Option<SmolStr> {
    if is_guard(name) { Some(name.into()) } else { unread(name) }
}

/// The name in an entry among guards that only may be one. It can take a guard's place, or turn out
/// to stand for some, but is never missed itself.
pub fn as_unread(guard: &str) -> Option<&str> {
    guard.strip_prefix(UNREAD)
}
