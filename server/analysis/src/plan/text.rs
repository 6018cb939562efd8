//! Matches a requirement with each file's text and path.

use forewarn_base::spells;
use rayon::prelude::*;

use super::rank::{Candidate, Reason, scale};
use super::request::Request;
use super::words::terms;
use super::{Document, Role, Signal, Term};

/// How many words make a passage.
const PASSAGE: usize = 25;
const MOST_CITED: usize = 4;

/// Where a file has the requirement's words: each place, with the word's own in the request.
type Hits = Vec<(usize, usize)>;

/// BM25's inverse document frequency.
pub(super) fn rarity(having: usize, of: usize) -> f32 {
    ((of.saturating_sub(having) as f32 + 0.5) / (having as f32 + 0.5)).ln_1p()
}

/// Gives what each of the request's words is worth: its stress times its rarity.
pub(super) fn weigh<'a>(request: &Request<'a>, files: &mut [Candidate<'a>]) -> Vec<f32> {
    let hits = find(request, files);
    let count = |hits: &Hits| {
        let mut counts = vec![0_u32; request.words.len()];
        hits.iter().for_each(|it| counts[it.1] += 1);
        counts
    };
    let counts: Vec<Vec<u32>> = hits.par_iter().map(count).collect();
    let worth = worths(&counts, request.words.iter().map(|it| it.stress));
    let pair_counts: Vec<Vec<u32>> = hits.par_iter().map(|it| count_pairs(request, it)).collect();
    let stress = |at: usize| request.words[at].stress;
    let pair_worth =
        worths(&pair_counts, request.pairs.iter().map(|it| (stress(it.0) + stress(it.1)) / 2.0));
    let lengths = files.iter().map(|it| it.document.body.len());
    let usual = (lengths.sum::<usize>() as f32 / files.len() as f32).max(1.0);
    files.par_iter_mut().enumerate().for_each(|(at, file)| {
        let length = 0.4 + 0.6 * file.document.body.len() as f32 / usual;
        let part = |count: u32, worth: f32| worth * count as f32 / (count as f32 + 2.0 * length);
        let sum = |counts: &[u32], worth: &[f32]| -> f32 {
            counts.iter().zip(worth).map(|(count, worth)| part(*count, *worth)).sum()
        };
        file.note(Signal::Words, sum(&counts[at], &worth), || {
            Reason::Words("matches", cited(request, |word| part(counts[at][word], worth[word])))
        });
        file.signals[Signal::Pairs] = sum(&pair_counts[at], &pair_worth);
        file.signals[Signal::Passage] = best_passage(&hits[at], &worth);
    });
    scale(files, Signal::Words, 0.01);
    scale(files, Signal::Pairs, 2.0);
    scale(files, Signal::Passage, 0.01);
    weigh_paths(request, files);
    weigh_named_files(request, files);
    weigh_mentions(request, &counts, files);
    worth
}

fn find(request: &Request<'_>, files: &[Candidate<'_>]) -> Vec<Hits> {
    const SIEVE: usize = 4096;
    let mut may_be_asked = [false; SIEVE];
    request.words.iter().for_each(|it| may_be_asked[it.term as usize % SIEVE] = true);
    let mut asked: Vec<(Term, usize)> = request.words.iter().map(|it| it.term).zip(0..).collect();
    asked.sort_unstable();
    let hits = |file: &Candidate<'_>| {
        let (body, mut hits, mut at) = (&file.document.body[..], Hits::new(), 0);
        while at < body.len() {
            if may_be_asked[body[at] as usize % SIEVE]
                && let Ok(found) = asked.binary_search_by_key(&body[at], |it| it.0)
            {
                hits.push((at, asked[found].1));
            }
            at += 1;
        }
        hits
    };
    files.par_iter().map(hits).collect()
}

fn worths(counts: &[Vec<u32>], stresses: impl Iterator<Item = f32>) -> Vec<f32> {
    let having = |at: usize| counts.iter().filter(|it| it[at] > 0).count();
    stresses.enumerate().map(|(at, stress)| stress * rarity(having(at), counts.len())).collect()
}

fn count_pairs(request: &Request<'_>, hits: &Hits) -> Vec<u32> {
    let mut counts = vec![0; request.pairs.len()];
    for pair in hits.windows(2).filter(|it| it[0].0 + 1 == it[1].0) {
        if let Ok(at) = request.pairs.binary_search(&(pair[0].1, pair[1].1)) {
            counts[at] += 1;
        }
    }
    counts
}

fn best_passage(hits: &[(usize, usize)], worth: &[f32]) -> f32 {
    let (mut inside, mut first, mut sum, mut best) = (vec![0_u32; worth.len()], 0, 0_f32, 0_f32);
    for &(place, word) in hits {
        while hits[first].0 + PASSAGE <= place {
            let left = hits[first].1;
            inside[left] -= 1;
            sum -= if inside[left] == 0 { worth[left] } else { 0.0 };
            first += 1;
        }
        sum += if inside[word] == 0 { worth[word] } else { 0.0 };
        inside[word] += 1;
        best = sum.max(best);
    }
    best
}

/// The words that count most.
fn cited<'a>(request: &Request<'a>, value: impl Fn(usize) -> f32) -> Vec<&'a str> {
    let all = (0..request.words.len()).map(|at| (value(at), at));
    let mut all: Vec<_> = all.filter(|it| it.0 > 0.0).collect();
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    all.iter().take(MOST_CITED).map(|it| request.words[it.1].spelling).collect()
}

fn weigh_paths<'a>(request: &Request<'a>, files: &mut [Candidate<'a>]) {
    let has =
        |file: &Document, term: Term| file.name.contains(&term) || file.folders.contains(&term);
    let having = |term: Term| files.iter().filter(|it| has(it.document, term)).count();
    let worth: Vec<f32> =
        request.words.iter().map(|it| it.stress * rarity(having(it.term), files.len())).collect();
    for file in files.iter_mut() {
        let Document { name, folders, .. } = file.document;
        let within = |part: &[Term], at: usize| match part.contains(&request.words[at].term) {
            true => worth[at],
            false => 0.0,
        };
        let sum = |part: &[Term]| (0..worth.len()).map(|at| within(part, at)).sum::<f32>();
        file.signals[Signal::Name] = sum(name);
        if file.signals[Signal::Name] > 0.0 {
            let said = name.iter().filter_map(|it| request.place(*it));
            let said: f32 = said.map(|at| request.words[at].stress.clamp(0.3, 1.0)).sum();
            file.note(Signal::WholeName, (said / name.len() as f32).powi(2), || {
                Reason::Words("is named after", cited(request, |at| within(name, at)))
            });
        }
        file.note(Signal::Folder, sum(folders), || {
            Reason::Words("is in a folder named after", cited(request, |at| within(folders, at)))
        });
    }
    scale(files, Signal::Name, 4.0);
    scale(files, Signal::Folder, 4.0);
}

fn weigh_named_files(request: &Request<'_>, files: &mut [Candidate<'_>]) {
    for written in &request.paths {
        // Without a line's number, or a start that says "here".
        let path = written.split(':').next().unwrap_or(written).trim_start_matches("./");
        let ends = |long: &str, short: &str| {
            long.strip_suffix(short).is_some_and(|it| it.is_empty() || it.ends_with('/'))
        };
        let as_module = path.replace('.', "/");
        let is_named = |file: &Document| {
            let own = file.relative.as_str();
            let bare = own.rsplit_once('.').map_or(own, |it| it.0);
            let is_deep = own.contains('/');
            let is_module = as_module.contains('/') && ends(bare, &as_module);
            ends(own, path) || (is_deep && ends(path, own)) || is_module
        };
        let mut named: Vec<_> = files.iter_mut().filter(|it| is_named(it.document)).collect();
        if named.iter().any(|it| it.document.relative == path) {
            named.retain(|it| it.document.relative == path);
        }
        let share = (named.len() as f32).sqrt().recip();
        for file in named {
            file.note(Signal::NamedFile, share, || Reason::Said("the requirement names it".into()));
        }
    }
}

fn weigh_mentions<'a>(request: &Request<'a>, counts: &[Vec<u32>], files: &mut [Candidate<'a>]) {
    let mut found: Vec<(f32, Vec<&'a str>)> = vec![Default::default(); files.len()];
    for name in &request.names {
        let words: Vec<usize> = terms(name).iter().filter_map(|it| request.place(*it)).collect();
        let has = |at: &usize| {
            let Document { text, role, .. } = files[*at].document;
            *role != Role::Generated
                && words.iter().all(|word| counts[*at][*word] > 0)
                && spells(text, name)
        };
        let having: Vec<usize> = (0..files.len()).filter(has).collect();
        for at in &having {
            found[*at].0 += (having.len() as f32).sqrt().recip();
            found[*at].1.push(name);
        }
    }
    for (file, (sum, mut names)) in files.iter_mut().zip(found) {
        names.truncate(MOST_CITED);
        file.note(Signal::Mention, sum, || Reason::Words("mentions", names));
    }
    scale(files, Signal::Mention, 0.5);
}
