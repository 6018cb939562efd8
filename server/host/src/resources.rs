//! How much of the machine the program takes.

/// For a server. Huge pages make a command quicker, but hold on to memory that has been freed.
pub fn prefer_small_pages() {
    // A kernel without huge pages refuses, which is as good.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
}

/// Two pools may run, and each thread reserves its stack and an arena of the allocator's. With
/// this much for each, most of a memory cap is left for the work.
#[cfg(target_os = "linux")]
const BYTES_PER_THREAD: u64 = 512 << 20;

/// One for each core, or as many as `RAYON_NUM_THREADS` says, but fewer under `ulimit -v` or `-d`.
pub fn worker_threads() -> usize {
    let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|it| it.parse().ok());
    let wanted = asked.or_else(|| std::thread::available_parallelism().ok());
    wanted.map_or(1, usize::from).min(affordable().unwrap_or(usize::MAX)).max(1)
}

#[cfg(target_os = "linux")]
fn affordable() -> Option<usize> {
    use rustix::process::{Resource, getrlimit};
    let caps = [Resource::As, Resource::Data].into_iter().filter_map(|it| getrlimit(it).current);
    usize::try_from(caps.min()? / BYTES_PER_THREAD).ok()
}

#[cfg(not(target_os = "linux"))]
fn affordable() -> Option<usize> {
    None
}

/// Only on Linux, where a priority is a thread's and not the whole process's.
pub fn lower_thread_priority() {
    // If it is refused, the thread only keeps its share.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}
