//! The commands of sh, bash and zsh.

use std::cell::OnceCell;
use std::rc::Rc;

use super::words::ends_word;
use super::{
    Assignment, Chain, Command, Join, Parser, Part, Pipeline, Redirect, Script, Stage, Value, Word,
    bare, name_length, push,
};

impl Parser<'_> {
    /// Up to one of `ends`, which is left to the caller.
    pub(super) fn script(&mut self, ends: &[&str]) -> Script {
        self.nested(|parser| {
            let mut script = Script::new();
            loop {
                parser.skip_lines();
                if parser.rest.is_empty() || ends.iter().any(|end| parser.is_at(end)) {
                    return script;
                }
                let before = parser.rest.len();
                let chain = parser.chain();
                if parser.rest.len() == before {
                    parser.next();
                } else {
                    script.push(chain);
                }
            }
        })
    }

    pub(super) fn script_to(&mut self, end: &str) -> Script {
        let script = self.script(&[end]);
        self.eat(end);
        script
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\r") {}
        while self.eat("\\\n") || self.eat("\\\r\n") {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
        }
        self.skip_comment();
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_heredocs();
            self.skip_blanks();
        }
    }

    /// Whether an operator comes next, or a keyword as a word of its own.
    fn is_at(&self, token: &str) -> bool {
        let is_operator = token.starts_with(ends_word);
        let after = self.rest.strip_prefix(token);
        after.is_some_and(|it| is_operator || it.is_empty() || it.starts_with(ends_word))
    }

    fn keyword(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.is_at(token) && self.eat(token)
    }

    fn chain(&mut self) -> Chain {
        let mut links = vec![(Join::And, self.pipeline())];
        loop {
            let join = match () {
                () if self.keyword("&&") => Join::And,
                () if self.keyword("||") => Join::Or,
                () => return Chain { links, is_background: self.keyword("&") },
            };
            self.skip_lines();
            links.push((join, self.pipeline()));
        }
    }

    fn pipeline(&mut self) -> Pipeline {
        // Before a simple command, `time` is read like any other wrapper.
        if self.rest.starts_with("time (") || self.rest.starts_with("time {") {
            self.eat("time");
        }
        let is_negated = self.keyword("!");
        let mut stages = vec![self.stage()];
        while !self.is_at("||") && (self.eat("|&") || self.eat("|")) {
            self.skip_lines();
            stages.push(self.stage());
        }
        Pipeline { is_negated, stages }
    }

    fn stage(&mut self) -> Stage {
        let mut redirects = Vec::new();
        let command = self.compound().unwrap_or_else(|| self.simple(&mut redirects));
        while self.redirect(&mut redirects) {}
        Stage { command, redirects }
    }

    fn compound(&mut self) -> Option<Command> {
        Some(if self.keyword("((") {
            self.skip_arithmetic();
            Command::Simple { assignments: Vec::new(), words: test_of(vec![vec![Part::Unknown]]) }
        } else if self.keyword("(") {
            Command::Subshell(self.script_to(")"))
        } else if self.keyword("{") {
            Command::Group(self.script_to("}"))
        } else if self.keyword("[[") {
            Command::Simple { assignments: Vec::new(), words: test_of(self.condition()) }
        } else if self.keyword("if") {
            self.branches()
        } else if self.keyword("for") {
            self.for_loop()
        } else if self.keyword("while") || self.keyword("until") {
            Command::While { condition: self.script_to("do"), body: self.script_to("done") }
        } else if self.keyword("case") {
            self.case()
        } else if self.keyword("function") {
            let name = self.next_word().unwrap_or_default();
            self.keyword("()");
            self.function(&name)
        } else {
            return None;
        })
    }

    fn next_word(&mut self) -> Option<Word> {
        self.skip_blanks();
        Some(self.word()).filter(|word| !word.is_empty())
    }

    /// The inside of `[[ ]]`, where `>` and `&&` are words.
    fn condition(&mut self) -> Vec<Word> {
        let mut words = Vec::new();
        while !self.keyword("]]") && !self.rest.is_empty() {
            let word = self.next_word();
            words.extend(word.or_else(|| self.next().map(|it| vec![Part::Quoted(it.into())])));
        }
        words
    }

    fn branches(&mut self) -> Command {
        let mut branches = Vec::new();
        while branches.is_empty() || self.keyword("elif") {
            branches.push((self.script_to("then"), self.script(&["elif", "else", "fi"])));
        }
        if self.keyword("else") {
            branches.push((Script::new(), self.script(&["fi"])));
        }
        self.keyword("fi");
        Command::If(branches)
    }

    fn for_loop(&mut self) -> Command {
        let name = self.next_word().as_ref().and_then(bare).unwrap_or_default().to_owned();
        let items = if self.keyword("((") {
            self.skip_arithmetic();
            vec![vec![Part::Unknown]]
        } else if self.keyword("in") {
            std::iter::from_fn(|| self.next_word()).collect()
        } else {
            vec![vec![Part::Variable { name: "@".into(), operation: None, is_quoted: true }]]
        };
        self.script_to("do");
        Command::For { name, items, body: self.script_to("done") }
    }

    fn case(&mut self) -> Command {
        let (subject, mut arms) = (self.next_word().unwrap_or_default(), Vec::new());
        self.skip_lines();
        self.keyword("in");
        loop {
            self.skip_lines();
            if self.keyword("esac") {
                break;
            }
            self.eat("(");
            let mut patterns = Vec::from_iter(self.next_word());
            while self.keyword("|") {
                patterns.extend(self.next_word());
            }
            if !self.keyword(")") {
                break;
            }
            arms.push((patterns, self.script(&[";;", ";&", "esac"])));
            let _ = self.eat(";;&") || self.eat(";;") || self.eat(";&");
        }
        Command::Case { subject, arms }
    }

    fn function(&mut self, name: &Word) -> Command {
        self.skip_lines();
        let Some(body) = self.nested(|parser| Some(parser.stage())) else {
            return Command::Group(Script::new());
        };
        Command::Function { name: bare(name).unwrap_or_default().to_owned(), body: Rc::new(body) }
    }

    fn simple(&mut self, redirects: &mut Vec<Redirect>) -> Command {
        let (mut assignments, mut words) = (Vec::new(), Vec::<Word>::new());
        loop {
            if self.redirect(redirects) {
                continue;
            }
            let declares = |first: &Word| {
                matches!(bare(first), Some("export" | "local" | "declare" | "readonly" | "typeset"))
            };
            if words.first().is_none_or(declares)
                && let Some(assignment) = self.assignment()
            {
                assignments.push(assignment);
            } else if let Some(word) = self.next_word() {
                words.push(word);
            } else if words.len() == 1 && self.eat("()") {
                return self.function(&words[0]);
            } else {
                return Command::Simple { assignments, words };
            }
        }
    }

    fn assignment(&mut self) -> Option<Assignment> {
        let (name, after) = self.rest.split_at(name_length(self.rest));
        let appends = after.starts_with("+=");
        let value = after[usize::from(appends)..].strip_prefix('=');
        self.rest = value.filter(|_| !name.is_empty())?;
        let value = if self.eat("(") {
            let item = || {
                self.skip_lines();
                self.next_word()
            };
            let items = std::iter::from_fn(item).collect();
            self.eat(")");
            Value::Array(items)
        } else {
            Value::One(self.word())
        };
        Some(Assignment { name: name.to_owned(), value, appends })
    }

    fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> bool {
        const OPERATORS: &[&str] =
            &["<<<", "<<-", "<<", "<&", "<>", "&>>", "&>", ">>", ">&", ">|", ">", "<"];
        self.skip_blanks();
        let digits = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        let (descriptor, after) = self.rest.split_at(digits);
        let is_process = after.starts_with("<(") || after.starts_with(">(");
        let operator = OPERATORS.iter().find(|it| after.starts_with(**it));
        let is_argument = digits > 0 && after.starts_with('&');
        let Some(&operator) = operator.filter(|_| !is_process && !is_argument) else {
            return false;
        };
        self.rest = &after[operator.len()..];
        self.skip_blanks();
        if matches!(operator, "<<" | "<<-") {
            redirects.push(self.heredoc(operator == "<<-"));
            return true;
        }
        let mut target = self.word();
        let is_descriptor = bare(&target).is_some_and(|it| it == "-" || it.parse::<u8>().is_ok());
        match operator {
            "<<<" => {
                push(&mut target, '\n', true);
                redirects.push(Redirect::Text(Rc::new(OnceCell::from(target))));
            }
            "<&" | ">&" if is_descriptor => {}
            "<" | "<>" | "<&" => redirects.push(Redirect::Read(target)),
            _ => {
                let (appends, is_output) =
                    (operator.ends_with(">>"), matches!(descriptor, "" | "1"));
                redirects.push(Redirect::Write { target, appends, is_output });
            }
        }
        true
    }
}

fn test_of(operands: Vec<Word>) -> Vec<Word> {
    std::iter::once(vec![Part::Bare("test".into())]).chain(operands).collect()
}
