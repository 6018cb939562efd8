//! Running a command, and recording it for the audit.

use std::path::Path;

use forewarn_gate::Purpose;

use super::{Command, Reply, Report};
use crate::agents::Recording;
use crate::{Engine, Error, Monitor};

impl Command {
    pub(crate) fn run(
        &self,
        engine: &Engine,
        cwd: &Path,
        monitor: &dyn Monitor,
    ) -> Result<Reply, Error> {
        let (may_write, proves) = (self.may_write(), self.proves());
        let recording = (may_write || proves.is_some()).then(|| Recording::begin(cwd, may_write));
        let reply = self.dispatch(engine, cwd, monitor)?;
        if let (Some(Some(recording)), Reply::Done(report)) = (recording, &reply) {
            recording.end(proves.map(|(name, purpose)| (name, purpose, report.exit_status())));
        }
        Ok(reply)
    }

    /// Whether it may change the project's files.
    fn may_write(&self) -> bool {
        match self {
            Self::Check(args) => args.fixes(),
            Self::Lint(args) => args.fix,
            Self::Convert(args) => !args.dry_run,
            _ => matches!(self, Self::NewMigration(_) | Self::Propose(_) | Self::GenerateDown(_)),
        }
    }

    /// Its name, and what a run of it is proof of in an audit.
    fn proves(&self) -> Option<(&'static str, Purpose)> {
        match self {
            Self::Lint(_) => Some(("lint", Purpose::Lint)),
            Self::Optimize(_) => Some(("optimize", Purpose::SecurityScan)),
            Self::Review(args) if args.requirement().is_none() => Some(("review", Purpose::Review)),
            _ => None,
        }
    }

    fn dispatch(&self, engine: &Engine, cwd: &Path, monitor: &dyn Monitor) -> Result<Reply, Error> {
        drop(engine.fresh_session());
        // A session holds the caches, so a command that may take long gets the engine instead.
        match self {
            Self::Migrate(args) => args.run(engine, cwd, monitor),
            Self::Lint(args) => args.run(engine, cwd, monitor),
            Self::Doctor(args) => {
                args.run(engine, cwd, monitor).map(Report::Doctor).map(Reply::Done)
            }
            Self::Resume(args) => args.run(engine, cwd, monitor),
            Self::Review(args) => {
                Ok(Reply::Done(Report::Review(Box::new(args.run(engine, cwd, monitor)?))))
            }
            Self::Discover(args) => args.run(engine, cwd, monitor).map(Reply::from),
            Self::Plan(args) => args.run(engine, cwd, monitor),
            Self::Task(args) => args.run(engine, cwd, monitor).map(Reply::from),
            Self::Optimize(args) => args.run(engine, cwd, monitor).map(Reply::from),
            Self::Audit(args) => args.run(engine, cwd, monitor).map(Reply::from),
            Self::Pair(args) => args.run(engine, cwd, monitor).map(Reply::from),
            // It may have to index the code, for which an editor's keystrokes must not wait.
            Self::Check(args) => {
                let twin = engine.twin();
                let report = args.run(&mut twin.session(), cwd);
                twin.discard();
                report.map(Report::Check).map(Reply::Done)
            }
            Self::Explain(args) => {
                args.run(&mut engine.session(), cwd).map(Report::Explain).map(Reply::Done)
            }
            Self::GenerateDown(args) => args.run(&mut engine.session(), cwd),
            Self::Schema(args) => args.run(&mut engine.session(), cwd),
            Self::Propose(args) => args.run(&engine.session(), cwd),
            Self::Init(args) => args.run(&engine.session(), cwd),
            Self::Gate(args) => args.run(&engine.session(), cwd),
            Self::Skill(args) => args.run(&mut engine.session(), cwd),
            Self::LoadSkill(args) => args.run(&mut engine.session(), cwd),
            Self::Cache(args) => args.run(&engine.session(), cwd).map(Reply::from),
            Self::Convert(args) => args.run(&engine.session(), cwd).map(Reply::from),
            Self::Waive(args) => args.run(&engine.session(), cwd).map(Reply::from),
            Self::Trust(args) => {
                args.run(&engine.session(), cwd).map(Report::Trust).map(Reply::Done)
            }
            Self::Rules(args) => {
                args.run(&engine.session(), cwd).map(Report::Rules).map(Reply::Done)
            }
            Self::NewMigration(args) => args.run(&engine.session(), cwd),
        }
    }
}
