//! The threads that work runs on.

use std::sync::OnceLock;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;

/// Work that recurs with every keystroke keeps to one thread. In the shared pool it would take
/// turns among dozens, and the allocator holds memory for each.
#[derive(Clone, Copy)]
pub enum Lane {
    Diagnostics,
    Index,
    Shared,
}

impl Lane {
    pub fn spawn<T: Send + 'static>(
        self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> JoinHandle<T> {
        static OWN: [OnceLock<Option<Runtime>>; 2] = [const { OnceLock::new() }; 2];
        let own = OWN.get(self as usize).and_then(|it| it.get_or_init(one_thread).as_ref());
        match own {
            Some(runtime) => runtime.spawn_blocking(work),
            None => tokio::task::spawn_blocking(work),
        }
    }
}

fn one_thread() -> Option<Runtime> {
    let mut runtime = Builder::new_current_thread();
    runtime.max_blocking_threads(1).thread_keep_alive(Duration::from_secs(3600));
    runtime.thread_stack_size(forewarn_engine::STACK_BYTES).build().ok()
}
