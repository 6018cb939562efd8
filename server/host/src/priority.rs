//! Letting a thread give way to others.

/// Only on Linux, where a priority is a thread's and not the whole process's.
pub fn lower_thread_priority() {
    // If it is refused, the thread only keeps its share.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}
