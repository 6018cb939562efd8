//! What an index works out on first use.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use smol_str::SmolStr;

use super::{File, Found, Index, Meaning, Symbol};
use crate::facts::{DefinitionKind, Visibility};

/// By name, the places of files in the index.
type Places = HashMap<SmolStr, Vec<usize>>;

/// What depends only on the names at the files' tops, and so outlives most edits.
#[derive(Debug, Default)]
pub(super) struct Tops {
    defining: OnceLock<Places>,
    extending: OnceLock<Places>,
}

/// The names that were looked for behind a file's globs, since it can have hundreds.
#[derive(Debug, Default)]
pub(super) struct Offers(RwLock<HashMap<(Arc<Path>, SmolStr), Offer>>);

/// A [`Found`] that borrows nothing.
#[derive(Debug)]
struct Offer {
    meanings: Vec<Kept>,
    visibility: Option<Visibility>,
    is_open: bool,
}

#[derive(Debug)]
enum Kept {
    Definition(Arc<Path>, usize),
    Module(Arc<[Arc<Path>]>),
}

/// The names at a file's top, each with whether it is that of an extension.
pub(super) fn top_names(file: &File) -> impl Iterator<Item = (&SmolStr, bool)> {
    let tops = file.facts.definitions.iter().filter(|it| it.parent.is_none());
    tops.map(|it| (&it.name, it.kind == DefinitionKind::Extension))
}

impl Index {
    pub(super) fn files_defining(&self, name: &str) -> impl Iterator<Item = &File> {
        self.at(self.tops.defining.get_or_init(|| self.places_by_name(false)), name)
    }

    pub(super) fn files_extending(&self, name: &str) -> impl Iterator<Item = &File> {
        self.at(self.tops.extending.get_or_init(|| self.places_by_name(true)), name)
    }

    fn at<'a>(
        &'a self,
        places: &'a Places,
        name: &str,
    ) -> impl Iterator<Item = &'a File> + use<'a> {
        places.get(name).into_iter().flatten().map(|&at| &*self.files[at])
    }

    fn places_by_name(&self, only_extensions: bool) -> Places {
        let mut table = Places::new();
        for (at, file) in self.files().enumerate() {
            for (name, _) in top_names(file).filter(|it| it.1 == only_extensions) {
                let places = table.entry(name.clone()).or_default();
                places.extend((places.last() != Some(&at)).then_some(at));
            }
        }
        table
    }

    pub(super) fn recall(&self, file: &File, name: &str) -> Option<Found<'_>> {
        let offers = self.offers.0.read().unwrap_or_else(PoisonError::into_inner);
        let offer = offers.get(&(file.path.clone(), name.into()))?;
        let meaning = |it: &Kept| match it {
            Kept::Definition(path, index) => {
                Some(Meaning::Definition(Symbol { file: self.file(path)?, index: *index }))
            }
            Kept::Module(files) => Some(Meaning::Module(files.clone())),
        };
        let meanings = offer.meanings.iter().map(meaning).collect::<Option<_>>()?;
        Some(Found { meanings, visibility: offer.visibility, is_open: offer.is_open })
    }

    pub(super) fn remember(&self, file: &File, name: &str, found: &Found<'_>) {
        let kept = |it: &Meaning<'_>| match it {
            Meaning::Definition(it) => Kept::Definition(it.file.path.clone(), it.index),
            Meaning::Module(files) => Kept::Module(files.clone()),
        };
        let meanings = found.meanings.iter().map(kept).collect();
        let offer = Offer { meanings, visibility: found.visibility, is_open: found.is_open };
        let mut offers = self.offers.0.write().unwrap_or_else(PoisonError::into_inner);
        offers.insert((file.path.clone(), name.into()), offer);
    }
}
