//! A connection to a store that looks sound.

use std::fmt::Write as _;
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::fault::{BAD_PAGE, Fault};
use super::files::{Files, Look};
use super::lock::{Lock, pause};
use super::{format, rows};

/// The size of any database is a multiple of this.
const SMALLEST_PAGE: u64 = 512;

pub(super) struct Opened {
    pub connection: Connection,
    /// The files that the connection has open.
    pub look: Look,
}

impl Opened {
    /// Changes neither the database nor its log.
    pub fn new(files: &Files, lock: &Lock) -> Result<Self, Fault> {
        let look = files.look();
        match look.database_bytes() {
            None if look.log_bytes() > 0 => return Err(Fault::Damaged("only its log was left")),
            None => return Err(Fault::Missing),
            _ if !look.has_only_plain_files() => {
                return Err(Fault::Damaged("a folder or a link is in the place of a file"));
            }
            // SQLite would take an empty file for a new database, and delete its log.
            Some(bytes) if bytes == 0 || bytes % SMALLEST_PAGE != 0 => {
                return Err(Fault::Damaged("it is cut short, or is not a database"));
            }
            Some(_) => {}
        }
        // The log may have a good copy of the first page, which would hide what became of the file.
        let bare = without_log(&files.database)?;
        let is_whole = match bare.pragma_query_value(None, "user_version", |_| Ok(())) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt) => false,
            _ => format::check(&bare).map(|()| true)?,
        };
        let mark = lock.mark();
        let connection = match with_log(&files.database) {
            // SQLite cannot make a log in a read-only folder, and with none the file has it all.
            Err(error) if is_unwritable(&error) && look.log_bytes() == 0 => bare,
            connected => connected?,
        };
        format::check(&connection)?;
        // A checkpoint that is under way, or was killed, also leaves the file short of pages.
        if !is_whole && !is_sound(&connection)? {
            return Err(BAD_PAGE);
        }
        if rows::newest(&connection)? < mark {
            return Err(Fault::Damaged("its newest records are gone"));
        }
        Ok(Self { connection, look: files.look() })
    }
}

pub(super) fn with_log(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(path, flags)?;
    // A checkpoint waits for the disk. It would also write to a store that is damaged or newer.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    // We have neither, and the file may have come with a repository.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    connection.busy_handler(Some(pause))?;
    // A call reads most pages once, and fresh memory for each costs more than the reading.
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA cache_size = 20")?;
    Ok(connection)
}

/// Only SQLite may open the file: closing it otherwise would drop every lock of this process on it.
fn without_log(path: &Path) -> rusqlite::Result<Connection> {
    let mut uri = String::from("file:");
    for byte in path.as_os_str().as_encoded_bytes() {
        let _ = write!(uri, "%{byte:02X}");
    }
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Connection::open_with_flags(uri + "?immutable=1", flags)
}

fn is_unwritable(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly))
}

fn is_sound(connection: &Connection) -> rusqlite::Result<bool> {
    connection.query_row("PRAGMA quick_check(1)", [], |row| Ok(row.get::<_, String>(0)? == "ok"))
}
