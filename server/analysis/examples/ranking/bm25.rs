//! The baseline: Okapi BM25 over each file's path and text, on the terms that `plan` uses.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use forewarn_analysis::plan::{Corpus, Document, Term, terms};

const K1: f64 = 1.2;
const B: f64 = 0.75;

struct Bag {
    document: Arc<Document>,
    /// Sorted.
    terms: Vec<Term>,
}

/// It keeps the bags of the files that do not change.
#[derive(Default)]
pub struct Bm25(HashMap<String, Bag>);

impl Bm25 {
    pub fn best(&mut self, corpus: &Corpus, query: &str, most: usize) -> Vec<PathBuf> {
        for document in corpus.documents() {
            if self.0.get(&document.relative).is_none_or(|it| !Arc::ptr_eq(&it.document, document))
            {
                let mut terms = [&terms(&document.relative)[..], &document.body].concat();
                terms.sort_unstable();
                self.0.insert(document.relative.clone(), Bag { document: document.clone(), terms });
            }
        }
        let bags: Vec<&Bag> = corpus.documents().iter().map(|it| &self.0[&it.relative]).collect();
        let all = bags.len() as f64;
        let usual = bags.iter().map(|it| it.terms.len() as f64).sum::<f64>() / all;
        let mut scores: Vec<(f64, &Bag)> = bags.iter().map(|it| (0.0, *it)).collect();
        for term in terms(query).into_iter().collect::<BTreeSet<Term>>() {
            let count = |bag: &&Bag| {
                let rest = &bag.terms[bag.terms.partition_point(|it| *it < term)..];
                rest.iter().take_while(|it| **it == term).count() as f64
            };
            let counts: Vec<f64> = bags.iter().map(count).collect();
            let having = counts.iter().filter(|it| **it > 0.0).count() as f64;
            let rarity = ((all - having + 0.5) / (having + 0.5)).ln_1p();
            for ((score, bag), count) in scores.iter_mut().zip(counts) {
                let length = 1.0 - B + B * bag.terms.len() as f64 / usual;
                *score += rarity * count * (K1 + 1.0) / (count + K1 * length);
            }
        }
        scores.sort_by(|a, b| b.0.total_cmp(&a.0));
        scores.iter().take(most).map(|it| it.1.document.path.clone()).collect()
    }
}
