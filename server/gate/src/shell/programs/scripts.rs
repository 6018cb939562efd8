//! The scripts of package.json, and other runners' tasks, which are known by their names alone.

use forewarn_base::shell_word;
use serde_json::Value;

use super::Call;
use crate::shell::options::Options;
use crate::shell::text::is_among;
use crate::shell::walk::{Done, Plumbing, Walker};

const VALUED: &str = "-C -F -w --prefix --dir --cwd --filter --workspace";
/// What package managers do themselves, whatever scripts there are.
const OWN_VERBS: &str = "add audit cache ci config create dedupe i info init install link list login ls \
    npm outdated pack pm publish remove rm uninstall up update upgrade version view why workspaces";

impl Walker<'_> {
    pub(super) fn package_script(&mut self, call: &Call<'_>) -> Option<Done> {
        if let Some(names) = task_names(call) {
            return Some(self.follow(call, &names, |_| Done::default()));
        } else if !is_among(call.program, "npm pnpm yarn bun") {
            return None;
        }
        // For pnpm, `-w` is the workspace's top.
        let valued = if call.program == "npm" { VALUED.into() } else { VALUED.replace("-w ", "") };
        let (mut options, mut rest) = Options::leading(call.args, &valued);
        let is_in_workspace = rest.first()? == "workspace";
        rest = rest.get(if is_in_workspace { 2 } else { 0 }..)?;
        let is_run = is_among(rest.first()?, "run run-script");
        if is_run {
            let more;
            (more, rest) = Options::leading(&rest[1..], &valued);
            options.flags.extend(more.flags);
        }
        let (name, args) = rest.split_first()?;
        let name = if name == "t" { "test" } else { name };
        let is_own = match call.program {
            "npm" => !is_among(name, "test start stop restart"),
            "bun" => is_among(name, OWN_VERBS) || is_among(name, "test build"),
            _ => is_among(name, OWN_VERBS),
        };
        if is_own && !is_run {
            return None;
        }
        // Only npm takes flags of its own after the name, up to `--`.
        let own = args.iter().position(|it| it == "--");
        if call.program == "npm" {
            options.flags.extend(Options::of(&args[..own.unwrap_or(args.len())], VALUED).flags);
        }
        let args: Vec<&String> = args.iter().filter(|it| *it != "--").collect();
        Some(self.subshell(|walker| {
            let workspace = options
                .value("-F -w --filter --workspace")
                .filter(|it| it.contains('/') || call.program == "npm");
            if let Some(dir) = options.value("-C --prefix --dir --cwd").or(workspace) {
                walker.change_dir(Some(dir));
            }
            let is_elsewhere =
                is_in_workspace || workspace.is_none() && options.has("-F -r --filter");
            let scripts = (!is_elsewhere).then(|| walker.scripts_named(name)).flatten();
            let words = |start: &str| {
                args.iter().fold(start.to_owned(), |text, it| text + " " + &shell_word(it))
            };
            walker.follow(call, &[name], |walker| {
                // Without such a script, the name may be that of an installed program.
                let scripts = scripts.unwrap_or([None, Some(shell_word(name)), None]);
                let [before, main, after] = scripts;
                let all = [before, main.as_deref().map(words), after].into_iter().flatten();
                let text = all.map(|it| format!("({it}\n)")).collect::<Vec<_>>().join(" && ");
                walker.text(&text, Plumbing::default())
            })
        }))
    }

    /// The script between its `pre` and `post` ones. It moves to the package's folder.
    fn scripts_named(&mut self, name: &str) -> Option<[Option<String>; 3]> {
        self.path(".").filter(|dir| self.draft.exists(dir))?;
        let dir = self.folder_with("package.json")?;
        let manifest: Value =
            serde_json::from_str(&self.text_of(&dir.join("package.json"))?).ok()?;
        let script =
            |prefix| Some(manifest["scripts"][format!("{prefix}{name}")].as_str()?.to_owned());
        let scripts = Some(["pre", "", "post"].map(script)).filter(|it| it[1].is_some())?;
        self.scope.dir = Some(dir);
        Some(scripts)
    }
}

fn task_names<'a>(call: &Call<'a>) -> Option<Vec<&'a str>> {
    let options = call.options("-f -d -t -p -F --filter --justfile --target --targets --projects");
    let names = match (call.program, &options.operands[..]) {
        (_, _) if options.has("-l --list --list-all --summary") => return None,
        ("nx", _) if options.has("-t --target --targets") => {
            options.values("-t --target --targets")
        }
        ("deno", ["task", name, ..])
        | ("composer" | "mise" | "hatch" | "lerna" | "nx", ["run" | "run-script", name, ..])
        | ("composer", [name @ ("test" | "lint"), ..])
        | ("just" | "poe" | "nx", [name, ..]) => vec![*name],
        ("turbo", ["run", names @ ..])
        | ("turbo" | "task" | "invoke" | "mage" | "run-s" | "run-p" | "npm-run-all", names) => {
            names.to_vec()
        }
        _ => return None,
    };
    Some(names).filter(|it| !it.is_empty())
}
