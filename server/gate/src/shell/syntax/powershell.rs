//! PowerShell's pipelines of commands and strings. A block is read as if it ran.

use super::{
    Assignment, Chain, Command, Join, Parser, Part, Pipeline, Redirect, Script, Stage, Value, Word,
    name_length, push,
};

impl Parser<'_> {
    /// Up to and past `end`.
    pub(super) fn statements(&mut self, end: Option<char>) -> Script {
        self.nested(|parser| {
            let mut script = Script::new();
            loop {
                let before = parser.rest.len();
                let mut links = vec![(Join::And, parser.cmdlets())];
                while let Some((_, join)) =
                    [("&&", Join::And), ("||", Join::Or)].iter().find(|it| parser.eat(it.0))
                {
                    links.push((*join, parser.cmdlets()));
                }
                if parser.rest.len() < before {
                    script.push(Chain { links, is_background: false });
                }
                if parser.next().is_none_or(|it| Some(it) == end) {
                    return script;
                }
            }
        })
    }

    fn skip_spaces(&mut self) {
        while [" ", "\t", "\r", ",", "`\n", "`\r\n"].iter().any(|it| self.eat(it)) {}
        self.skip_comment();
    }

    fn cmdlets(&mut self) -> Pipeline {
        let mut stages = Vec::from_iter(self.cmdlet());
        while !self.rest.starts_with("||") && self.eat("|") {
            self.rest = self.rest.trim_start();
            stages.extend(self.cmdlet());
        }
        Pipeline { is_negated: false, stages }
    }

    fn cmdlet(&mut self) -> Option<Stage> {
        self.skip_spaces();
        let (mut words, mut redirects) = (Vec::new(), Vec::new());
        if let Some(name) = self.assigned_name() {
            let links = vec![(Join::And, self.nested(Self::cmdlets))];
            let script = vec![Chain { links, is_background: false }];
            let value = Value::One(vec![Part::Output { script, is_quoted: true }]);
            let assignments = vec![Assignment { name, value, appends: false }];
            return Some(Stage { command: Command::Simple { assignments, words }, redirects });
        }
        if self.eat("[System.IO.File]::WriteAllText(") || self.eat("[IO.File]::WriteAllText(") {
            words.extend(["Set-Content", "-NoNewline"].map(|it| vec![Part::Bare(it.into())]));
        }
        // A value by itself is printed.
        if words.is_empty() && !self.eat("& ") && self.rest.starts_with(['\'', '"', '@', '$', '('])
        {
            words.push(vec![Part::Bare("Write-Output".into())]);
        }
        loop {
            self.skip_spaces();
            if self.eat("2>&1") || self.eat("*>&1") {
                continue;
            }
            if let Some(operator) = ["2>", "*>", ">"].into_iter().find(|it| self.eat(it)) {
                let appends = self.eat(">");
                self.skip_spaces();
                let (target, is_output) = (self.argument(), operator != "2>");
                redirects.push(Redirect::Write { target, appends, is_output });
                continue;
            }
            match self.argument() {
                word if word.is_empty() => break,
                word => words.push(word),
            }
        }
        let is_empty = words.is_empty();
        let command = Command::Simple { assignments: Vec::new(), words };
        (!is_empty).then_some(Stage { command, redirects })
    }

    /// Passes `$name =`.
    fn assigned_name(&mut self) -> Option<String> {
        let start = self.rest;
        let name = self.eat("$").then(|| self.scoped_name());
        self.skip_spaces();
        name.filter(|_| self.eat("=")).or_else(|| {
            self.rest = start;
            None
        })
    }

    /// In upper case, as names have no case here.
    fn scoped_name(&mut self) -> String {
        if self.rest.get(..4).is_some_and(|it| it.eq_ignore_ascii_case("env:")) {
            self.take(4);
        }
        self.take(name_length(self.rest)).to_ascii_uppercase()
    }

    fn argument(&mut self) -> Word {
        let mut word = Word::new();
        if self.eat("@'") {
            return vec![Part::Quoted(self.here_string("\n'@"))];
        } else if self.eat("@\"") {
            let text = self.here_string("\n\"@");
            self.apart(&text, |parser| parser.interpolated(&mut word, None));
            return word;
        }
        while let Some(letter) = self.peek().filter(|it| !" \t\r\n,;|&>)}".contains(*it)) {
            self.next();
            match letter {
                '\'' => {
                    word.push(Part::Quoted(self.until("'").to_owned()));
                    if self.rest.starts_with('\'') {
                        push(&mut word, '\'', true);
                    }
                }
                '"' => self.interpolated(&mut word, Some('"')),
                '`' => word.extend(self.next().map(|it| Part::Quoted(it.into()))),
                '$' => self.expansion(&mut word),
                '(' | '{' => {
                    let script = self.statements(Some(if letter == '(' { ')' } else { '}' }));
                    word.push(Part::Output { script, is_quoted: true });
                    // A method or a property makes another value of it.
                    word.extend(self.rest.starts_with('.').then_some(Part::Unknown));
                }
                '\\' => push(&mut word, '/', false),
                _ => push(&mut word, letter, false),
            }
        }
        word
    }

    fn here_string(&mut self, end: &str) -> String {
        let text = self.until(end).trim_end_matches('\r');
        text.split_once('\n').map_or("", |it| it.1).to_owned()
    }

    fn interpolated(&mut self, word: &mut Word, end: Option<char>) {
        word.push(Part::Quoted(String::new()));
        while let Some(letter) = self.next() {
            match letter {
                '"' if end.is_some() && !self.eat("\"") => return,
                '`' => word.extend(self.next().map(|it| match it {
                    'n' => Part::Quoted("\n".into()),
                    'r' => Part::Quoted("\r".into()),
                    't' => Part::Quoted("\t".into()),
                    _ => Part::Quoted(it.into()),
                })),
                '$' => self.expansion(word),
                _ => push(word, letter, true),
            }
        }
    }

    fn expansion(&mut self, word: &mut Word) {
        if self.eat("(") {
            return word.push(Part::Output { script: self.statements(Some(')')), is_quoted: true });
        }
        let is_braced = self.eat("{");
        let name = self.scoped_name();
        let _ = is_braced && self.eat("}");
        word.push(match name.as_str() {
            "" => Part::Quoted("$".into()),
            _ => Part::Variable { name, operation: None, is_quoted: true },
        });
    }
}
