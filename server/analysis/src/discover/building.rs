//! The files that build, check and deploy a project, and the commands that they offer.

use std::path::Path;

use forewarn_base::name_of;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::stack::{Manifest, Manifests};
use super::tree::offset_in;
use super::{Place, Tree};
use crate::paths::{extension_of, folder_of, is_among, is_static};

/// A kind, a tool, and its files. A `*` stands for anything, and a `/` ends a folder.
const FILES: [(&str, &str, &str); 51] = [
    ("ci", "GitHub Actions", ".github/workflows/"),
    ("ci", "GitLab CI", ".gitlab-ci.yml"),
    ("ci", "CircleCI", ".circleci/"),
    ("ci", "Jenkins", "Jenkinsfile"),
    ("ci", "Travis CI", ".travis.yml"),
    ("ci", "Azure Pipelines", "azure-pipelines*.yml"),
    ("ci", "Bitbucket Pipelines", "bitbucket-pipelines.yml"),
    ("ci", "Buildkite", ".buildkite/"),
    ("ci", "Drone", ".drone.yml"),
    ("ci", "Woodpecker", ".woodpecker.yml .woodpecker/"),
    ("ci", "Forgejo Actions", ".forgejo/workflows/ .gitea/workflows/"),
    ("ci", "Cloud Build", "cloudbuild.yaml"),
    ("deployment", "Docker", "Dockerfile Dockerfile.* *.Dockerfile *.dockerfile Containerfile"),
    (
        "deployment",
        "Docker Compose",
        "docker-compose*.yml docker-compose*.yaml compose*.yml compose*.yaml",
    ),
    ("deployment", "Helm", "Chart.yaml"),
    ("deployment", "Kubernetes", "kustomization.yaml skaffold.yaml k8s/ kubernetes/"),
    ("deployment", "Terraform", "*.tf"),
    ("deployment", "Pulumi", "Pulumi.yaml"),
    ("deployment", "AWS CDK", "cdk.json"),
    ("deployment", "Serverless", "serverless.yml serverless.yaml"),
    ("deployment", "Procfile", "Procfile"),
    ("deployment", "Fly.io", "fly.toml"),
    ("deployment", "Vercel", "vercel.json"),
    ("deployment", "Netlify", "netlify.toml"),
    ("deployment", "Render", "render.yaml"),
    ("deployment", "Railway", "railway.json railway.toml"),
    ("deployment", "Cloudflare Workers", "wrangler.toml wrangler.json wrangler.jsonc"),
    ("deployment", "Capistrano", "Capfile"),
    ("deployment", "Ansible", "ansible.cfg"),
    ("deployment", "Vagrant", "Vagrantfile"),
    ("deployment", "GoReleaser", ".goreleaser.yml .goreleaser.yaml"),
    ("build", "Make", "Makefile GNUmakefile makefile"),
    ("build", "just", "justfile Justfile"),
    ("build", "Task", "Taskfile.yml Taskfile.yaml"),
    ("build", "Rake", "Rakefile"),
    ("build", "CMake", "CMakeLists.txt"),
    ("build", "Bazel", "MODULE.bazel WORKSPACE WORKSPACE.bazel"),
    ("build", "Nix", "flake.nix"),
    ("build", "Maven", "pom.xml"),
    ("build", "Gradle", "build.gradle build.gradle.kts"),
    ("build", "sbt", "build.sbt"),
    ("build", "Cargo", "Cargo.toml"),
    ("build", "Go modules", "go.mod go.work"),
    ("build", "Node.js", "package.json pnpm-workspace.yaml"),
    ("build", "Python packaging", "pyproject.toml setup.py tox.ini noxfile.py"),
    ("build", "Composer", "composer.json"),
    ("build", "MSBuild", "*.sln *.csproj *.fsproj"),
    ("build", "Mix", "mix.exs"),
    ("build", "Turborepo", "turbo.json"),
    ("build", "Vite", "vite.config.*"),
    ("build", "webpack", "webpack.config.*"),
];
const PURPOSES: [&str; 4] = ["build", "test", "lint", "typecheck"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BuildFile {
    pub path: String,
    /// `build`, `ci` or `deployment`.
    pub kind: String,
    pub tool: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    /// `build`, `test`, `lint` or `typecheck`.
    pub purpose: String,
    pub command: String,
    /// Where to run it.
    pub dir: String,
    #[serde(flatten)]
    pub place: Place,
}

/// By tool, and then the shallowest first.
pub fn build_files(tree: &Tree<'_>) -> Vec<BuildFile> {
    let tool = |path: &Path| FILES.iter().position(|it| it.2.split(' ').any(|it| fits(it, path)));
    let may_build = |path: &&Path| {
        let is_source = is_among("md mdx png svg tsx py go rs rb java", extension_of(path));
        (!is_source || is_among("setup.py noxfile.py", name_of(path)))
            && !folder_of(path).ends_with(".devcontainer")
            && !tree.is_namesake(path)
            && !is_static(tree.inside(path))
    };
    let mut all: Vec<(usize, &Path)> = (tree.own_paths().filter(may_build))
        .filter_map(|it| Some((tool(tree.inside(it))?, it)))
        .collect();
    all.sort_by_key(|(tool, path)| (*tool, path.iter().count()));
    let file = |(at, path): (usize, &Path)| {
        let (kind, tool, _) = FILES[at];
        BuildFile { path: tree.spell(path), kind: kind.into(), tool: tool.into() }
    };
    all.into_iter().map(file).collect()
}

fn fits(pattern: &str, path: &Path) -> bool {
    let name = name_of(path);
    match (pattern.strip_suffix('/'), pattern.split_once('*')) {
        (Some(folder), _) => {
            is_among("yml yaml", extension_of(path))
                && path.ancestors().any(|it| it.ends_with(folder))
        }
        (_, Some((start, end))) => {
            name.starts_with(start) && name.ends_with(end) && !name.ends_with("ignore")
        }
        _ => name == pattern,
    }
}

/// What builds and checks each package, the shallowest first. None of it is run.
pub fn commands(tree: &Tree<'_>) -> Vec<Task> {
    let (manifests, mut all) = (Manifests::of(tree), Vec::new());
    let mut add = |path: &Path, text: &str, offers: Vec<Offer>| {
        all.extend(offers.into_iter().map(|(purpose, command, offset)| {
            let (dir, place) = (tree.spell(folder_of(path)), tree.place(path, text, offset));
            (path.iter().count(), Task { purpose: purpose.into(), command, dir, place })
        }));
    };
    for path in tree.own_paths() {
        let program = match name_of(path) {
            "Makefile" | "GNUmakefile" | "makefile" => "make",
            "justfile" | "Justfile" => "just",
            "manage.py" if !tree.is_namesake(path) => {
                add(path, "", vec![("test", "python manage.py test".into(), 0)]);
                continue;
            }
            _ => continue,
        };
        let text = tree.text(path);
        add(path, &text, targets(program, &text));
    }
    for manifest in &manifests.all {
        add(&manifest.path, &manifest.text, offers(tree, &manifests, manifest));
    }
    all.sort_by_cached_key(|(depth, it)| (*depth, it.dir.clone()));
    all.dedup_by(|a, b| (&a.1.dir, &a.1.command) == (&b.1.dir, &b.1.command));
    all.into_iter().map(|it| it.1).collect()
}

/// A purpose, a command, and where its file shows it.
type Offer = (&'static str, String, usize);

fn targets(program: &str, text: &str) -> Vec<Offer> {
    let target = |purpose: &'static str| {
        let is_it = |line: &&str| {
            line.strip_prefix(purpose)
                .is_some_and(|it| it.starts_with(':') && !it.starts_with(":="))
        };
        let line = text.lines().find(is_it)?;
        Some((purpose, format!("{program} {purpose}"), offset_in(text, line)))
    };
    PURPOSES.into_iter().filter_map(target).collect()
}

fn offers(tree: &Tree<'_>, manifests: &Manifests<'_>, manifest: &Manifest) -> Vec<Offer> {
    let (folder, name) = (manifest.folder(), name_of(&manifest.path));
    let beside = |it: &str| tree.has(&folder.join(it));
    let is_member = || tree.folders_over(folder).any(|it| tree.has(&it.join(name)));
    let pair = |program: &str, build: &str, test: &str| {
        vec![("build", format!("{program} {build}"), 0), ("test", format!("{program} {test}"), 0)]
    };
    let tests = |command: &str| vec![("test", command.to_owned(), 0)];
    let lock = manifests.lock_of(manifest);
    let lock = lock.as_deref().map_or("", name_of);
    match name {
        "package.json" => scripts(&manifest.text, lock),
        "go.mod" => pair("go", "build ./...", "test ./..."),
        "Cargo.toml" if !is_member() => pair("cargo", "build", "test"),
        "pom.xml" if !is_member() => {
            pair(if beside("mvnw") { "./mvnw" } else { "mvn" }, "package", "test")
        }
        "build.gradle" | "build.gradle.kts" if !is_member() => {
            pair(if beside("gradlew") { "./gradlew" } else { "gradle" }, "build", "test")
        }
        "mix.exs" => pair("mix", "compile", "test"),
        _ if name.ends_with("proj") => pair("dotnet", "build", "test"),
        _ if manifest.declares("pytest") && folder == folder_of(&manifest.path) => {
            tests(match lock {
                "uv.lock" => "uv run pytest",
                "poetry.lock" => "poetry run pytest",
                "Pipfile.lock" => "pipenv run pytest",
                _ => "pytest",
            })
        }
        _ if manifest.declares("rspec") || manifest.declares("rspec-rails") => {
            tests("bundle exec rspec")
        }
        "Gemfile" if beside("bin/rails") => tests("bin/rails test"),
        _ if manifest.declares("phpunit/phpunit") => tests("vendor/bin/phpunit"),
        _ => Vec::new(),
    }
}

fn scripts(text: &str, lock: &str) -> Vec<Offer> {
    let root = serde_json::from_str::<Value>(text).unwrap_or_default();
    let program = ["pnpm", "yarn", "bun"].into_iter().find(|it| lock.starts_with(it));
    let start = text.find("\"scripts\"").unwrap_or(0);
    let script = |purpose: &'static str| {
        // `npm init` writes a test script that only fails.
        root["scripts"][purpose].as_str().filter(|it| !it.contains("no test specified"))?;
        let offset = start + text[start..].find(&format!("\"{purpose}\""))?;
        Some((purpose, format!("{} run {purpose}", program.unwrap_or("npm")), offset))
    };
    PURPOSES.into_iter().filter_map(script).collect()
}
