//! A program's arguments, read as getopt would.

use super::text::is_among;

/// Lists of flags are written with spaces: `"-t --target-directory"`.
#[derive(Default)]
pub struct Options<'a> {
    /// Each with its dashes, and its value or else nothing.
    pub flags: Vec<(String, &'a str)>,
    pub operands: Vec<&'a str>,
}

impl<'a> Options<'a> {
    /// `valued` lists the flags that take a value.
    pub fn of(mut args: &'a [String], valued: &str) -> Self {
        let mut options = Self::default();
        loop {
            let has_ended;
            (args, has_ended) = options.read_flags(args, valued);
            let count = if has_ended { args.len() } else { args.len().min(1) };
            options.operands.extend(args[..count].iter().map(String::as_str));
            args = &args[count..];
            if args.is_empty() {
                return options;
            }
        }
    }

    /// The flags before the first operand, and all from there on.
    pub fn leading(args: &'a [String], valued: &str) -> (Self, &'a [String]) {
        let mut options = Self::default();
        let (rest, _) = options.read_flags(args, valued);
        (options, rest)
    }

    /// What follows the flags, and whether `--` ended them.
    fn read_flags(&mut self, args: &'a [String], valued: &str) -> (&'a [String], bool) {
        let mut rest = args.iter();
        while let Some(arg) = rest.as_slice().first().filter(|it| is_flag(it)) {
            rest.next();
            let mut next = || rest.next().map_or("", String::as_str);
            if arg == "--" {
                return (rest.as_slice(), true);
            } else if is_among(arg, valued) {
                self.flags.push((arg.clone(), next()));
            } else if arg.starts_with("--") {
                let (name, value) = arg.split_once('=').unwrap_or((arg, ""));
                self.flags.push((name.to_owned(), value));
            } else {
                for (at, letter) in arg.char_indices().skip(1) {
                    let (name, attached) = (format!("-{letter}"), &arg[at + letter.len_utf8()..]);
                    if is_among(&name, valued) {
                        self.flags
                            .push((name, if attached.is_empty() { next() } else { attached }));
                        break;
                    }
                    self.flags.push((name, ""));
                }
            }
        }
        (rest.as_slice(), false)
    }

    pub fn has(&self, names: &str) -> bool {
        self.value(names).is_some()
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).pop()
    }

    pub fn values(&self, names: &str) -> Vec<&'a str> {
        self.flags.iter().filter(|it| is_among(&it.0, names)).map(|it| it.1).collect()
    }

    pub fn has_only(&self, names: &str) -> bool {
        self.flags.iter().all(|it| is_among(&it.0, names))
    }
}

pub fn is_flag(arg: &str) -> bool {
    arg.len() > 1 && arg.starts_with('-')
}
