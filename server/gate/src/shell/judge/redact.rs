//! A command as it may be stored: with nothing that might be a secret, prose or a file's content.

use forewarn_base::issuers::ISSUERS;

use crate::shell::options::is_flag;
use crate::shell::programs::program_name;
use crate::shell::text::{filled, is_among};

const GAP: &str = "…";
const LONGEST_WORD: usize = 120;
const LONGEST_COMMAND: usize = 240;

const SECRET_WORDS: &[&str] =
    &["pass", "pwd", "secret", "token", "key", "auth", "credential", "cookie", "bearer", "dsn"];
/// Hiding too much costs nothing here, so a family of prefixes is enough.
const TOKEN_FAMILIES: &[&str] = &["sk_", "pk_", "rk_", "xox"];

/// The short flags whose values are hidden. Those of programs that are not listed are `-p`, `-P`.
const HIDDEN_VALUES: &[(&str, &str)] = &[
    ("cargo go pytest tsc npx dotnet mvn gradle mypy jest psql pg_dump kubectl", ""),
    (
        "curl wget http",
        "-u -H -d -b -F --user --header --data --data-raw --data-binary --json --form",
    ),
    ("redis-cli valkey-cli", "-a"),
    ("python psql sh bash", "-c --command"),
    ("node ruby perl php mysql mariadb mongosh", "-e -r -p --eval --execute"),
];

/// `expanded` holds what variables and substitutions gave.
pub fn redacted(argv: &[String], expanded: &[String]) -> String {
    let (mut words, mut hidden_flags, mut hides_next) = (Vec::new(), String::from("-p -P"), false);
    let mut length = 0;
    for (index, arg) in argv.iter().enumerate() {
        let rows = HIDDEN_VALUES.iter().filter(|it| is_among(program_name(arg), it.0));
        if let Some(flags) = rows.map(|it| it.1.to_owned()).reduce(|a, b| a + " " + &b) {
            hidden_flags = flags;
        }
        let was_expanded = |text: &str| {
            index > 0
                && expanded
                    .iter()
                    .any(|it| it == text || it.len() > 3 && text.contains(it.as_str()))
        };
        let shown = |text: &str| {
            if text.len() > LONGEST_WORD || was_expanded(text) { GAP.into() } else { plain(text) }
        };
        let attached = arg.get(..2).filter(|it| arg.len() > 2 && is_among(it, &hidden_flags));
        let word = match (attached, arg.split_once('=')) {
            _ if hides_next && !is_flag(arg) => GAP.into(),
            (Some(flag), _) => format!("{flag}{GAP}"),
            (_, Some((name, value))) if !name.contains("://") => {
                let is_kept = name.starts_with("--")
                    && !is_secret(name)
                    && !is_among(name, &hidden_flags)
                    && !value.contains('=');
                match shown(name) {
                    name if name == GAP
                        || !value.is_empty() && value.bytes().all(|it| it == b'=') =>
                    {
                        GAP.into()
                    }
                    name => format!("{name}={}", if is_kept { shown(value) } else { GAP.into() }),
                }
            }
            _ => shown(arg),
        };
        hides_next = is_among(arg, &hidden_flags)
            || index > 0 && !arg.contains(['=', '/', '.']) && is_secret(arg);
        length += word.len() + 1;
        if length > LONGEST_COMMAND {
            words.push(GAP.to_owned());
            break;
        }
        words.push(word);
    }
    words.join(" ")
}

fn is_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    SECRET_WORDS.iter().any(|it| name.contains(it))
}

fn plain(word: &str) -> String {
    let is_text = word.contains(|it: char| it.is_whitespace() || "(){};\"'`".contains(it));
    let word = filled(word, GAP);
    if is_text || word.contains(char::is_control) {
        return GAP.into();
    }
    // A URL keeps its scheme, host and path.
    let (scheme, rest) = word.split_at(word.find("://").map_or(0, |at| at + 3));
    let rest = match rest.rsplit_once('@') {
        Some((user, host)) if !scheme.is_empty() || user.contains(':') => format!("{GAP}@{host}"),
        _ => rest.to_owned(),
    };
    let rest = match rest.split_once(['?', '#']).filter(|_| !scheme.is_empty()) {
        Some((path, _)) => format!("{path}?{GAP}"),
        None => rest,
    };
    let parts: Vec<&str> = rest.split('/').map(|it| if is_token(it) { GAP } else { it }).collect();
    format!("{scheme}{}", parts.join("/"))
}

fn is_token(word: &str) -> bool {
    let is_mixed = |text: &str| {
        text.contains(|it: char| it.is_ascii_digit()) && text.contains(char::is_alphabetic)
    };
    let mut prefixes = ISSUERS.iter().flat_map(|it| it.0).chain(TOKEN_FAMILIES);
    let is_hex = word.len() >= 32 && word.chars().all(|it| it.is_ascii_hexdigit() || it == '-');
    is_hex
        || word.len() > 10 && prefixes.any(|it| word.starts_with(it))
        || word
            .split(|it: char| !it.is_ascii_alphanumeric())
            .any(|it| it.len() >= 16 && is_mixed(it))
}
