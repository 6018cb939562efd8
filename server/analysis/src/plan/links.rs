//! From the files that match best to those that imports and names tie to them.

use std::collections::BTreeSet;

use super::rank::{Candidate, Reason};
use super::{Role, Signal, Sources};

pub(super) fn weigh<'a>(sources: Sources<'a>, leads: &[(usize, f32)], files: &mut [Candidate<'a>]) {
    let imports = sources.index.map(|it| it.imports()).unwrap_or_default();
    for &(at, strength) in leads {
        let (lead, corpus) = (files[at].document, sources.corpus);
        let imported = imports.get(&*lead.path).into_iter().flatten();
        let importers = imports.iter().filter(|it| it.1.contains(&*lead.path));
        let is_namesake = |other: &usize| {
            let other = files[*other].document;
            let is_alike = other.name == lead.name && other.file_name() != lead.file_name();
            is_alike && !lead.name.is_empty() && other.role != Role::Migration
        };
        let ties: [(Signal, &str, BTreeSet<usize>); 3] = [
            (Signal::Importer, "imports", importers.filter_map(|it| corpus.place(it.0)).collect()),
            (
                Signal::Imported,
                "is imported by",
                imported.filter_map(|it| corpus.place(it)).collect(),
            ),
            (Signal::Namesake, "is named like", (0..files.len()).filter(is_namesake).collect()),
        ];
        for (signal, verb, tied) in ties {
            let share = strength / (tied.len() as f32).sqrt();
            for other in tied {
                files[other].note(signal, share, || Reason::Other(verb, lead, String::new()));
            }
        }
    }
}
