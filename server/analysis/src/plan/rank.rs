//! Gathers each file's signals, and orders the files by their weighted sum.

use std::path::PathBuf;

use forewarn_code::Index;

use super::request::Request;
use super::{
    Corpus, Document, Knowledge, NamedData, PastCommit, Role, Signal, Signals, Symbol, history,
    links, symbols, text,
};

/// How far behind the best file those of the first and the second tier may be, and the rest.
/// A point stands for odds of about 2.7 to 1.
const TIER_GAPS: [f32; 3] = [2.0, 5.0, 12.0];
const TIER_ENDS: [usize; 2] = [5, 12];
const MOST_REASONS: usize = 3;
const MOST_LEADS: usize = 5;

#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub corpus: &'a Corpus,
    pub index: Option<&'a Index>,
    pub data: &'a [NamedData],
    /// Newest first.
    pub history: &'a [PastCommit<'a>],
}

/// A file that something ties to the requirement.
pub struct Candidate<'a> {
    pub document: &'a Document,
    pub signals: Signals,
    /// One for each signal that ties it to the requirement.
    reasons: Vec<(Signal, Reason<'a>)>,
    pub(super) symbols: Vec<Symbol>,
}

/// It is worded only for the files that are shown.
pub(super) enum Reason<'a> {
    Said(String),
    Words(&'static str, Vec<&'a str>),
    /// Words before and after another file's path.
    Other(&'static str, &'a Document, String),
}

#[derive(Clone, Debug)]
pub struct Ranked {
    pub path: PathBuf,
    pub role: Role,
    pub tier: u8,
    pub reason: String,
    /// What it defines that the requirement names, best first.
    pub symbols: Vec<Symbol>,
}

impl Sources<'_> {
    pub fn knowledge(&self) -> Knowledge {
        match self.index {
            None => Knowledge::Text,
            Some(_) if history::tells_anything(self.history) => Knowledge::History,
            Some(_) => Knowledge::Code,
        }
    }
}

/// Best first. `spell` gives the path by which a reason names another file.
pub fn rank(
    requirement: &str,
    sources: Sources<'_>,
    most: usize,
    spell: &dyn Fn(&Document) -> String,
) -> Vec<Ranked> {
    rank_without(&|_| false, requirement, sources, most, spell)
}

/// A file that `is_frozen` is listed only if the requirement names it. It still leads to others.
pub fn rank_without(
    is_frozen: &dyn Fn(&Document) -> bool,
    requirement: &str,
    sources: Sources<'_>,
    most: usize,
    spell: &dyn Fn(&Document) -> String,
) -> Vec<Ranked> {
    let knowledge = sources.knowledge();
    let all = candidates(requirement, sources).into_iter();
    let all = all.filter(|it| it.signals[Signal::NamedFile] > 0.0 || !is_frozen(it.document));
    let mut all: Vec<_> = all.map(|it| (it.signals.score(knowledge), it)).collect();
    // It is stable, so equals stay in the order of their paths.
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = all.first().map_or(0.0, |it| it.0);
    let ranked = |(place, (score, file)): (usize, (f32, Candidate<'_>))| {
        let by_gap = TIER_GAPS.iter().position(|gap| best - score <= *gap);
        let by_gap = by_gap.or((place < TIER_ENDS[0]).then_some(2))?;
        let by_place = TIER_ENDS.iter().filter(|end| place >= **end).count();
        Some(Ranked {
            path: file.document.path.clone(),
            role: file.document.role,
            tier: 1 + by_gap.max(by_place) as u8,
            reason: file.reason(spell),
            symbols: file.symbols,
        })
    };
    all.into_iter().take(most).enumerate().filter_map(ranked).collect()
}

/// In the order of their paths.
pub fn candidates<'a>(requirement: &'a str, sources: Sources<'a>) -> Vec<Candidate<'a>> {
    let request = Request::read(requirement);
    let documents = sources.corpus.documents.iter();
    let mut files: Vec<Candidate<'a>> = documents.map(|it| Candidate::new(it, &request)).collect();
    let worth = text::weigh(&request, &mut files);
    if let Some(index) = sources.index {
        symbols::weigh(&request, &worth, index, &mut files);
    }
    symbols::weigh_data(sources, &mut files);
    let leads = leads(&files);
    links::weigh(sources, &leads, &mut files);
    if sources.knowledge() == Knowledge::History {
        history::weigh(&request, sources, &leads, &mut files);
    }
    files.retain(|it| !it.reasons.is_empty());
    files
}

/// The files that match best by themselves, each with its strength, from 1 down.
fn leads(files: &[Candidate<'_>]) -> Vec<(usize, f32)> {
    let scored = files.iter().enumerate().filter(|it| !it.1.reasons.is_empty());
    let mut all: Vec<_> = scored.map(|(at, it)| (at, it.signals.score(Knowledge::Code))).collect();
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    let best = all.first().map_or(0.0, |it| it.1);
    all.iter().take(MOST_LEADS).map(|(at, score)| (*at, ((score - best) / 2.0).exp())).collect()
}

/// Scales a signal so that the best file has 1, unless even that has less than `least`.
pub(super) fn scale(files: &mut [Candidate<'_>], signal: Signal, least: f32) {
    let most = files.iter().map(|it| it.signals[signal]).fold(least, f32::max);
    files.iter_mut().for_each(|it| it.signals[signal] /= most);
}

impl<'a> Candidate<'a> {
    fn new(document: &'a Document, request: &Request<'_>) -> Self {
        let mut signals = Signals::default();
        signals[Signal::Size] = (document.body.len().clamp(50, 20_000) as f32).ln() / 10.0;
        let kind = match document.role {
            Role::Code => None,
            Role::Asset => Some(Signal::IsAsset),
            Role::Test => Some(Signal::IsTest),
            Role::Migration => Some(Signal::IsMigration),
            Role::Docs => Some(Signal::IsDocs),
            Role::Manifest => Some(Signal::IsManifest),
            Role::Config => Some(Signal::IsConfig),
            Role::Data => Some(Signal::IsData),
            Role::Generated => Some(Signal::IsGenerated),
        };
        kind.into_iter().for_each(|kind| signals[kind] = 1.0);
        signals[Signal::AskedKind] = f32::from(request.asked_roles.contains(&document.role));
        Self { document, signals, reasons: Vec::new(), symbols: Vec::new() }
    }

    /// Keeps the strongest cause of each signal.
    pub(super) fn note(&mut self, signal: Signal, value: f32, why: impl FnOnce() -> Reason<'a>) {
        if value > self.signals[signal] {
            self.signals[signal] = value;
            self.reasons.retain(|it| it.0 != signal);
            self.reasons.push((signal, why()));
        }
    }

    fn reason(&self, spell: &dyn Fn(&Document) -> String) -> String {
        use Signal::*;
        // The most definite first, whatever they weigh.
        let order = [
            NamedFile,
            Route,
            Definition,
            Column,
            Mention,
            WholeName,
            LikeDefinition,
            CoChange,
            Words,
            Importer,
            Imported,
            Namesake,
            LikeCommits,
            Folder,
        ];
        let is_implied = |it: Signal| match it {
            Mention | LikeDefinition => self.signals[Definition] > 0.0,
            WholeName => self.signals[NamedFile] > 0.0,
            _ => false,
        };
        let mut reasons: Vec<_> = self.reasons.iter().filter(|it| !is_implied(it.0)).collect();
        let is_faint = |it: Signal| self.signals[it] < 0.2;
        reasons.sort_by_key(|it| (is_faint(it.0), order.iter().position(|of| *of == it.0)));
        let shown = reasons.iter().filter(|it| !is_faint(it.0)).count().clamp(1, MOST_REASONS);
        let worded = reasons.iter().take(shown).map(|(_, reason)| match reason {
            Reason::Said(clause) => clause.clone(),
            Reason::Words(verb, words) => format!("{verb} `{}`", words.join("`, `")),
            Reason::Other(verb, other, rest) => format!("{verb} `{}`{rest}", spell(other)),
        });
        worded.collect::<Vec<String>>().join("; ")
    }
}
