//! The projects that are measured: generated ones, and those that are given.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

const CONFIG: &str =
    "[[migrations]]\ndir = \"migrations\"\ndialect = \"postgresql\"\ndb-version = \"17\"\n";
const COLUMNS: &str = "    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    owner_id bigint NOT NULL,
    name text NOT NULL,
    slug varchar(120) NOT NULL,
    description text,
    status text NOT NULL DEFAULT 'new',
    amount numeric(12, 2) NOT NULL DEFAULT 0,
    quantity integer,
    is_active boolean NOT NULL DEFAULT true,
    token uuid,
    settings jsonb,
    due_on date,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz";
const SOURCE_ENDINGS: [&str; 7] = ["ts", "js", "py", "go", "rs", "rb", "java"];

pub struct Project {
    pub title: String,
    pub dir: PathBuf,
    /// The folder of its longest history for PostgreSQL, the only engine that squawk reads.
    pub history: PathBuf,
    /// That history's files, oldest first, with rollbacks before the migration that they undo.
    pub migrations: Vec<PathBuf>,
    /// One of its source files.
    pub source: Option<PathBuf>,
    pub is_generated: bool,
}

impl Project {
    pub fn of(forewarn: &Path, dir: &Path) -> Result<Self> {
        let dir = dir.canonicalize().with_context(|| format!("there is no `{}`", dir.display()))?;
        let check = ["check", "--all", "--format", "json"];
        let output = Command::new(forewarn).args(check).current_dir(&dir).output()?;
        let report: Value = serde_json::from_slice(&output.stdout)
            .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
        let histories = report["histories"].as_array().into_iter().flatten();
        let history = histories
            .filter(|it| it["dialect"] == "postgresql")
            .max_by_key(|it| it["migrations"].as_u64())
            .with_context(|| format!("`{}` has no migrations for PostgreSQL", dir.display()))?;
        let judged = history["judged"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let mut migrations: Vec<PathBuf> =
            judged.filter(|it| it.ends_with(".sql")).map(|it| dir.join(it)).collect();
        migrations.sort_by_key(|it| !it.to_string_lossy().ends_with("down.sql"));
        ensure!(!migrations.is_empty(), "the migrations of `{}` are not SQL", dir.display());
        let name = dir.file_name().unwrap_or_default().display();
        Ok(Self {
            title: format!("{name}, {} migrations", history["migrations"]),
            history: dir.join(history["dir"].as_str().unwrap_or_default()),
            migrations,
            source: tracked_source(&dir),
            dir,
            is_generated: false,
        })
    }

    /// Each file creates a table of 14 columns and an index, and alters an older table.
    pub fn with_history(scratch: &Path, length: usize) -> Result<Self> {
        let migration = |at: usize| {
            format!(
                "{}CREATE INDEX items_{at}_owner_id_idx ON items_{at} (owner_id);\n\n\
                 ALTER TABLE items_{} ADD COLUMN extra_{at} text;\n",
                table(&format!("items_{at}")),
                at.div_ceil(2),
            )
        };
        Self::generated(scratch, &format!("{length} migrations"), (1..=length).map(migration))
    }

    /// Each file makes a table with a foreign key, alters an older one, and has a rollback. One in
    /// twenty also makes a view, and on PostgreSQL a type and a column under a guard.
    pub fn with_rollbacks(scratch: &Path, dialect: &str, length: usize) -> Result<Self> {
        let both_ways = |at: usize| {
            let older = at.div_ceil(2);
            let mut up = format!(
                "CREATE TABLE t{at} (id bigint PRIMARY KEY, name varchar(80), parent bigint,\n  \
                 CONSTRAINT t{at}_parent FOREIGN KEY (parent) REFERENCES t{older} (id));\n\
                 CREATE INDEX t{at}_name ON t{at} (name);\n\
                 ALTER TABLE t{older} ADD COLUMN extra_{at} text;\n"
            );
            let mut down = String::new();
            if at.is_multiple_of(20) {
                up += &format!("CREATE VIEW v{at} AS SELECT id, name FROM t{at};\n");
                down += &format!("DROP VIEW v{at};\n");
            }
            if at.is_multiple_of(20) && dialect == "postgresql" {
                up += &format!(
                    "CREATE TYPE k{at} AS ENUM ('a');\nDO $$ BEGIN\n  \
                     IF NOT EXISTS (SELECT FROM information_schema.columns\n    \
                     WHERE table_name = 't{at}' AND column_name = 'kind')\n  \
                     THEN ALTER TABLE t{at} ADD kind k{at}; END IF;\nEND $$;\n"
                );
                down += &format!("ALTER TABLE t{at} DROP kind;\nDROP TYPE k{at};\n");
            }
            (
                up,
                down + &format!(
                    "ALTER TABLE t{older} DROP COLUMN extra_{at};\nDROP TABLE t{at};\n"
                ),
            )
        };
        let title = format!("{length} for {dialect}");
        let project = Self::generated(scratch, &title, (1..=length).map(|at| both_ways(at).0))?;
        let config = format!("[[migrations]]\ndir = \"migrations\"\ndialect = \"{dialect}\"\n");
        fs::write(project.dir.join("forewarn.toml"), config)?;
        for at in 1..=length {
            fs::write(project.history.join(format!("{at:05}_step.down.sql")), both_ways(at).1)?;
        }
        Ok(project)
    }

    /// Modules that import each other and query a table, one of whose columns is renamed.
    pub fn with_code(scratch: &Path, files: usize) -> Result<Self> {
        let migrations = [table("items"), "ALTER TABLE items RENAME due_on TO due;\n".into()];
        let project = Self::generated(scratch, &format!("{files} source files"), migrations)?;
        for at in 0..files {
            let folder = project.dir.join(format!("src/part_{}", at / 50));
            fs::create_dir_all(&folder)?;
            fs::write(folder.join(format!("module_{at}.ts")), module(at))?;
        }
        Ok(project)
    }

    /// The three ways in which a data migration is written.
    pub fn with_rows(scratch: &Path, count: usize) -> Result<Vec<Self>> {
        const TARGET: &str = "items (owner_id, name, slug)";
        let values = |at| format!("({at}, 'Item {at}', 'item-{at}')");
        let project = |form: &str, head: &str, row: &dyn Fn(usize) -> String, tail: &str| {
            let texts = [table("items"), head.to_owned()];
            let project = Self::generated(scratch, &format!("{count} rows {form}"), texts)?;
            // Row by row: a child's peak memory starts at that of this process.
            let file = fs::File::options().append(true).open(&project.migrations[1])?;
            let mut file = BufWriter::new(file);
            (1..count).try_for_each(|at| writeln!(file, "{}", row(at)))?;
            writeln!(file, "{tail}")?;
            file.flush()?;
            Ok(project)
        };
        let (insert, copy) =
            (format!("INSERT INTO {TARGET} VALUES"), format!("COPY {TARGET} FROM stdin;\n"));
        let (statement, copied) =
            (|at| format!("{insert} {};", values(at)), |at| format!("{at}\tItem\titem-{at}"));
        [
            project("in one INSERT", &insert, &|at| values(at) + ",", &(values(count) + ";")),
            project("with an INSERT each", "", &statement, &statement(count)),
            project("in a COPY", &copy, &copied, &(copied(count) + "\n\\.")),
        ]
        .into_iter()
        .collect()
    }

    /// As projects are kept: on a branch, while the default branch has gained a migration. A check
    /// then compares the two.
    pub fn commit(&self) -> Result<()> {
        let git = |args: &str| {
            let mut git = Command::new("git");
            git.args(["-c", "user.name=Bench", "-c", "user.email=bench@example.com"]);
            let status = git.args(args.split(' ')).current_dir(&self.dir).status();
            ensure!(status.context("git did not start")?.success(), "`git {args}` failed");
            Ok(())
        };
        let commit = ["add .", "commit --quiet --no-gpg-sign --no-verify -m more"];
        git("init --quiet --initial-branch=main")?;
        commit.into_iter().try_for_each(git)?;
        let theirs = format!("{:05}_theirs.up.sql", self.migrations.len() + 1);
        fs::write(self.history.join(theirs), table("theirs"))?;
        commit.into_iter().try_for_each(git)?;
        git("checkout --quiet -b work HEAD~")
    }

    /// So that each run reads every file. A given project keeps what it has.
    pub fn forget_cache(&self) -> Result<()> {
        let state = self.dir.join(".forewarn");
        if self.is_generated && state.exists() {
            fs::remove_dir_all(state)?;
        }
        Ok(())
    }

    fn generated(
        scratch: &Path,
        title: &str,
        texts: impl IntoIterator<Item = String>,
    ) -> Result<Self> {
        let dir = scratch.join(title.replace(' ', "-"));
        let (history, mut migrations) = (dir.join("migrations"), Vec::new());
        fs::create_dir_all(&history)?;
        fs::write(dir.join("forewarn.toml"), CONFIG)?;
        for (text, number) in texts.into_iter().zip(1..) {
            let path = history.join(format!("{number:05}_step.up.sql"));
            fs::write(&path, text)?;
            migrations.push(path);
        }
        Ok(Self { title: title.into(), dir, history, migrations, source: None, is_generated: true })
    }
}

fn table(name: &str) -> String {
    format!("CREATE TABLE {name} (\n{COLUMNS}\n);\n\n")
}

fn module(at: usize) -> String {
    let (parent, column) = (at / 2, if at.is_multiple_of(100) { "due_on" } else { "name" });
    let import =
        format!("import {{ load{parent} }} from \"../part_{}/module_{parent}\";\n", parent / 50);
    let function = |step: usize| {
        format!(
            "export function total{at}x{step}(rows: Row{at}[], limit: number): number {{
  let sum = {at};
  for (const row of rows) {{
    if (row.amount > limit * {step}) sum += row.amount / {at};
  }}
  return sum;
}}
"
        )
    };
    format!(
        "{}export interface Row{at} {{ id: number; amount: number }}

export async function load{at}(db: any, id: number): Promise<Row{at}[]> {{
  if (id < 0) return load{parent}(db, -id);
  return db.query(\"SELECT id, amount, {column} FROM items WHERE id = $1\", [id]);
}}
{}",
        if at == 0 { "" } else { &import },
        (0..8).map(function).collect::<String>()
    )
}

fn tracked_source(dir: &Path) -> Option<PathBuf> {
    let output = Command::new("git").args(["ls-files", "-z"]).current_dir(dir).output().ok()?;
    let names = String::from_utf8_lossy(&output.stdout);
    let is_source =
        |name: &&str| name.rsplit('.').next().is_some_and(|it| SOURCE_ENDINGS.contains(&it));
    let sources: Vec<&str> = names.split('\0').filter(is_source).collect();
    sources.get(sources.len() / 2).map(|it| dir.join(it))
}
