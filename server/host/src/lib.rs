//! All I/O: the disk, unsaved buffers, git and writing files. Internal to Forewarn.

mod decode;
mod disk;
mod git;
mod overlay;
mod paths;
mod revision;
mod stamp;
mod trust;
mod walk;
mod write;

pub use decode::encode_like;
pub use disk::Disk;
pub use git::{Base, BaseKind, GitError, Repository};
pub use overlay::{Buffers, Overlay};
pub use paths::{absolute, real_path, relative};
pub use revision::Revision;
pub use trust::{TrustError, TrustList};
pub use write::{Write, WriteError, take_back, write_all};
