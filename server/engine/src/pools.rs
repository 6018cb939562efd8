//! The threads for parallel work, whose stacks are large enough for the deepest file.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use forewarn_host::{lower_thread_priority, worker_threads};
use rayon::{ThreadPool, ThreadPoolBuilder};

static IS_IN_BACKGROUND: AtomicBool = AtomicBool::new(false);

/// Makes indexing give way to all other work. Call it before any is done.
pub fn index_in_background() {
    IS_IN_BACKGROUND.store(true, Ordering::Relaxed);
}

/// Runs parallel work on code.
pub(crate) fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
        let start = |_| {
            if IS_IN_BACKGROUND.load(Ordering::Relaxed) {
                lower_thread_priority();
            }
        };
        of_size(worker_threads()).start_handler(start).build().ok()
    });
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// Those that work beside a replay, which must not wait for an index. Nothing on one core.
pub(crate) fn other_cores() -> Option<&'static ThreadPool> {
    static POOL: LazyLock<Option<ThreadPool>> =
        LazyLock::new(|| of_size(Some(worker_threads() - 1).filter(|it| *it > 0)?).build().ok());
    POOL.as_ref()
}

fn of_size(threads: usize) -> ThreadPoolBuilder {
    ThreadPoolBuilder::new().num_threads(threads).stack_size(crate::STACK_BYTES)
}
