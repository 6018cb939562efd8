//! The tools of Go.

mod gofmt;
mod golangci;
mod golangci_config;
mod golangci_report;
mod module;
mod printed;
mod vet;

use std::sync::Arc;

use crate::Tool;

pub(super) fn all() -> Vec<Arc<dyn Tool>> {
    vec![Arc::new(gofmt::Gofmt), Arc::new(vet::Vet), Arc::new(golangci::Golangci)]
}
