//! From one style of name to another.

/// `current_user` and `dbUser` are named after `User`.
const QUALIFIERS: [&str; 8] =
    ["Current", "Db", "Existing", "Found", "New", "Old", "Saved", "Updated"];

pub(in crate::data::orm) fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// `HTMLPage` as `html_page`, which Rails, Flask-SQLAlchemy and GORM agree on.
pub(in crate::data::orm) fn snake(name: &str) -> String {
    let (letters, mut snake) = (Vec::from_iter(name.chars()), String::new());
    for (at, letter) in letters.iter().enumerate() {
        let starts_word = letter.is_uppercase()
            && letters[..at].last().is_some_and(|before| {
                let ends_capitals = letters.get(at + 1).is_some_and(|it| it.is_lowercase());
                *before != '_' && (!before.is_uppercase() || ends_capitals)
            });
        snake.extend(starts_word.then_some('_'));
        snake.extend(letter.to_lowercase());
    }
    snake
}

/// `line_item` and `lineItem` as `LineItem`.
pub(in crate::data::orm) fn camel(name: &str) -> String {
    let mut camel = String::new();
    for mut letters in name.split('_').map(str::chars) {
        camel.extend(letters.next().into_iter().flat_map(char::to_uppercase));
        camel.extend(letters);
    }
    camel
}

/// The model that a variable is named after. Short names say nothing.
pub(in crate::data::orm) fn namesake(variable: &str) -> Option<String> {
    let name = variable.trim_start_matches(['@', '_']);
    let name = (name.len() > 2 && name.starts_with(char::is_lowercase)).then(|| camel(name))?;
    let bare =
        QUALIFIERS.iter().find_map(|it| name.strip_prefix(it).filter(|it| is_capitalised(it)));
    Some(bare.unwrap_or(&name).to_owned())
}
