//! Programs that read files or their input, and print some of it.

use super::Call;
use crate::shell::options::Options;
use crate::shell::text::{UNKNOWN, is_among, is_known};
use crate::shell::walk::{Done, Status, Stream, Walker};

/// Their operands are files, and what they print is not worked out.
const READERS: &str =
    "base64 cmp column comm cut diff fold hexdump od paste rev strings tac uniq xxd";

impl Walker<'_> {
    pub(super) fn filter(&mut self, call: &Call<'_>) -> Option<Done> {
        let output = match call.program {
            "cat" | "less" | "more" | "bat" | "batcat" | "nl" => {
                let options = call.options("-l -r --line-range --language --style");
                let mut stream = self.operands_or_input(call, &options.operands);
                if options.has("-r --line-range") {
                    stream.wholes.clear();
                }
                let is_exact = call.program == "cat" && options.flags.is_empty();
                Stream { text: if is_exact { stream.text } else { UNKNOWN.into() }, ..stream }
            }
            "head" | "tail" => {
                let options = call.options("-n -c --lines --bytes");
                let stream = self.operands_or_input(call, &options.operands);
                stream.filtered(|text| some_lines(call.program == "head", &options, text))
            }
            "sort" => {
                let options = call.options("-k -t -o");
                let stream = self.operands_or_input(call, &options.operands);
                let sorted = stream.filtered(|text| sorted(&options, text));
                if let Some(path) = options.value("-o").and_then(|it| self.target(it)) {
                    self.draft.write(path, UNKNOWN, false);
                }
                sorted
            }
            "wc" if call.args == ["-l"] => {
                let stream = Stream { text: call.input().to_owned(), wholes: Vec::new() };
                stream.filtered(|text| Some(format!("{}\n", text.matches('\n').count())))
            }
            "tee" => {
                let options = call.options("");
                for path in Vec::from_iter(options.operands.iter().filter_map(|it| self.target(it)))
                {
                    self.draft.write(path, call.input(), options.has("-a --append"));
                }
                self.operands_or_input(call, &[])
            }
            "sponge" => {
                let path = call.options("").operands.first().and_then(|it| self.target(it))?;
                self.draft.write(path, call.input(), call.has("-a"));
                Stream::default()
            }
            "awk" | "gawk" | "jq" | "yq" => return Some(self.with_program(call)),
            program if is_among(program, READERS) => {
                let options = call.options(if program == "cut" { "-d -f -c -b" } else { "" });
                self.operands_or_input(call, &options.operands);
                let compares = is_among(program, "cmp diff");
                return Some(Done::unknown(Status::answer((!compares).then_some(true))));
            }
            _ => return None,
        };
        Some(Done { output, ..Done::default() })
    }

    pub(super) fn operands_or_input(&mut self, call: &Call<'_>, names: &[&str]) -> Stream {
        let mut all = Stream::default();
        for name in if names.is_empty() { &["-"] } else { names } {
            let next = match call.plumbing.input {
                Some(input) if matches!(*name, "-" | "/dev/stdin") => input.clone(),
                _ => self.read(name, call.plumbing.wants_output),
            };
            all.text.push_str(if self.spend(next.text.len()) { &next.text } else { UNKNOWN });
            all.wholes.extend(next.wholes);
        }
        all
    }

    /// Those whose first operand is a program of their own.
    fn with_program(&mut self, call: &Call<'_>) -> Done {
        let is_awk = call.program.ends_with("awk");
        let options = call.options(if is_awk { "-F -v -f -i" } else { "-f" });
        let mut operands = &options.operands[..];
        if call.program == "yq" && operands.first().is_some_and(|it| is_among(it, "e eval")) {
            operands = &operands[1..];
        }
        // A name and a value follow each of these.
        let skipped = 2 * options.values("--arg --argjson").len() + usize::from(!options.has("-f"));
        for name in operands.iter().skip(skipped) {
            self.read(name, false);
            if let Some(path) = self.subject(name).filter(|_| options.has("-i --inplace")) {
                self.draft.write(path, UNKNOWN, false);
            }
        }
        Done::unknown(Status::answer(None))
    }
}

impl Stream {
    /// It still holds whole what it did only if nothing was left out.
    pub(super) fn filtered(self, filter: impl FnOnce(&str) -> Option<String>) -> Self {
        match is_known(&self.text).then(|| filter(&self.text)).flatten() {
            Some(text) if text == self.text => self,
            text => Self { text: text.unwrap_or(UNKNOWN.into()), wholes: Vec::new() },
        }
    }
}

fn some_lines(is_head: bool, options: &Options<'_>, text: &str) -> Option<String> {
    // In `head -20` each digit has been read as a flag.
    let digits: String = options.flags.iter().map(|it| &it.0[1..]).collect();
    let count =
        options.value("-n --lines").unwrap_or(if digits.is_empty() { "10" } else { &digits });
    let number: usize = count.trim_start_matches(['+', '-']).parse().ok()?;
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let (from_start, from_end) = (number.min(lines.len()), lines.len().saturating_sub(number));
    let kept = match (is_head, count.chars().next()?) {
        _ if options.operands.len() > 1 => return None,
        (true, '-') => &lines[..from_end],
        (true, _) => &lines[..from_start],
        (false, '+') => &lines[number.saturating_sub(1).min(lines.len())..],
        (false, _) => &lines[from_end..],
    };
    Some(kept.concat())
}

fn sorted(options: &Options<'_>, text: &str) -> Option<String> {
    let mut lines: Vec<&str> = text.lines().collect();
    lines.sort_unstable();
    if options.has("-u") {
        lines.dedup();
    }
    if options.has("-r") {
        lines.reverse();
    }
    options.has_only("-r -u").then(|| lines.iter().flat_map(|it| [it, "\n"]).collect())
}
