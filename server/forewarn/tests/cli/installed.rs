//! What packages and commit hooks ask of the program.

use crate::project::{DROP, ORDERS, Project, SAFE, WIDEN, assert_has, each};

#[test]
fn each_shell_gets_its_completions() {
    let project = Project::new(&[]);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let run = project.run(&format!("completions {shell}"));
        assert_eq!(run.status, 0, "{}", run.stderr);
        assert_has(&run.stdout, "new-migration");
        assert_has(&run.stdout, "fail-on");
    }
    assert_has(&project.run("completions bash").stdout, "table-rewrite");
    assert_has(&project.error("completions csh"), "bash, elvish, fish, powershell, zsh");
}

#[test]
fn among_narrows_what_is_judged_and_passes_over_other_files() {
    let project = Project::with_history(&[ORDERS, DROP]);
    project.write("app.py", "");
    project.write("report.sql", "SELEC 1;\n");
    project.commit();
    let judged = |paths: &str| {
        let report = project.json(&format!("check --among {paths}"));
        each(&report["findings"], "path").join(" ")
    };
    assert_eq!(judged("app.py report.sql gone.sql"), "");
    assert_eq!(project.run("check --among app.py").stdout, "Nothing was judged.\n");
    assert_eq!(judged("db/1.sql db/2.sql"), "db/2.sql");
    project.write("db/3.sql", WIDEN);
    project.write("db/4.sql", SAFE);
    assert_eq!(judged("app.py db/2.sql db/3.sql"), "db/3.sql");
    assert_eq!(judged("db/4.sql"), "");
    assert_eq!(judged("db"), "db/3.sql");
    assert_eq!(judged("--all db/2.sql"), "db/2.sql");
}

#[cfg(unix)]
#[test]
fn init_names_the_copy_in_the_project_and_any_copy_undoes_it() {
    use std::process::Command;

    use crate::project::Run;

    let packaged = "web/node_modules/forewarn-linux-x64/forewarn";
    let installs = [
        (".venv/bin/forewarn", ".venv/bin/forewarn"),
        (packaged, "web/node_modules/.bin/forewarn"),
    ];
    for (binary, command) in installs {
        let project = Project::with_history(&[ORDERS]);
        project.write(".gitignore", ".venv\nnode_modules\n");
        project.commit();
        project.script(command, "");
        project.script(binary, "");
        // Copied by another process: a file that one of our threads has open cannot be run.
        let copy = r#"ln -f "$0" "$1" 2>/dev/null || cp "$0" "$1""#;
        let mut shell = Command::new("sh");
        shell.args(["-c", copy, env!("CARGO_BIN_EXE_forewarn")]).arg(project.path(binary));
        assert!(shell.status().unwrap().success());
        let before = project.list("");

        let mut init = project.command(project.path(binary).to_str().unwrap());
        let run = Run::of(init.args(["init", "--yes", "claude-code,codex,cursor,opencode"]));
        assert_eq!(run.status, 0, "{}", run.stderr);
        assert!(!run.stdout.contains("not on PATH"), "{}", run.stdout);
        for (file, text) in [
            (".claude/settings.json", format!("PROJECT_DIR\\\"/{command} hook claude-code")),
            (".codex/hooks.json", format!("pwd)\\\"/{command} hook codex")),
            (".cursor/hooks.json", format!("\"./{command} hook cursor")),
            (".opencode/plugins/forewarn.js", format!("dirname}}/../../{command}`")),
            (".mcp.json", format!("\"./{command}\"")),
            (".codex/config.toml", format!("\"./{command}\"")),
            (".cursor/mcp.json", format!("\"${{workspaceFolder}}/{command}\"")),
            ("opencode.json", format!("\"./{command}\"")),
        ] {
            assert_has(&project.read(file), &text);
        }
        assert!(!Run::of(&mut init).stdout.contains("own way"));

        assert_eq!(project.run("init --undo --yes").status, 0);
        let mut after = project.list("");
        after.retain(|it| it != ".forewarn");
        assert_eq!(after, before);
    }
}
