//! PowerShell's commonest cmdlets, as the POSIX commands that do the same.

use super::Call;
use crate::shell::text::{UNKNOWN, is_among};
use crate::shell::walk::{Done, Walker};

const SWITCHES: &str = "force recurse append nonewline raw whatif passthru wait simplematch";

struct Parameters<'a> {
    named: Vec<(String, &'a str)>,
    positional: std::vec::IntoIter<&'a str>,
}

impl<'a> Parameters<'a> {
    fn of(args: &'a [String]) -> Self {
        let (mut named, mut positional, mut args) = (Vec::new(), Vec::new(), args.iter());
        while let Some(arg) = args.next() {
            let name = arg.strip_prefix('-').filter(|it| it.starts_with(char::is_alphabetic));
            match name.map(str::to_lowercase) {
                Some(name) if is_among(&name, SWITCHES) || name.contains(':') || name.len() < 3 => {
                    named.push((name, ""))
                }
                Some(name) => named.push((name, args.next().map_or("", String::as_str))),
                None => positional.push(arg.as_str()),
            }
        }
        Self { named, positional: positional.into_iter() }
    }

    fn get(&self, names: &str) -> Option<&'a str> {
        self.named.iter().find(|it| is_among(&it.0, names)).map(|it| it.1)
    }

    /// By its name, or else by its place.
    fn take(&mut self, names: &str) -> Option<&'a str> {
        self.get(names).or_else(|| self.positional.next())
    }
}

impl Walker<'_> {
    pub(super) fn cmdlet(&mut self, call: &Call<'_>) -> Option<Done> {
        const PATH: &str = "path literalpath filepath";
        if !self.scope.is_powershell {
            return None;
        }
        let (name, mut given) = (call.program.to_lowercase(), Parameters::of(call.args));
        let mut argv = match name.as_str() {
            _ if given.get("whatif").is_some() => return Some(Done::default()),
            "write-output" | "echo" | "write" => {
                let is_computed =
                    call.args.iter().skip(1).any(|it| it == "+" || it.starts_with('-'));
                let text = if is_computed { UNKNOWN.into() } else { call.args.join("\n") };
                return Some(Done::printing(text + "\n"));
            }
            "set-content" | "add-content" | "out-file" | "tee-object" | "clear-content" | "ac" => {
                let path = given.take(PATH).and_then(|it| self.target(it));
                let values: Vec<&str> = given
                    .get("value inputobject")
                    .into_iter()
                    .chain(given.positional.by_ref())
                    .collect();
                let mut text = match &values[..] {
                    _ if name == "clear-content" => String::new(),
                    [] => call.input().to_owned(),
                    values => values.join("\n") + "\n",
                };
                if given.get("nonewline").is_some() && text.ends_with('\n') {
                    text.pop();
                }
                let appends = name.starts_with('a') || given.get("append").is_some();
                path.into_iter().for_each(|path| self.draft.write(path, &text, appends));
                return Some(Done::default());
            }
            "new-item" | "ni" => {
                let parts = given.take(PATH).into_iter().chain(given.get("name"));
                let path = self.target(&parts.collect::<Vec<_>>().join("/"))?;
                match given.get("itemtype type") {
                    Some(kind) if kind.eq_ignore_ascii_case("directory") => {
                        self.draft.add_folder(&path)
                    }
                    _ => self.draft.write(path, given.get("value").unwrap_or_default(), false),
                }
                return Some(Done::default());
            }
            "rename-item" | "ren" => {
                let (old, new) = (given.take(PATH)?, given.take("newname")?);
                let new = self.path(old)?.with_file_name(new);
                return Some(self.as_posix(call, &["mv", old, new.to_str()?]));
            }
            "invoke-expression" | "iex" => {
                return Some(
                    self.text(given.take("command").unwrap_or(call.input()), call.plumbing),
                );
            }
            "invoke-webrequest" | "iwr" => vec!["curl", "-o", given.get("outfile")?],
            "set-location" | "sl" | "cd" => vec!["cd"],
            "push-location" => vec!["pushd"],
            "pop-location" => vec!["popd"],
            "get-content" | "gc" | "type" | "cat" => {
                match given.get("totalcount head first tail last") {
                    Some(count) => vec!["head", "-n", count],
                    None => vec!["cat"],
                }
            }
            "select-string" | "sls" => vec!["grep", "-n", "-e", given.take("pattern")?],
            "remove-item" | "ri" | "del" | "erase" | "rd" | "rm" => vec!["rm"],
            "copy-item" | "copy" | "cpi" | "cp" => vec!["cp"],
            "move-item" | "move" | "mi" | "mv" => vec!["mv"],
            "if" | "else" | "elseif" | "foreach" | "try" | "catch" | "finally" | "dir" | "%"
            | "?" => vec!["ls", "-l"],
            _ if name.split_once('-').is_some_and(|it| is_among(it.0, LOOKING_VERBS)) => {
                vec!["ls", "-l"]
            }
            _ => return None,
        };
        argv.extend(given.get(PATH));
        argv.extend(given.positional.by_ref());
        argv.extend(given.get("destination"));
        Some(self.as_posix(call, &argv))
    }

    fn as_posix(&mut self, call: &Call<'_>, argv: &[&str]) -> Done {
        let argv: Vec<String> = argv.iter().map(|it| it.replace('\\', "/")).collect();
        self.scope.is_powershell = false;
        let done = self.run_for(call, &argv);
        self.scope.is_powershell = true;
        done
    }
}

const LOOKING_VERBS: &str = "foreach format get measure out resolve select sort test where write";
