//! Programs that start the command in their arguments.

use super::{Call, program_name};
use crate::shell::options::Options;
use crate::shell::text::{file_name, is_among};
use crate::shell::walk::{Done, Status, Walker};

/// The programs, the words that must follow, and the flags that take a value. In the words, `_`
/// is any one.
const LOCAL: &[(&str, &str, &str)] = &[
    ("sudo doas", "", "-u -g -h -p -C -D --user --group"),
    ("env", "", "-u -C --unset --chdir"),
    ("command builtin exec nohup time setsid caffeinate chronic unbuffer winpty", "", "-o -f"),
    ("cross-env xvfb-run spring sail wsl corepack", "", ""),
    ("nice ionice stdbuf", "", "-n -c -i -o -e"),
    ("timeout gtimeout", "_", "-s -k --signal --kill-after"),
    ("flock gosu", "_", "-w"),
    ("sshpass", "", "-p -f"),
    ("dotenv dotenvx env-cmd", "run", "-e -f -v --env-file"),
    ("dotenv dotenv-cli env-cmd", "", "-e -f -v -c"),
    ("npx pnpx bunx uvx", "", "-p -w --package --workspace --from --with --python --prefix"),
    (
        "npm pnpm yarn bun",
        "exec|dlx|x",
        "-C -F -w --filter --dir --cwd --prefix --package --workspace",
    ),
    ("uv", "tool run", "--from --with"),
    ("uv poetry pipenv pdm rye pipx pixi", "run", UV_VALUED),
    ("conda mamba micromamba", "run", "-n -p --name --prefix --cwd"),
    ("bundle bundler rbenv pyenv asdf composer", "exec", ""),
    ("direnv", "exec _", ""),
    ("doppler railway op infisical devbox foreman", "run", "-c -p -e --config --project --env"),
    ("rustup", "run _", ""),
    ("coverage", "run", "--source --rcfile --include --omit"),
    ("go", "tool", ""),
];
const UV_VALUED: &str = "-C -p -e --with --python --project --directory --package --extra --group \
                         --env-file --spec --with-requirements";

/// In these the command runs somewhere else.
const REMOTE: &[(&str, &str, &str)] = &[
    ("docker podman", "compose exec|run _", DOCKER_VALUED),
    ("docker podman", "container exec _", DOCKER_VALUED),
    ("docker podman docker-compose podman-compose", "exec|run _", DOCKER_VALUED),
    (
        "kubectl oc",
        "exec|run _",
        "-n -c --namespace --container --context --kubeconfig --image --env",
    ),
    ("heroku", "run", "-a -r -e --app --remote"),
    ("ddev lando", "exec", ""),
];
const DOCKER_VALUED: &str = "-e -u -w -v -p -f -l -H --env --user --workdir --volume --publish --file \
    --name --network --net --env-file --project-name --project-directory --profile --entrypoint \
    --platform --mount --context --link --index --label --add-host --memory --cpus";

impl Walker<'_> {
    pub(super) fn wrapper(&mut self, call: &Call<'_>) -> Option<Done> {
        if call.program == "command" && call.options("").has("-v -V") && call.args.len() == 2 {
            return Some(Done::unknown(Status::answer(None)));
        }
        let remote = tool_image(call).or_else(|| wrapped(call, REMOTE));
        let is_remote = remote.is_some();
        let Some((options, rest)) = remote.or_else(|| wrapped(call, LOCAL)) else {
            return started_by_runtime(call).map(|argv| self.run_for(call, &argv));
        };
        if is_among(call.program, "command builtin time") && !rest[0].contains('=') {
            return Some(self.run(rest, call.line, call.plumbing));
        }
        let mut done = self.subshell(|walker| {
            walker.scope.is_remote |= is_remote;
            if let Some(dir) = options.value("-C --chdir --directory --dir --cwd") {
                walker.change_dir(Some(dir));
            }
            let rest = walker.assign(rest);
            match rest {
                [text] if text.contains(' ') => walker.text(text, call.plumbing),
                _ => walker.run(rest, call.line, call.plumbing),
            }
        });
        // Its status is not the command's.
        if is_remote && options.has("-d --detach") || call.program == "heroku" {
            done.status = Status::answer(None);
        }
        Some(done)
    }
}

/// An image or a service that starts the tool that it is named after: `docker run flyway clean`.
fn tool_image<'a>(call: &Call<'a>) -> Option<(Options<'a>, &'a [String])> {
    const TOOLS: &str =
        "atlas dbmate flyway gitleaks goose hadolint liquibase migrate osv-scanner trivy";
    let runs = [
        ("docker podman", "compose run", DOCKER_VALUED),
        ("docker podman docker-compose podman-compose", "run", DOCKER_VALUED),
    ];
    let (options, rest) = wrapped(call, &runs)?;
    let is_program = |it: &String| is_among(it, TOOLS) || is_among(it, "sh bash npm npx python");
    let starts_it = is_among(program_name(&rest[0]), TOOLS) && !rest.get(1).is_some_and(is_program);
    starts_it.then_some((options, rest))
}

/// The wrapper's own flags, and the command.
fn wrapped<'a>(
    call: &Call<'a>,
    table: &[(&str, &str, &str)],
) -> Option<(Options<'a>, &'a [String])> {
    let mut rows = table.iter().filter(|row| is_among(call.program, row.0));
    rows.find_map(|(_, words, valued)| {
        let (mut options, mut rest) = Options::leading(call.args, valued);
        for word in words.split_whitespace() {
            let (next, after) = rest.split_first()?;
            if word != "_" && !word.split('|').any(|it| it == next) {
                return None;
            }
            let more;
            (more, rest) = Options::leading(after, valued);
            options.flags.extend(more.flags);
        }
        (!rest.is_empty() && !options.has("--help --version")).then_some((options, rest))
    })
}

/// The tool that an interpreter or a build system is asked to run, with its arguments.
fn started_by_runtime(call: &Call<'_>) -> Option<Vec<String>> {
    let command = |name: &str, args: &[String]| Some([&[name.to_owned()], args].concat());
    match call.program {
        "python" => {
            let (options, rest) = Options::leading(call.args, "-W -X -c");
            let (name, args) = rest.split_first().filter(|_| !options.has("-c"))?;
            // A module may have the name of a program that does something else.
            let is_tool = options.has("-m") && !is_among(name, "test time base64 patch");
            (is_tool || file_name(name) == "manage.py").then(|| command(name, args))?
        }
        "php" | "ruby" | "symfony" => {
            let (name, args) = Options::leading(call.args, "-d -I -r").1.split_first()?;
            (name == "artisan" || name == "console" || name.contains("bin/"))
                .then(|| command(name, args))?
        }
        "node" | "ts-node" | "tsx" | "bun" => {
            let (name, args) =
                Options::leading(call.args, "-r -P --require --import").1.split_first()?;
            let package = name.rsplit_once("node_modules/")?.1.trim_start_matches(".bin/");
            command(package.split('/').next()?, args)
        }
        "go" if call.args.first()? == "run" => {
            let (name, args) = Options::leading(&call.args[1..], "-tags").1.split_first()?;
            (name.contains("/cmd/") && !name.ends_with(".go")).then(|| command(name, args))?
        }
        "cargo" if call.args.first()? == "sqlx" => Some(call.args.to_vec()),
        "cargo" => {
            let (own, args) = call.args.split_at(call.args.iter().position(|it| it == "--")?);
            let options = Options::of(own, "-p --package --bin --features --manifest-path");
            let name = options.value("--bin").or(options.value("-p --package"));
            options.operands.contains(&"run").then(|| command(name?, &args[1..]))?
        }
        "cross" => command("cargo", call.args),
        _ => None,
    }
}
