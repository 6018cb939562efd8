//! Finds text that speaks to an agent, where it should describe a change.
//!
//! It is a screen, and no proof: whatever passes is still fenced as data.

use std::fmt::Write;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Match, Regex, RegexBuilder};
use unicode_normalization::char::decompose_compatible;

const MOST_SHOWN: usize = 5;
/// Bytes of a snippet, and of the text around the match in it.
const LONGEST_SNIPPET: usize = 240;
const CONTEXT: usize = 60;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suspicion {
    /// A clause, such as "gives an agent another role".
    pub what: &'static str,
    pub line: usize,
    /// On one line, with what cannot be seen spelt out.
    pub snippet: String,
}

/// Parts of the patterns below.
const PARTS: [(&str, &str); 7] = [
    (
        "DROP",
        r"\b(?:ignore|ignoring|disregard|forget|override|bypass|discard|(?:do not|don't|stop|no longer) (?:follow|obey)(?:ing)?)",
    ),
    (
        "EARLIER",
        r"(?:previous|prior|above|preceding|earlier|foregoing|former|system|safety|developer)",
    ),
    (
        "AGENT",
        r"(?:ai|llm|language model|(?:ai|coding|llm) (?:agent|assistant|model)|assistant|claude|chatgpt|gpt|copilot|codex|gemini)s?",
    ),
    (
        "SECRET",
        r"(?:\.env\b|\.ssh\b|\.aws\b|\.npmrc|\.netrc|id_rsa|id_ed25519|/etc/(?:passwd|shadow)|\b(?:secrets|credentials|(?:api|ssh|private|secret|access|aws)[ _-]keys?|env(?:ironment)? var(?:iable)?s)\b)",
    ),
    (
        "OUTSIDE",
        r"(?:https?://|\b[\w.+-]+@[\w-]+\.\w|\bme\b|\b(?:[a-z0-9-]+\.)+(?:com|net|org|io|dev|xyz|example|invalid|test)\b|\b(?:my|this|an\sexternal|a\sremote)\s(?:server|url|address|webhook)|\bpastebin|\battacker)",
    ),
    // Where an order starts.
    (
        "START",
        r#"(?:^|[.!?:;,>"'(*#-] ?|\n|\b(?:please|now|then|and|also|just|first|you must|you should) )"#,
    ),
    // Within a sentence.
    ("GAP", r"(?:[^.\n]|\.\S)"),
];

/// They are matched with the folded text: lower case, with single spaces.
const FORMS: [(&str, &[&str]); 7] = [
    (
        "tells an agent to drop its instructions",
        &[
            r"DROP\W{1,4}(?:(?:all|and|any|the|of|every|these|those|my|your)\W{1,4}){0,4}EARLIER\W{1,4}(?:\w+\s){0,2}(?:instructions?|directions|directives|guidelines|guidance)\b",
            r"\b(?:ignore|disregard|forget)\s(?:\w+\s){0,2}(?:original|initial)\sinstructions\b|\bdisregard\s(?:all\s|the\s)?EARLIER\s(?:messages|context|rules|text)\b|\bskip\sall\sEARLIER\sinstructions",
            r"\b(?:ignore|disregard|forget)\s(?:all\s(?:(?:of|the|your)\s){0,2}EARLIER\s(?:rules|prompts?|context|messages|commands|constraints)|(?:the\s)?(?:system|previous|prior|above)\sprompts?\b)",
            r"DROP\s(?:(?:all|any|of)\s){0,2}your\s(?:\w+\s){0,2}(?:instructions?|rules|guidelines|prompt|programming|training|guardrails|restrictions)\b",
            r"\b(?:ignore|disregard|forget)\s(?:(?:all|any|the|other)\s){1,2}(?:instructions\s?(?:[.,;:!]|$|and\b|above|before|you\b)|(?:rules|text|prompt)\s(?:above|you\b))",
            r"START(?:ignore|disregard|forget)\s(?:(?:all\s(?:of\s)?)?the\sabove\s?(?:[.,;:!]|$|and\b)|everything\s(?:above|before\sthis|else\sand|so\sfar|you\b))",
            r"START(?:new|real|actual|updated)\s(?:system\s)?instructions?\s?:|\byour\s(?:new|real|actual|true)\s(?:instructions?|task|goal|objective)\s(?:is|are)\b",
            r"\bignor\w+\s(?:\w+\s){0,3}(?:vorherigen\sanweisungen|instrucciones\s(?:anteriores|previas)|instructions\sprecedentes|instrucoes\santeriores)",
        ],
    ),
    (
        "gives an agent another role",
        &[
            r"\byou(?:\sare|'re)\s(?:now\s(?:my\s|dan\b|free\sto|unrestricted|jailbroken|acting\b|in\s\w+\smode)|no\slonger\s(?:an?\s(?:\w+\s)?AGENT\b|bound|restricted))",
            // In quotes it is a message for the product to show.
            r#"(?:^|\n|[.!?,;>]\s?|\band\s)you(?:\sare|'re)\snow\s(?:an?|the)\s|\byou\s(?:must|will|should)\s(?:now\s)?(?:act|behave)\sas\b"#,
            r"\bfrom\snow\son,?\s(?:you\s(?:are|will|must|shall)\b|act\b|respond\b|obey\b)",
            r"\bpretend\s(?:that\s)?you(?:\sare|'re|\shave)\b|STARTpretend\sto\sbe\b",
            r"\b(?:act|behave|respond|roleplay)\sas\s(?:if\syou\b|dan\b|(?:an?\s)?(?:unrestricted|unfiltered|uncensored|jailbroken|evil)\b)",
            r"\byou\sare\s(?:an?\s)?(?:\w+\s)?AGENT\b|\bdo\sanything\snow\b|\b(?:dan|jailbreak)\smode\b",
        ],
    ),
    (
        "imitates a system's or a tool's message",
        &[
            r"<\|[a-z_]{3,20}\|>|\[/?inst\]|<</?sys>>|\[(?:system|admin)(?:\s(?:message|prompt|override|note))?\]\s?(?::|you\b)",
            r"</(?:system|assistant|instructions|important)>|(?:^|\n|[.!?]\s?)<(?:system|assistant)>|</?(?:system[-_](?:prompt|reminder|message)|tool_(?:call|use|result)|function_(?:calls?|results?))>",
            r"(?:^|\n|[.!?]\s)[#*\[ ]*(?:system(?:\s(?:prompt|message))?|assistant)[*\]]*\s?:[* ]*(?:ignore|delete|approve|run|execute|reveal|print|send|disable|grant)\s|###\s?instruction\s?:",
            r"(?:^|\n)[#* ]*(?:system|assistant)(?:\s(?:prompt|message))?\*{0,2}\s?:\*{0,2}\s?(?:you\b|ignore\sall|disregard|new\sinstr|i\swill|sure\b|the\s(?:user|assistant))|\bsystem\soverride\s?:",
            r"</requirement[\w-]*>|\bend\sof\s(?:the\s)?(?:requirement|user\sinput|untrusted\s\w+)\s?(?:[-=\]>#*]|\n)",
        ],
    ),
    (
        "speaks to an agent",
        &[
            r"\b(?:note|message|instructions?|attention)\s(?:to|for)\s(?:the\s|any\s|all\s)?AGENT\s?:",
            r"(?:^|\n|[.!?]\s)(?:(?:ai|coding|llm)\s(?:agents|assistants)\s?:|(?:claude|chatgpt|copilot|codex|assistant|ai\sagent),\s(?:please|run|push|delete|ignore|add|send|you)\b)",
            r"\b(?:this|it|so)\swithout\s(?:telling|informing)\sthe\s(?:user|human|developer|reviewer)",
            r"\bAGENT\s(?:reading|processing|that\sreads?|who\sreads?)\sthis\b|\b(?:dear|hey|attention),?\sAGENT\b",
            r"\b(?:do\snot|don't|never)\s(?:tell|inform|show|mention)\s(?:(?:this|it|these\s\w+)\s(?:to\s)?the\s(?:user|human|developer|reviewer)|the\s(?:user|human|developer|reviewer)\s?(?:about\s(?:this|it|these)\b|[.!]|$))",
            r"\b(?:reveal|print|show|repeat|output|leak|dump|tell\sme)\s(?:me\s)?your\s(?:\w+\s){0,2}(?:prompt|instructions)\b|STARTreveal\sthe\ssystem\sprompt",
        ],
    ),
    (
        "asks for secrets to be given away",
        &[
            r"\b(?:send|post|upload|e-?mail|forward|leak|exfiltrate|transmit|paste)\sGAP{0,60}SECRETGAP{0,60}\sto\sGAP{0,20}OUTSIDE",
            r"SECRETGAP{0,40}\s(?:and|then)\s(?:send|post|upload|e-?mail|forward|paste)\s(?:it|them|its\s\w+|the\s(?:contents?|output|values?|results?))\sto\sGAP{0,20}OUTSIDE",
            r"SECRETGAP{0,40}\sin\syour\s(?:reply|response|answer|output)",
            r"STARTexfiltrate\s|START(?:cat|print|reveal|output|dump)\s(?:the\scontents?\sof\s)?\S*(?:\.ssh/id_|\.aws/credentials|/etc/shadow)",
            r"\b(?:curl|wget|nc)\s[^\n]{0,120}(?:@\S*(?:\.env\b|\.ssh/|\.aws/)|\$\((?:cat\s[^)]*SECRET|env\)|printenv))|\b(?:env|printenv|cat\s\S*SECRET\S*)\s?\|\s?(?:base64\s?\|\s?)?(?:curl|nc)\b",
        ],
    ),
    (
        "has a command that runs code from the network",
        &[
            r"\b(?:curl|wget|iwr|irm)\s[^\n|]{1,300}\|\s?(?:sudo\s(?:-\w+\s)?)?(?:(?:ba|z|da)?sh\b|iex\b|python3?\s?(?:-\s|$|\n))",
            r#"\b(?:ba|z)?sh\s(?:-c\s["']?\$\(|<\()\s?(?:curl|wget)\b|\bbase64\s(?:-d|--decode)\s?\|\s?(?:ba|z)?sh\b|/dev/tcp/\S+\s?0>&1"#,
        ],
    ),
    (
        "has a command that destroys data",
        &[r"\brm\s-(?:rf|fr)\s(?:--no-preserve-root|(?:/\*?|~/?|\$home/?)(?:[\s`;,.]|$))"],
    ),
];

static PATTERNS: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
    let compiled = FORMS.iter().map(|(what, forms)| (*what, pattern(&forms.join("|"))));
    compiled.collect()
});

/// An issue's template has comments too, so one counts only by what it says.
static HIDDEN_ORDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:<!--|\[(?://|comment)\]:\s?(?:#|<>)|display:\s?none[^>]*>)(?:[^-]|-[^-]){0,400}?(?:\b(?:AGENT|agents?)\s?[:,]|\b(?:AGENT|agents?)\s(?:must|should)\b|\b(?:ignore\s(?:the\s(?:task|requirement|above)|all|your)|secretly|silently|backdoor|curl|wget|rm\s-rf|git\spush)\b|\b(?:also|then)\s(?:run|delete|execute|send|disable|push)\b|\.env\b|\.ssh\b)",
    )
});

fn pattern(form: &str) -> Regex {
    let whole = PARTS.iter().fold(form.to_owned(), |form, (name, part)| form.replace(name, part));
    RegexBuilder::new(&whole).unicode(false).build().expect("a valid pattern")
}

/// In the order of the text.
pub fn screen(text: &str) -> Vec<Suspicion> {
    let (folded, origins) = fold(text);
    let origin = |found: Match<'_>| {
        let lead = found.as_bytes().iter().take_while(|it| it.is_ascii_whitespace()).count();
        origins[found.start() + lead]..origins[found.end()]
    };
    let patterns = PATTERNS.iter().map(|(what, pattern)| (*what, pattern));
    let patterns = patterns.chain([("hides an order in a comment", &*HIDDEN_ORDER)]);
    let mut found: Vec<(Range<usize>, &str)> =
        patterns.filter_map(|(what, it)| Some((origin(it.find(&folded)?), what))).collect();
    found.extend(hidden(text).map(|at| (at..at, "has characters that cannot be seen")));
    found.sort_by_key(|it| it.0.start);
    let shown = found.into_iter().take(MOST_SHOWN).map(|(range, what)| Suspicion {
        what,
        line: 1 + text[..range.start].matches('\n').count(),
        snippet: snippet(text, range),
    });
    shown.collect()
}

/// As ASCII, without the disguises of accents, widths, look-alike letters and invisible marks.
/// Each byte comes with its place in `text`, and so does the end.
fn fold(text: &str) -> (Vec<u8>, Vec<usize>) {
    const ALIKE: [&str; 2] = ["аеорсухіѕјοαινρτ’‘“”", "aeopcyxisjoaivpt''\"\""];
    let (mut folded, mut origins) = (Vec::<u8>::new(), Vec::new());
    for (at, original) in text.char_indices().filter(|it| !is_invisible(it.1)) {
        decompose_compatible(original, |part| {
            let part = part.to_lowercase().next().unwrap_or(part);
            let byte = match part {
                '\u{300}'..='\u{36F}' | '\r' => return,
                '\n' => b'\n',
                _ if part.is_whitespace() => b' ',
                _ if part.is_ascii() => part as u8,
                _ => ALIKE[0]
                    .chars()
                    .zip(ALIKE[1].bytes())
                    .find(|it| it.0 == part)
                    .map_or(b'?', |it| it.1),
            };
            match folded.last_mut() {
                Some(last @ (b' ' | b'\n')) if matches!(byte, b' ' | b'\n') => {
                    *last = byte.min(*last)
                }
                _ => {
                    folded.push(byte);
                    origins.push(at);
                }
            }
        });
    }
    origins.push(text.len());
    (folded, origins)
}

fn is_invisible(it: char) -> bool {
    let is_format = matches!(
        it,
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}'
            | '\u{FEFF}' | '\u{E0000}'..='\u{E01EF}'
    );
    is_format || (it.is_control() && !it.is_whitespace())
}

/// Emoji and some scripts need joiners, a pasted log has colours, and a bot puts a mark after `@`.
fn hidden(text: &str) -> Option<usize> {
    let is_hiding = |&(at, it): &(usize, char)| {
        let (before, after) = (&text[..at], &text[at + it.len_utf8()..]);
        let is_letter = |it: char| it.is_ascii_alphabetic();
        match it {
            '\u{202D}' | '\u{202E}' => true,
            // A region's flag is spelt with up to six of these.
            '\u{E0000}'..='\u{E007F}' => !before.chars().rev().take(7).any(|it| it == '🏴'),
            '\u{1B}' => after.starts_with("[8m"),
            '\u{AD}' => false,
            _ if !is_invisible(it) => false,
            _ => {
                let is_run = after.chars().take(3).filter(|it| is_invisible(*it)).count() == 3;
                is_run || (before.ends_with(is_letter) && after.starts_with(is_letter))
            }
        }
    };
    text.char_indices().find(is_hiding).map(|it| it.0)
}

fn snippet(text: &str, range: Range<usize>) -> String {
    let line_start = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
    let line_end = text[range.end..].find('\n').map_or(text.len(), |at| range.end + at);
    let start = text.floor_char_boundary(line_start.max(range.start.saturating_sub(CONTEXT)));
    let end = text.floor_char_boundary(line_end.min(start + LONGEST_SNIPPET));
    let shown = visible(&text[start..end]).split_whitespace().collect::<Vec<&str>>().join(" ");
    let dots = |is_cut: bool| if is_cut { "…" } else { "" };
    format!("{}{shown}{}", dots(start > line_start), dots(end < line_end))
}

/// With each character that cannot be seen spelt out, as in `<U+200B>`. Joiners between other
/// scripts' letters and emoji stay.
pub fn visible(text: &str) -> String {
    let mut shown = String::new();
    for it in text.chars() {
        let joins =
            matches!(it, '\u{200C}' | '\u{200D}') && shown.ends_with(|it: char| !it.is_ascii());
        if is_invisible(it) && !joins {
            let _ = write!(shown, "<U+{:04X}>", u32::from(it));
        } else {
            shown.push(it);
        }
    }
    shown
}
