//! The open files, and the places in any file as the editor knows them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use forewarn_base::Location;
use forewarn_engine::Engine;
use tower_lsp_server::ls_types::{self as lsp, Uri};

use super::position::Text;
use super::uri;

#[derive(Clone)]
pub struct Document {
    /// As the editor spelt it.
    pub uri: Uri,
    /// Nothing for a file that is not open.
    pub version: Option<i32>,
    pub text: Text,
}

#[derive(Clone, Default)]
pub struct Documents {
    pub open: HashMap<PathBuf, Document>,
    /// Counts opens, edits and closes. A result that was begun at an earlier count may be stale.
    pub revision: u64,
}

/// The files as they stood when a piece of work began. Closed files are read on first use.
pub struct Files<'a> {
    engine: &'a Engine,
    known: HashMap<PathBuf, Document>,
}

impl<'a> Files<'a> {
    pub fn new(engine: &'a Engine, documents: Documents) -> Self {
        Self { engine, known: documents.open }
    }

    pub fn get(&mut self, path: &Path) -> Option<&Document> {
        if !self.known.contains_key(path) {
            let text = Text::new(&self.engine.text(path)?);
            let document = Document { uri: uri::from_path(path)?, version: None, text };
            self.known.insert(path.to_owned(), document);
        }
        self.known.get(path)
    }

    pub fn opened(&self, path: &Path) -> Option<&Document> {
        self.known.get(path).filter(|it| it.version.is_some())
    }

    pub fn locate(&mut self, location: &Location) -> Option<lsp::Location> {
        let document = self.get(&location.path)?;
        Some(lsp::Location::new(document.uri.clone(), document.text.range(location.range)))
    }
}
