//! All I/O: the disk, unsaved buffers, git, processes, writing files and the store. Internal to Forewarn.

mod cache;
mod census;
mod commit;
mod decode;
mod disk;
mod git;
mod leftover;
mod overlay;
mod paths;
mod port;
mod priority;
mod process;
mod revision;
mod stamp;
mod store;
mod trust;
mod walk;
mod write;

pub use cache::{cache_dir, keep_in_cache};
pub use census::Census;
pub use commit::Commit;
pub use decode::encode_like;
pub use disk::Disk;
pub use git::{Base, BaseKind, GitError, Repository};
pub use leftover::Leftover;
pub use overlay::{Buffers, Overlay};
pub use paths::{absolute, real_path, relative};
pub use port::is_listening;
pub use priority::lower_thread_priority;
pub use process::{Ending, Finished, Process, find_program, own_search_path};
pub use revision::Revision;
pub use stamp::was_written_since;
pub use store::{STATE_DIR, SessionInfo, Store, StoreError, Whose, now, state_dir};
pub use trust::{TrustError, TrustList};
pub use write::{Write, WriteError, rename_all, take_back, write_all};
