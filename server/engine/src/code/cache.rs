//! The facts that are kept on disk between runs. Any index reads them, and only a report writes.

use std::path::Path;

use forewarn_analysis::{Codebase, FactCache, MOST_CACHE_BYTES};
use forewarn_host::{CacheFolder, build_identity};

use crate::pools::in_pool;

pub(super) fn with_cache<T>(root: &Path, work: impl FnOnce(&FactCache<'_>) -> T) -> T {
    let bytes = build_identity().and_then(|_| CacheFolder(root).read(MOST_CACHE_BYTES));
    work(&FactCache::open(build_identity().unwrap_or_default(), &bytes.unwrap_or_default()))
}

pub(crate) fn fill_cache(code: &Codebase) {
    let root = &code.index.root;
    let refilled = |_| with_cache(root, |cache| in_pool(|| cache.refilled(code)));
    if let Some(bytes) = build_identity().and_then(refilled) {
        // Without it the next run is only slower.
        let _ = CacheFolder(root).write(&bytes);
    }
}
