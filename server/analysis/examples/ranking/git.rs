//! A repository's commits and trees, read from its objects.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Arc;

use forewarn_base::{Entry, ReadError, Snapshot};

use crate::Outcome;

/// Where every tree is taken to be.
pub const ROOT: &str = "/project";

pub struct Commit {
    pub id: String,
    pub parent: String,
    pub author: String,
    pub subject: String,
    pub body: String,
    pub files: Vec<PathBuf>,
}

pub struct Repository {
    dir: PathBuf,
    objects: Child,
    answers: BufReader<ChildStdout>,
    /// The last tree's texts, by their blobs. Nothing for one that is no text.
    texts: HashMap<String, Option<Arc<str>>>,
}

pub struct Tree(BTreeMap<PathBuf, Arc<str>>);

impl Repository {
    pub fn open(dir: &Path) -> Outcome<Self> {
        let mut git = Command::new("git");
        git.arg("-C").arg(dir).args(["cat-file", "--batch"]);
        let mut objects = git.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(objects.stdout.take().ok_or("git has no output")?);
        Ok(Self { dir: dir.to_owned(), objects, answers, texts: HashMap::new() })
    }

    fn git(&self, args: &[&str]) -> Outcome<String> {
        let output = Command::new("git").arg("-C").arg(&self.dir).args(args).output()?;
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(String::from_utf8_lossy(&output.stderr).into()),
        }
    }

    /// Those of HEAD that are no merges, newest first.
    pub fn commits(&self) -> Outcome<Vec<Commit>> {
        let format = "--format=%x01%H%x02%P%x02%an%x02%s%x02%b%x02";
        let log = self.git(&["log", "--no-merges", "--no-renames", "--name-only", "-z", format])?;
        let commit = |entry: &str| {
            let parts: Vec<String> = entry.split('\u{2}').map(String::from).collect();
            let [id, parent, author, subject, body, names]: [String; 6] = parts.try_into().ok()?;
            let names = names.split('\0').map(|it| it.trim_start_matches('\n'));
            let files = names.filter(|it| !it.is_empty()).map(|it| Path::new(ROOT).join(it));
            Some(Commit { id, parent, author, subject, body, files: files.collect() })
        };
        Ok(log.split('\u{1}').filter_map(commit).collect())
    }

    /// A commit and those before it, as `plan` would read them there.
    pub fn ancestry(&self, id: &str) -> Outcome<String> {
        self.git(&["rev-list", "--no-merges", "--max-count=2000", id])
    }

    pub fn tree(&mut self, id: &str) -> Outcome<Tree> {
        let (mut files, mut texts) = (Vec::new(), HashMap::new());
        for entry in self.git(&["ls-tree", "-r", "-z", id])?.split('\0') {
            let Some((head, name)) = entry.split_once('\t') else { continue };
            let is_foreign = name.split('/').any(|it| ["node_modules", "vendor"].contains(&it));
            let Some((_, blob)) = head.rsplit_once(' ') else { continue };
            if is_foreign || !head.starts_with("100") {
                continue;
            }
            let text = match self.texts.get(blob) {
                Some(text) => text.clone(),
                None => self.text(blob)?,
            };
            texts.insert(blob.to_owned(), text.clone());
            files.extend(text.map(|it| (Path::new(ROOT).join(name), it)));
        }
        self.texts = texts;
        Ok(Tree(files.into_iter().collect()))
    }

    fn text(&mut self, blob: &str) -> Outcome<Option<Arc<str>>> {
        writeln!(self.objects.stdin.as_mut().ok_or("git has no input")?, "{blob}")?;
        let mut head = String::new();
        self.answers.read_line(&mut head)?;
        // A partial clone may lack it.
        let Some(size) = head.split_whitespace().nth(2) else { return Ok(None) };
        let mut bytes = vec![0; size.parse::<usize>()? + 1];
        self.answers.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(String::from_utf8(bytes).ok().map(|it| it.trim_start_matches('\u{FEFF}').into()))
    }
}

impl Tree {
    fn under<'a>(&'a self, dir: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        self.0.range(dir.to_owned()..).map(|it| it.0).take_while(move |it| it.starts_with(dir))
    }
}

impl Snapshot for Tree {
    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        self.text(path).map(|it| it.as_bytes().to_vec())
    }

    fn text(&self, path: &Path) -> Result<Arc<str>, ReadError> {
        self.0.get(path).cloned().ok_or(ReadError::Missing)
    }

    fn entries(&self, dir: &Path) -> Vec<Entry> {
        let entry = |path: &PathBuf| {
            let mut parts = path.strip_prefix(dir).ok()?.iter();
            let name = parts.next()?.to_string_lossy().into_owned();
            Some(Entry { name, is_dir: parts.next().is_some() })
        };
        self.under(dir).filter_map(entry).collect::<BTreeSet<Entry>>().into_iter().collect()
    }

    fn files_under(&self, dir: &Path) -> Vec<PathBuf> {
        self.under(dir).cloned().collect()
    }

    fn exists(&self, path: &Path) -> bool {
        self.under(path).next().is_some()
    }
}
