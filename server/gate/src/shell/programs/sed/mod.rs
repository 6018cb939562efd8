//! `sed` and `perl -p`, applied to the text that they would get.

mod script;
mod stream;

use self::script::Script;
use super::Call;
use super::pattern::Flavour;
use crate::shell::options::Options;
use crate::shell::text::{UNKNOWN, is_known};
use crate::shell::walk::{Done, Walker};

impl Walker<'_> {
    pub(super) fn sed(&mut self, call: &Call<'_>) -> Option<Done> {
        let is_perl = match call.program {
            "sed" => false,
            "perl" | "ruby" => true,
            _ => return None,
        };
        let (args, is_in_place) = without_in_place(call.args, is_perl);
        let valued = if is_perl { "-e -E -M -I" } else { "-e -f --expression --file" };
        let mut options = Options::of(&args, valued);
        if is_perl && !options.has("-p -n") {
            return None;
        }
        let mut source = options.values(if is_perl { "-e -E" } else { "-e --expression" });
        if source.is_empty() && !options.has("-f --file") && !options.operands.is_empty() {
            source.push(options.operands.remove(0));
        }
        let script = || match call.program {
            "sed" => script_of_sed(&source.join("\n"), &options),
            "perl" if options.has_only("-p -e -E -w -0 -7") => {
                Script::parse(&source.join(";"), Flavour::Perl, false, options.has("-0"))
            }
            _ => None,
        };
        if !is_in_place {
            let stream = self.operands_or_input(call, &options.operands);
            let output = stream.filtered(|text| script()?.apply(text, &mut self.budget));
            return Some(Done { output, ..Done::default() });
        }
        let script = script();
        for path in Vec::from_iter(options.operands.iter().filter_map(|it| self.subject(it))) {
            let old = self.text_of(&path).unwrap_or(UNKNOWN.into());
            let script = script.as_ref().filter(|_| is_known(&old));
            match script.and_then(|it| it.apply(&old, &mut self.budget)) {
                // Of many files, most are only searched.
                Some(new) if new == old && options.operands.len() > 1 => {}
                Some(new) => self.draft.rewrite(path, &old, &new),
                None => self.draft.write(path, UNKNOWN, false),
            }
        }
        Some(Done::default())
    }
}

fn script_of_sed(source: &str, options: &Options<'_>) -> Option<Script> {
    const UNDERSTOOD: &str = "-e -E -r -n -s -u -z --expression --regexp-extended --quiet --silent";
    let is_extended = options.has("-E -r --regexp-extended");
    let flavour = if is_extended { Flavour::Extended } else { Flavour::Basic };
    let (is_quiet, is_whole) = (options.has("-n --quiet --silent"), options.has("-z"));
    options.has_only(UNDERSTOOD).then(|| Script::parse(source, flavour, is_quiet, is_whole))?
}

/// The suffix of `-i` is attached, but on BSD it is the next word.
fn without_in_place(args: &[String], is_perl: bool) -> (Vec<String>, bool) {
    let (mut kept, mut is_in_place) = (Vec::new(), false);
    let mut args = args.iter().peekable();
    while let Some(arg) = args.next() {
        let cluster = arg.strip_prefix('-').and_then(|it| it.split_once('i'));
        let cluster = cluster.filter(|it| it.0.chars().all(|it| "nErsuzplaw07".contains(it)));
        if let Some((before, suffix)) = cluster {
            kept.extend((!before.is_empty()).then(|| format!("-{before}")));
            let is_suffix = |it: &&String| it.is_empty() || it.starts_with('.') && it.len() < 9;
            args.next_if(|it| !is_perl && suffix.is_empty() && is_suffix(it) && !it.contains('/'));
        } else if !arg.starts_with("--in-place") {
            kept.push(arg.clone());
            continue;
        }
        is_in_place = true;
    }
    (kept, is_in_place)
}
