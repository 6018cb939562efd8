//! The built-in tools, one a file.

mod folders;
mod go;
mod javascript;
mod python;
mod rust;

use std::sync::Arc;

use crate::Tool;

pub(crate) fn all() -> Vec<Arc<dyn Tool>> {
    [go::all(), javascript::all(), python::all(), rust::all()].concat()
}
