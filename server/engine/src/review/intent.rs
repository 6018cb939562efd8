//! Tells a requirement that changes the schema from one that only mentions a table.

use std::collections::BTreeSet;

use forewarn_analysis::data::Tables;
use forewarn_code::inflect::singular;
use regex::Regex;

use super::phrases::plain_words;
use super::words::{is_among, tells_what_people_do};

/// Parts of the patterns below. Each may use those after it, and ends after a space. The project
/// supplies TABLE, SINGULAR, COLUMN, DOTTED (`users.email`) and FRESH (`users.phone`, if new).
const PARTS: [(&str, &str); 14] = [
    ("OWNED", "(?:to|on|in|from|of) ENTITY"),
    // With no noun after it, as "the orders page" has.
    ("ENTITY", "THE(?:TABLE|SINGULAR)(?:(?:table|model|entity|record)s? )?"),
    (
        "FOLLOW",
        "(?:END|(?:with|for|that|which|so|to|into|of type|default|defaulting|referencing|not null|\
         required|unique|nullable|TYPES) )",
    ),
    (
        "END",
        "(?:$|(?:,|and|but|then|entirely|completely|altogether|too|now|soon|because|as|since|cascade) )",
    ),
    (
        "START",
        "(?:^ | (?:,|and|then|but|also|please|let's|let us|we|we (?:should|must|will|can)|\
         (?:we|i) (?:need|want|have) to) )",
    ),
    ("ANYVERB", "(?:ADD|DROP|ALTER)"),
    ("ADD", "(?:add|create|introduce|need|new) "),
    ("DROP", "(?:drop|remove|delete|retire|deprecate) "),
    (
        "ALTER",
        "(?:rename|widen|retype|split|merge|change|alter|make|convert|increase|extend|modify|\
         replace|move|migrate|partition) ",
    ),
    ("PART", "(?:column|field|attribute|flag|timestamp|constraint)s? "),
    (
        "VALUE",
        r"(?:\w+_\w+|number|date|time|address|status|name|nickname|title|description|code|notes?|price|amount|email|phone|url|id|role|slug|currency|birthday|priority|deadline|rating|isbn|sku) ",
    ),
    (
        "TYPES",
        "(?:(?:big|small)?int|integer|text|varchar|citext|uuid|jsonb?|numeric|decimal|boolean|enum|\
         timestamptz|timestamp)",
    ),
    ("THE", "(?:(?:the|an?|each|every|our) )?(?:(?:old|unused|legacy|new) )?"),
    ("WORD", "(?:[^ ]+ )"),
];

/// Matched with a sentence in lower case, with a space around each word.
const ALTERING: [&str; 26] = [
    "START(?:alter table|(?:create|drop) (?:table|(?:unique )?index on|unique index)) ",
    "(?: (?:a|new)|START(?:add|write|create)) migration FOLLOW",
    "STARTANYVERBWORD{0,5}(?:(?:foreign|primary) keys?|not null|(?:non-)?nullable|\
     (?:unique|check) constraint|(?:database|db) (?:column|table|index|schema)) ",
    "STARTANYVERBWORD{0,3}FRESH",
    "(?:DROP|ALTER|(?:dropp|remov|delet|renam|chang|widen|mak)ing )WORD{0,5}DOTTED",
    "DOTTEDWORD{0,4}(?:dropped|removed|deleted|renamed|changed|widened|required|mandatory|unique|\
     nullable|not null|TYPES) ",
    "STARTANYVERBWORD{0,6}PARTWORD{0,2}OWNEDFOLLOW",
    "STARTANYVERBWORD{0,3}index(?:es)? (?:on|to|for) (?:THE(?:TABLE)?(?:COLUMN|DOTTED)|ENTITYFOLLOW)",
    "STARTindex (?:DOTTED|THETABLE(?:by|on) COLUMN)",
    "STARTADDWORD{1,6}(?:with|using|as|in) an? WORD{1,2}column END",
    "START(?:accept|forbid) nulls? (?:values )?(?:in|for|on) (?:DOTTED|THECOLUMN)",
    "STARTADDWORD{1,3}columns? (?:END|(?:called|named) )",
    "START(?:DROP|ALTER)THE(?:TABLE|SINGULAR)?(?:WORD(?:and|,) )?\
     (?:COLUMN(?:column|field)s? |(?:column|field) COLUMN)FOLLOW",
    "START(?:DROP|rename |widen |retype |split )THE(?:TABLE|SINGULAR)?(?:WORD(?:and|,) )?COLUMN\
     (?:END|(?:to|into) |OWNEDFOLLOW)",
    "STARTALTERWORD{0,5}COLUMNWORD{0,6}(?:to|into) (?:an? )?TYPES ",
    "START(?:ALTERTHE(?:type|length|size|default) of |make )THE(?:TABLE|SINGULAR)?COLUMN(?:PART)?\
     (?:OWNED)?(?:to |(?:required|mandatory|optional|unique) (?:END|OWNEDFOLLOW))",
    "(?:COLUMN(?:PART)?(?:OWNED)?|TABLEtable )(?:is|should be|must be|can be|needs to be) \
     (?:dropped|removed|renamed|unique|nullable|not null) FOLLOW",
    "START(?:DROP|ALTER)THE(?:TABLEtables? (?:END|(?:to|into|by|with) )|table TABLE)",
    "START(?:DROPTHE(?:TABLE(?:and|,) )*TABLE(?:tables )?END|rename THETABLEto WORDEND)",
    "STARTADD(?:an? |the )?(?:new )?WORD{0,2}table (?:END|(?:for|with|that|to (?:store|hold|keep)|named|called|linked|referencing) )",
    "STARTadd WORD{0,3}VALUE(?:to|on) ENTITYFOLLOW",
    "STARTadd an? (?:required|mandatory|unique) WORD{1,2}OWNEDFOLLOW",
    "(?:^ ENTITY(?:needs?|gets?|(?:should|must) (?:have|get)) |STARTgive ENTITY)an? WORD{0,2}(?:PART|VALUE)FOLLOW",
    "START(?:store|record|persist) (?:an?|the|each) WORD{1,4}(?:of|for|on|with) ENTITYFOLLOW",
    "START(?:store|record|persist) (?:an?|the|each) SINGULARWORD{0,2}VALUEEND",
    "START(?:store|record|track|persist) (?:when|whether|who|which) WORD{0,3}(?:TABLE|SINGULAR)",
];
/// Wherever it stands in a sentence.
const OUTRIGHT: &str = " new WORD?(?:columns? OWNEDFOLLOW|(?:database|db) (?:column|table) )";
/// What leaves the schema alone, and still concerns all who use a name.
const CONCERNING: [&str; 2] = [
    "START(?:delete|remove) WORD{0,2}TABLE(?:END|(?:who|whose|where|that|older|with|without) )",
    "^ (?:(?:change|alter|update) )?(?:DOTTED|TABLE)$",
];
/// Words of the schema that mean something on a screen.
const SHOWN: &str = " (?:(?:search|filter|input|form|feature) (?:field|flag)s?|\
    (?:sortable|html|summary|pricing|comparison|responsive) (?:table|column)s?|DOTTEDfrom (?:the|an?)) ";
const STORE: &str = " (?:from|in|to) the (?:database|schema|db) ";
const EXTENSIONS: &str = "css csv erb go html java js json jsx md py rb rs sql ts tsx vue yaml yml";

pub(crate) struct Intent {
    /// It calls for a migration.
    pub(crate) alters_schema: bool,
    /// The words of the sentences that change a table or its rows.
    words: BTreeSet<String>,
    /// Those of the latter alone.
    of_rows: BTreeSet<String>,
}

impl Intent {
    pub(crate) fn of(requirement: &str, schemas: &[Tables]) -> Self {
        let sentences = sentences(requirement);
        let names = names(sentences.iter().flatten().map(String::as_str).collect(), schemas);
        let pattern = |forms: &[&str]| {
            let parts = PARTS.into_iter().chain(names.iter().map(|it| (it.0, it.1.as_str())));
            Regex::new(&parts.fold(forms.join("|"), |all, (name, part)| all.replace(name, part)))
        };
        let mut intent =
            Self { alters_schema: false, words: BTreeSet::new(), of_rows: BTreeSet::new() };
        let [Ok(altering), Ok(concerning), Ok(shown), Ok(store), Ok(outright)] =
            [&ALTERING[..], &CONCERNING, &[SHOWN], &[STORE], &[OUTRIGHT]].map(pattern)
        else {
            // Only a text with thousands of the schema's names is too much for a pattern.
            let words = sentences.into_iter().flatten().collect();
            return Self { alters_schema: true, words, ..intent };
        };
        for sentence in &sentences {
            let words: Vec<&str> = sentence.iter().map(String::as_str).collect();
            let feature = (0..words.len()).find(|&at| tells_what_people_do(&words, at));
            let own = &sentence[..feature.unwrap_or(words.len())];
            let text = format!(" {} {}", own.join(" "), feature.map_or("", |_| "… "));
            let text = store.replace_all(&text, " ");
            let text = shown.replace_all(&text, " … ");
            if altering.is_match(&text) || outright.is_match(&format!(" {} ", words.join(" "))) {
                intent.alters_schema = true;
                intent.words.extend(own.iter().cloned());
            } else if concerning.is_match(&text) {
                intent.of_rows.extend(own.iter().cloned());
            }
        }
        intent
    }

    /// Whether a name stands in a sentence that changes the schema.
    pub(super) fn alters(&self, name: &str) -> bool {
        self.words.contains(&name.to_lowercase())
    }

    /// As `users` in "delete inactive users".
    pub(super) fn concerns(&self, name: &str) -> bool {
        self.of_rows.contains(&name.to_lowercase())
    }
}

/// Each as its words, in lower case. A comma is a word.
fn sentences(requirement: &str) -> Vec<Vec<String>> {
    let text = requirement.to_lowercase().replace("\r\n", "\n").replace('’', "'");
    let ends = ["\n\n", "\n-", "\n*", "\n#", ".\n", ". ", ":\n", ": ", "! ", "? ", ";"];
    let text = ends.iter().fold(text, |text, end| text.replace(end, "\0"));
    // A title needs no full stop.
    let text = text.replacen('\n', "\0", 1);
    let words = |sentence: &str| {
        let is_sql = sentence.trim_start().starts_with("alter table ");
        let spaced = sentence.replace(" (", " , ").replace(['(', ')'], " ").replace(',', " , ");
        let plain = plain_words(&spaced).into_iter();
        let bare = plain.map(|it| {
            it.trim_matches(|it| "`'\"*#-.!?".contains(it)).trim_end_matches("'s").to_owned()
        });
        let lead = ["alter", "table"].into_iter().filter(|_| is_sql).map(String::from);
        let bare = bare.filter(|it| !it.is_empty());
        lead.chain(bare).collect()
    };
    text.replace("let's ", "we ")
        .replace("disallow null", "forbid null")
        .replace("allow null", "accept null")
        .split('\0')
        .map(words)
        .collect()
}

/// For each kind of name, a pattern of those among the words.
fn names(words: BTreeSet<&str>, schemas: &[Tables]) -> [(&'static str, String); 5] {
    let mut found: [BTreeSet<&str>; 5] = Default::default();
    let [tables, singulars, columns, dotted, fresh] = &mut found;
    for table in schemas.iter().flat_map(Tables::iter) {
        let name = table.bare_name().to_lowercase();
        tables
            .extend([&name, &table.name.to_lowercase()].iter().filter_map(|it| words.get(&***it)));
        singulars.extend(words.get(&*singular(&name)));
        columns.extend(table.columns.iter().filter_map(|it| words.get(&*it.to_lowercase())));
    }
    for &word in &words {
        let Some((owner, column)) = word.rsplit_once('.') else { continue };
        let mut owners = schemas.iter().filter_map(|it| it.get(owner)).peekable();
        let is_new = owners.peek().is_some() && !is_among(EXTENSIONS, column);
        if owners.any(|it| it.column(column).is_some()) {
            dotted.insert(word);
        } else if is_new {
            fresh.insert(word);
        }
    }
    let [tables, singulars, columns, dotted, fresh] = found.map(|all| {
        // No sentence has the first, which stands for none.
        let all = ["\0"].into_iter().chain(all).map(regex::escape);
        format!("(?:(?:{}) )", all.collect::<Vec<String>>().join("|"))
    });
    [
        ("TABLE", tables),
        ("SINGULAR", singulars),
        ("COLUMN", columns),
        ("DOTTED", dotted),
        ("FRESH", fresh),
    ]
}
