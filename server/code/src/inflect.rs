//! English plurals as Rails forms them. They name the tables and columns behind references.

const UNCOUNTABLE: [&str; 10] = [
    "equipment",
    "information",
    "rice",
    "money",
    "species",
    "series",
    "fish",
    "sheep",
    "jeans",
    "police",
];

/// Singular and plural, as whole words.
const WORDS: [(&str, &str); 4] =
    [("ox", "oxen"), ("mouse", "mice"), ("louse", "lice"), ("axis", "axes")];

/// Singular and plural, at the end of any word.
const ENDINGS: [(&str, &str); 15] = [
    ("person", "people"),
    ("man", "men"),
    ("child", "children"),
    ("sex", "sexes"),
    ("move", "moves"),
    ("zombie", "zombies"),
    ("quiz", "quizzes"),
    ("matrix", "matrices"),
    ("vertex", "vertices"),
    ("index", "indices"),
    ("octopus", "octopi"),
    ("virus", "viri"),
    ("alias", "aliases"),
    ("status", "statuses"),
    ("bus", "buses"),
];

/// An ending and what takes its place. The first that fits decides.
const TO_PLURAL: [(&str, &str); 17] = [
    ("testis", "testes"),
    ("buffalo", "buffaloes"),
    ("tomato", "tomatoes"),
    ("tum", "ta"),
    ("ium", "ia"),
    ("ta", "ta"),
    ("ia", "ia"),
    ("sis", "ses"),
    ("ffe", "ffes"),
    ("fe", "ves"),
    ("lf", "lves"),
    ("rf", "rves"),
    ("x", "xes"),
    ("ch", "ches"),
    ("sh", "shes"),
    ("ss", "sses"),
    ("s", "s"),
];

const TO_SINGULAR: [(&str, &str); 21] = [
    ("databases", "database"),
    ("testes", "testis"),
    ("testis", "testis"),
    ("shoes", "shoe"),
    ("oes", "o"),
    ("xes", "x"),
    ("ches", "ch"),
    ("shes", "sh"),
    ("sses", "ss"),
    ("movies", "movie"),
    ("series", "series"),
    ("lves", "lf"),
    ("rves", "rf"),
    ("tives", "tive"),
    ("hives", "hive"),
    ("fves", "fve"),
    ("ves", "fe"),
    ("ta", "tum"),
    ("ia", "ium"),
    ("news", "news"),
    ("ss", "ss"),
];

/// What comes before the `sis` or `ses` of a Greek word.
const GREEK: [&str; 8] = ["analy", "ba", "diagno", "parenthe", "progno", "synop", "the", "cri"];

/// An irregular word in the form that `pick` takes from its pair, whichever form it has now.
fn irregular(word: &str, pick: fn((&'static str, &'static str)) -> &'static str) -> Option<String> {
    if UNCOUNTABLE.contains(&word) {
        return Some(word.to_owned());
    }
    let whole = WORDS.into_iter().find(|(one, many)| word == *one || word == *many);
    whole.map(|pair| pick(pair).to_owned()).or_else(|| {
        ENDINGS.into_iter().find_map(|pair| {
            let stem = word.strip_suffix(pair.1).or_else(|| word.strip_suffix(pair.0))?;
            Some(format!("{stem}{}", pick(pair)))
        })
    })
}

fn respell(word: &str, endings: &[(&str, &str)]) -> Option<String> {
    endings.iter().find_map(|(old, new)| Some(format!("{}{new}", word.strip_suffix(old)?)))
}

/// What precedes `ending`, if that ends in a consonant.
fn consonant_stem<'w>(word: &'w str, ending: &str) -> Option<&'w str> {
    let stem = word.strip_suffix(ending).filter(|it| !it.is_empty())?;
    (stem.ends_with("qu") || !stem.ends_with(['a', 'e', 'i', 'o', 'u', 'y'])).then_some(stem)
}

pub fn plural(word: &str) -> String {
    irregular(word, |pair| pair.1)
        .or_else(|| respell(word, &TO_PLURAL))
        .or_else(|| consonant_stem(word, "y").map(|stem| format!("{stem}ies")))
        .unwrap_or_else(|| format!("{word}s"))
}

pub fn singular(word: &str) -> String {
    let greek = || {
        let stem = word.strip_suffix("ses").or_else(|| word.strip_suffix("sis"))?;
        GREEK.iter().any(|it| stem.ends_with(it)).then(|| format!("{stem}sis"))
    };
    irregular(word, |pair| pair.0)
        .or_else(|| respell(word, &TO_SINGULAR))
        .or_else(greek)
        .or_else(|| consonant_stem(word, "ies").map(|stem| format!("{stem}y")))
        .unwrap_or_else(|| word.strip_suffix('s').unwrap_or(word).to_owned())
}
