//! One file of a history, parsed when first needed.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use forewarn_base::{
    Dialect, Direction, Execution, Finding, LineIndex, ReadError, Snapshot, Target, TextRange,
};
use forewarn_code::{Language, Program};
use forewarn_migrations::{self as migrations, Section, Sections, Tool};
use forewarn_orm::CodeMigration;
use forewarn_schema::{Catalog, Misfits, Step, Translation};
use forewarn_sql::Script;

use crate::error::guard;
use crate::ignore::SqlFile;
use crate::rules::{self, CODE_MIGRATION, INTERNAL_ERROR, UNREADABLE_FILE};
use crate::track::Track;

/// Why a file was not analysed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    NotSql,
    /// Code that its grammar cannot read, from this line on.
    BadSyntax(usize),
    Unreadable(ReadError),
    Panic(String),
}

pub(crate) struct Source {
    pub(crate) path: Arc<Path>,
    pub(crate) text: Option<Arc<str>>,
    sections: Result<Sections, Gap>,
    dialect: Option<Dialect>,
    up: OnceLock<Result<Script, Gap>>,
    down: OnceLock<Result<Script, Gap>>,
    /// Of `up` and of `down`, if they were prepared.
    misfits: [OnceLock<Arc<Misfits>>; 2],
    /// A migration of Alembic, Django, Rails or Knex, which has no sections.
    code: Option<CodeMigration>,
}

/// What a file runs in one direction.
pub(crate) enum Part<'a> {
    Sql(Step<'a>),
    Code(Box<Translation>),
}

impl Part<'_> {
    pub(crate) fn step(&self) -> Step<'_> {
        match self {
            Self::Sql(step) => *step,
            Self::Code(translation) => translation.step(),
        }
    }
}

impl Source {
    /// `split` finds the up and down parts, or refuses a file that is not SQL.
    pub(crate) fn new(
        path: &Path,
        text: Result<Arc<str>, ReadError>,
        dialect: Option<Dialect>,
        split: impl FnOnce(&str) -> Result<Sections, Gap>,
    ) -> Self {
        let sections = match &text {
            Ok(text) => guard(|| split(text)).map_err(Gap::Panic).flatten(),
            Err(cause) => Err(Gap::Unreadable(cause.clone())),
        };
        let (up, down, misfits) = Default::default();
        Self {
            path: path.into(),
            text: text.ok(),
            sections,
            dialect,
            up,
            down,
            misfits,
            code: None,
        }
    }

    /// The file `path` of the migration at `index`.
    pub(crate) fn of(files: &dyn Snapshot, track: &Track, index: usize, path: &Path) -> Self {
        let history = &track.history;
        let migration = &history.migrations[index];
        let split = |text: &str| {
            let sections = || {
                let mut sections = migrations::sections(history, migration, path, text, files);
                if history.tool == Tool::Plain {
                    track.squawk.assume_transaction(text, &mut sections);
                }
                sections
            };
            migration.is_sql.then(sections).ok_or(Gap::NotSql)
        };
        let mut source =
            Self::new(path, files.text(path), history.target.map(|it| it.dialect), split);
        if let Some((language, text)) = Language::of(path).zip(source.text.clone()) {
            let open = || {
                let program = Program::parse(language, text).into();
                CodeMigration::open(&forewarn_orm::File { files, history, migration, program })
            };
            match guard(open) {
                Ok(code) => source.code = code,
                Err(panic) => source.sections = Err(Gap::Panic(panic)),
            }
        }
        source
    }

    /// A SQL file that is no migration, as one part.
    pub(crate) fn whole(files: &dyn Snapshot, track: &Track, path: &Path) -> Self {
        let whole = |text: &str| {
            let (direction, execution) = (Direction::Up, Execution::default());
            let up = Section { direction, range: TextRange::of(text), execution };
            Ok(Sections { up: Some(up), down: None })
        };
        Self::new(path, files.text(path), track.history.target.map(|it| it.dialect), whole)
    }

    pub(crate) fn dialect(&self) -> Option<Dialect> {
        self.dialect
    }

    pub(crate) fn is_code(&self) -> bool {
        self.code.is_some()
    }

    /// What runs in one direction on `catalog`, which a tool may look at to choose its SQL.
    pub(crate) fn part(
        &self,
        direction: Direction,
        catalog: &Catalog,
    ) -> Result<Option<Part<'_>>, Gap> {
        let Some(code) = &self.code else { return Ok(self.step(direction)?.map(Part::Sql)) };
        if let Some(error) = code.program().error {
            return Err(Gap::BadSyntax(LineIndex::new(&code.program().text).line(error.start)));
        }
        let translation = guard(|| code.translate(direction, catalog)).map_err(Gap::Panic)?;
        Ok(translation.map(|it| Part::Code(it.into())))
    }

    pub(crate) fn has_text(&self, other: Option<&Arc<str>>) -> bool {
        match (&self.text, other) {
            (Some(own), Some(other)) => Arc::ptr_eq(own, other) || own == other,
            (own, other) => own.is_none() && other.is_none(),
        }
    }

    /// Whether both would parse and replay alike. Code may depend on other files, so it never does.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        !self.is_code()
            && self.path == other.path
            && self.dialect == other.dialect
            && self.sections == other.sections
            && self.has_text(other.text.as_ref())
    }

    pub(crate) fn section(&self, direction: Direction) -> Option<Section> {
        let sections = self.sections.as_ref().ok()?;
        match direction {
            Direction::Up => sections.up,
            Direction::Down => sections.down,
        }
    }

    /// Does the work that needs no catalog. A part that will be judged comes with its target.
    pub(crate) fn prepare(&self, direction: Direction, judged_for: Option<Target>) {
        let (Some(section), Some(text), Some(target)) =
            (self.section(direction), &self.text, judged_for)
        else {
            return drop(self.step(direction));
        };
        let parse = || {
            let (script, misfits) = Misfits::with_script(text.clone(), section.range, target);
            self.misfits[direction as usize].get_or_init(|| misfits.into());
            script
        };
        self.script(direction).get_or_init(|| guard(parse).map_err(Gap::Panic));
    }

    pub(crate) fn misfits(&self, direction: Direction) -> Option<Arc<Misfits>> {
        self.misfits[direction as usize].get().cloned()
    }

    /// The part of a SQL file that runs in one direction, if it has one. For any file, see `part`.
    pub(crate) fn step(&self, direction: Direction) -> Result<Option<Step<'_>>, Gap> {
        self.sections.as_ref().map_err(Gap::clone)?;
        let (Some(section), Some(text)) = (self.section(direction), &self.text) else {
            return Ok(None);
        };
        let parse = || forewarn_sql::parse(text.clone(), section.range, self.dialect);
        let script = self.script(direction).get_or_init(|| guard(parse).map_err(Gap::Panic));
        let script = script.as_ref().map_err(Gap::clone)?;
        Ok(Some(Step {
            path: &self.path,
            script,
            execution: section.execution,
            direction,
            translation: None,
        }))
    }

    /// With the parts that could be parsed.
    pub(crate) fn file(&self) -> SqlFile<'_> {
        let steps =
            [Direction::Up, Direction::Down].into_iter().filter_map(|it| self.step(it).ok()?);
        let mut scripts: Vec<&Script> = steps.map(|step| step.script).collect();
        scripts.sort_by_key(|script| script.range);
        let text = self.text.as_deref().unwrap_or_default();
        SqlFile {
            path: &self.path,
            text,
            dialect: self.dialect,
            scripts,
            program: self.code.as_ref().map(CodeMigration::program),
        }
    }

    fn script(&self, direction: Direction) -> &OnceLock<Result<Script, Gap>> {
        match direction {
            Direction::Up => &self.up,
            Direction::Down => &self.down,
        }
    }
}

impl Gap {
    /// A clause that follows "not analysed: ".
    pub(crate) fn cause(&self) -> String {
        match self {
            Self::NotSql => "it is not SQL".into(),
            Self::BadSyntax(line) => format!("its syntax cannot be read at line {line}"),
            Self::Unreadable(cause) => cause.to_string(),
            Self::Panic(message) => format!("Forewarn hit a bug of its own ({message})"),
        }
    }

    pub(crate) fn finding(&self, path: &Path, text: Option<&str>) -> Finding {
        let (rule, help) = match self {
            Self::NotSql => (&CODE_MIGRATION, Some("review it by hand")),
            Self::BadSyntax(_) | Self::Unreadable(_) => (&UNREADABLE_FILE, None),
            Self::Panic(_) => (&INTERNAL_ERROR, Some("please report it, with this file's SQL")),
        };
        let message = format!("this file was not analysed: {}", self.cause());
        let mut finding = rules::on_file(rule, path, text, message);
        if let (Self::BadSyntax(line), Some(text)) = (self, text) {
            let start = LineIndex::new(text).line_start(*line).unwrap_or_default();
            let length = text[start..].find(['\r', '\n']).unwrap_or(text.len() - start);
            finding.location.range = TextRange::new(start, start + length);
        }
        if matches!(self, Self::Unreadable(ReadError::TooLarge { .. })) {
            finding.severity = forewarn_base::Severity::Error;
        }
        Finding { help: help.map(String::from), ..finding }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_finding_on_its_file() {
        let path = Path::new("/1.sql");
        let source = Source::new(path, Ok("SELECT 1;".into()), None, |_| panic!("index {}", 3));
        let finding = source.step(Direction::Up).err().unwrap().finding(path, None);
        assert_eq!(finding.rule, "internal-error");
        assert!(finding.message.contains("index 3"));
    }
}
