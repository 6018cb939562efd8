//! The part of sed's language that edits use: addresses, `s`, `d`, `p`, `q`, `a`, `i` and `c`.

use fancy_regex::Regex;

use crate::shell::programs::pattern::{Flavour, compile};
use crate::shell::text::is_known;

const MOST_STEPS: usize = 64;

pub struct Script {
    pub steps: Vec<Step>,
    pub is_quiet: bool,
    /// The text is taken as one line.
    pub is_whole: bool,
    /// A line's end is part of it, as in Perl.
    pub keeps_line_ends: bool,
}

pub struct Step {
    pub from: Option<Address>,
    pub to: Option<Address>,
    pub is_negated: bool,
    pub action: Action,
}

pub enum Address {
    Line(usize),
    Last,
    /// `+2`, as a range's end.
    After(usize),
    Matching(Regex),
}

pub enum Action {
    Substitute {
        pattern: Regex,
        pieces: Vec<Piece>,
        is_global: bool,
        prints: bool,
    },
    Delete,
    Print,
    Quit,
    Append(String),
    Insert(String),
    Change(String),
    /// `{`, with the place of the first step after its `}`.
    Block(usize),
}

pub enum Piece {
    Letter(char),
    Group(usize),
}

impl Script {
    /// None if it does anything else.
    pub fn parse(source: &str, flavour: Flavour, is_quiet: bool, is_whole: bool) -> Option<Self> {
        let (mut reader, mut steps) = (Reader { rest: source, flavour }, Vec::<Step>::new());
        let (keeps_line_ends, mut blocks) = (flavour == Flavour::Perl, Vec::<usize>::new());
        while is_known(reader.rest) && steps.len() < MOST_STEPS {
            reader.rest = reader.rest.trim_start_matches([' ', '\t', '\n', ';']);
            if reader.rest.is_empty() {
                let script = Self { steps, is_quiet, is_whole, keeps_line_ends };
                return blocks.is_empty().then_some(script);
            } else if reader.eat('}') {
                let end = steps.len();
                steps[blocks.pop()?].action = Action::Block(end);
                continue;
            }
            let step = reader.step()?;
            match step.action {
                Action::Substitute { .. } if step.from.is_none() => {}
                _ if flavour == Flavour::Perl => return None,
                Action::Block(_) => blocks.push(steps.len()),
                _ => {}
            }
            steps.push(step);
        }
        None
    }
}

struct Reader<'a> {
    rest: &'a str,
    flavour: Flavour,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        self.rest = &self.rest[letter.len_utf8()..];
        Some(letter)
    }

    fn eat(&mut self, letter: char) -> bool {
        self.rest.trim_start_matches(' ').strip_prefix(letter).map(|it| self.rest = it).is_some()
    }

    fn span(&mut self, fits: fn(&u8) -> bool) -> &'a str {
        let span;
        (span, self.rest) = self.rest.split_at(self.rest.bytes().take_while(fits).count());
        span
    }

    fn step(&mut self) -> Option<Step> {
        let from = self.address()?;
        let to = if self.eat(',') { self.address()? } else { None };
        let is_negated = self.eat('!');
        self.span(|it| *it == b' ');
        let action = match self.next()? {
            's' => self.substitution()?,
            'd' => Action::Delete,
            'p' => Action::Print,
            'q' => Action::Quit,
            'a' => Action::Append(self.lines()),
            'i' => Action::Insert(self.lines()),
            'c' => Action::Change(self.lines()),
            '{' => Action::Block(0),
            _ => return None,
        };
        Some(Step { from, to, is_negated, action })
    }

    /// The inner None is for no address, and the outer for one that cannot be read.
    fn address(&mut self) -> Option<Option<Address>> {
        Some(if self.eat('$') {
            Some(Address::Last)
        } else if self.eat('+') {
            Some(Address::After(self.span(u8::is_ascii_digit).parse().ok()?))
        } else if self.eat('/') {
            let pattern = self.delimited('/')?;
            Some(Address::Matching(compile(&pattern, self.flavour, self.eat('I'))?))
        } else {
            self.span(u8::is_ascii_digit).parse().ok().map(Address::Line)
        })
    }

    fn delimited(&mut self, end: char) -> Option<String> {
        let mut text = String::new();
        loop {
            match self.next()? {
                letter if letter == end => return Some(text),
                '\\' => match self.next()? {
                    letter if letter == end && self.flavour != Flavour::Perl => text.push(end),
                    letter => text.extend(['\\', letter]),
                },
                letter => text.push(letter),
            }
        }
    }

    fn substitution(&mut self) -> Option<Action> {
        let end = self.next().filter(|it| !"{([<".contains(*it))?;
        let (mut pattern, replacement) = (self.delimited(end)?, self.delimited(end)?);
        let (flags, is_perl) =
            (self.span(u8::is_ascii_alphanumeric), self.flavour == Flavour::Perl);
        if !flags.chars().all(|it| if is_perl { "gims" } else { "giIp" }.contains(it)) {
            return None;
        }
        if is_perl {
            // Outside `m`, its `$` also matches before the text's last line end.
            if !flags.contains('m') && pattern.ends_with('$') && !pattern.ends_with("\\$") {
                pattern.pop();
                pattern.push_str("(?=\\n?\\z)");
            }
            let modes = ["m", "s"].into_iter().filter(|it| flags.contains(it));
            pattern = modes.map(|it| format!("(?{it})")).chain([pattern]).collect();
        }
        let pattern = compile(&pattern, self.flavour, flags.contains(['i', 'I']))?;
        let pieces = pieces(&replacement, is_perl)?;
        Some(Action::Substitute {
            pattern,
            pieces,
            is_global: flags.contains('g'),
            prints: flags.contains('p'),
        })
    }

    /// The text of `a`, `i` or `c`, in GNU's form on one line or in the classic one.
    fn lines(&mut self) -> String {
        self.span(|it| *it == b' ');
        if self.eat('\\') {
            self.rest = self.rest.strip_prefix('\n').unwrap_or(self.rest);
        }
        let mut text = String::new();
        while let Some(letter) = self.next().filter(|it| *it != '\n') {
            text.extend(if letter == '\\' { self.next().map(escaped) } else { Some(letter) });
        }
        text + "\n"
    }
}

fn escaped(letter: char) -> char {
    match letter {
        'n' => '\n',
        't' => '\t',
        'r' => '\r',
        other => other,
    }
}

fn pieces(replacement: &str, is_perl: bool) -> Option<Vec<Piece>> {
    let (mut pieces, mut letters) = (Vec::new(), replacement.chars());
    let group = |letter: char| letter.to_digit(10).map(|it| Piece::Group(it as usize));
    while let Some(letter) = letters.next() {
        pieces.push(match letter {
            '\\' => match letters.next()? {
                'U' | 'L' | 'u' | 'l' | 'E' | 'x' | 'o' | 'd' => return None,
                letter => group(letter).unwrap_or(Piece::Letter(escaped(letter))),
            },
            '&' if !is_perl => Piece::Group(0),
            '$' if is_perl => match letters.next()? {
                '&' => Piece::Group(0),
                '{' => group(letters.next()?).filter(|_| letters.next() == Some('}'))?,
                letter => group(letter)?,
            },
            '@' if is_perl => return None,
            letter => Piece::Letter(letter),
        });
    }
    Some(pieces)
}
