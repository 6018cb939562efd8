//! Why a call should not go through as it is.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Objection {
    pub ground: Ground,
    /// From the project's top.
    pub path: Option<String>,
    /// The id of the gate's rule, or of the finding's.
    pub rule: Option<String>,
    /// What tells it from others of its ground and path: a skill's name, or a digest.
    pub subject: String,
    /// One sentence. It is stored, so it quotes no file, prompt or command line.
    pub reason: String,
    /// The particulars and the way out. Never stored, so it may quote.
    #[serde(skip)]
    pub remedy: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ground {
    MissingSkill,
    /// A sub-agent leaves the paths that a rule confines it to.
    Confined,
    /// A rule keeps agents out of the file, as for `.env`.
    Forbidden,
    /// The edit brings an error-level finding.
    Finding,
    MergedMigration,
    /// A command that rolls back, resets or drops.
    Destroys,
    /// A decision that is the person's: consent, trust, a waiver, leaving a pairing mode.
    PersonsDecision,
    /// An edit to the gate's config, its hooks or its store.
    GateConfig,
    /// The agent's own ignore comment for a loss of data.
    AcceptsLoss,
    /// A pairing mode wants something done first.
    Pairing,
    /// The person navigates, and confirms each edit.
    Navigator,
}

impl Ground {
    /// Whether it goes to the person to confirm, and is not simply refused.
    pub fn asks(self) -> bool {
        use Ground::*;
        matches!(self, Destroys | PersonsDecision | GateConfig | AcceptsLoss | Navigator)
    }

    /// Whether its waiver holds for the session, as work on a file takes several edits.
    pub fn is_waived_for_session(self) -> bool {
        use Ground::*;
        matches!(self, MissingSkill | Confined | Finding | MergedMigration)
    }
}

impl Objection {
    pub fn new(ground: Ground, reason: impl Into<String>, remedy: impl Into<String>) -> Self {
        let (reason, remedy) = (reason.into(), remedy.into());
        Self { ground, path: None, rule: None, subject: String::new(), reason, remedy }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        (self.ground, &self.path, &self.subject) == (other.ground, &other.path, &other.subject)
    }
}
