//! Lists in messages, which stay short however much there is to name.

const MOST_LISTED: usize = 5;

/// "`a`, `b` and 3 more".
pub fn first_few(names: &[String]) -> String {
    shortened(names.iter().map(|it| format!("`{it}`")), ", ", " ")
}

/// "one; two; and 3 more".
pub fn first_clauses(clauses: &[String]) -> String {
    shortened(clauses.iter().cloned(), "; ", "; ")
}

fn shortened(mut all: impl ExactSizeIterator<Item = String>, joint: &str, last: &str) -> String {
    let shown = all.by_ref().take(MOST_LISTED).collect::<Vec<String>>().join(joint);
    match all.len() {
        0 => shown,
        more => format!("{shown}{last}and {more} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_comes_after_the_fifth_is_counted() {
        let all = ["a", "b", "c", "d", "e", "f", "g"].map(String::from);
        assert_eq!(first_few(&all[..5]), "`a`, `b`, `c`, `d`, `e`");
        assert_eq!(first_few(&all), "`a`, `b`, `c`, `d`, `e` and 2 more");
        assert_eq!(first_clauses(&all[..6]), "a; b; c; d; e; and 1 more");
    }
}
