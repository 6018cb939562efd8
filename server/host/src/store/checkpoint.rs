//! Moving the log into the database. It waits for the disk, so few calls do it.

use std::time::Duration;

use rusqlite::Result;

use super::files::Files;
use super::opened::with_log;

/// A process that finds the store unused reads the whole log first.
const MOST_LOG_BYTES: u64 = 128 << 10;
/// Short, as a writer that is in the way will find it due as well.
const PATIENCE: Duration = Duration::from_millis(10);

pub(super) fn if_due(files: &Files) -> Result<()> {
    if files.log_bytes() < MOST_LOG_BYTES {
        return Ok(());
    }
    let connection = with_log(&files.database)?;
    connection.busy_timeout(PATIENCE)?;
    connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))
}
