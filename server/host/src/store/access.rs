//! Runs an operation on the store that is there now, and again on a new one if it meets damage.

use std::cell::{Cell, Ref, RefCell};

use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::fault::{Fault, StoreError};
use super::files::{Files, Look};
use super::lock::Lock;
use super::opened::Opened;
use super::{checkpoint, format, rows};

/// A disk that damages each new store must not be filled with them.
const MOST_RENEWALS: usize = 3;

pub(super) struct Access {
    files: Files,
    opened: RefCell<Option<Opened>>,
    /// The first fault within the open transaction, which its work may have swallowed.
    met: Cell<Option<Fault>>,
}

impl Access {
    pub fn new(files: Files) -> Self {
        Self { files, opened: RefCell::default(), met: Cell::default() }
    }

    pub fn make(&self) -> Result<(), StoreError> {
        self.retrying(|_, _| Ok(()))
    }

    /// A store that is gone reads as empty, and is not made again.
    pub fn read<T: Default>(
        &self,
        work: impl Fn(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        if self.is_in_transaction() {
            return self.within(work);
        }
        if !self.files.has_database() {
            self.opened.take();
            return Ok(T::default());
        }
        self.retrying(|connection, _| Ok(work(connection)?))
    }

    pub fn write<T>(
        &self,
        work: impl Fn(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        self.transaction(|| self.within(&work))
    }

    /// One within another is part of it.
    pub fn transaction<T, E: From<StoreError>>(
        &self,
        mut work: impl FnMut() -> Result<T, E>,
    ) -> Result<T, E> {
        if self.is_in_transaction() {
            return work();
        }
        let result = self.retrying(|connection, lock| {
            let open = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
            self.met.take();
            let last_inserted = connection.last_insert_rowid();
            let result = work();
            if let Some(fault) = self.met.take() {
                return Err(fault);
            }
            if result.is_ok() {
                let has_inserted = connection.last_insert_rowid() != last_inserted;
                let newest = has_inserted.then(|| rows::newest(connection)).transpose()?;
                open.commit()?;
                // The work stands, so nothing from here on may fail it or have it done again.
                let _ = newest.map(|it| lock.set_mark(it));
                let _ = checkpoint::if_due(&self.files);
            }
            Ok(result)
        });
        result?
    }

    /// Only a transaction's work calls back while the connection is lent out.
    fn is_in_transaction(&self) -> bool {
        self.opened.try_borrow_mut().is_err()
    }

    /// Does nothing after a fault, as SQLite may have ended the transaction.
    fn within<T>(
        &self,
        work: impl Fn(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        let result = match self.met.take() {
            Some(fault) => Err(fault),
            None => self.connection().and_then(|it| Ok(work(&it)?)),
        };
        result.map_err(|fault| {
            self.met.set(Some(fault.clone()));
            fault.at(&self.files.database)
        })
    }

    fn connection(&self) -> Result<Ref<'_, Connection>, Fault> {
        let opened = self.opened.borrow();
        Ref::filter_map(opened, |it| it.as_ref().map(|it| &it.connection)).or(Err(Fault::Missing))
    }

    fn retrying<T>(
        &self,
        mut work: impl FnMut(&Connection, &Lock) -> Result<T, Fault>,
    ) -> Result<T, StoreError> {
        let mut attempts = || {
            let mut renewals = 0;
            loop {
                let lock = Lock::shared(&self.files)?;
                let look = self.files.look();
                let (fault, was_open) = match self.connect(&look, &lock) {
                    Ok(connection) => match work(&connection, &lock) {
                        Ok(value) => return Ok(value),
                        Err(fault) => (fault, true),
                    },
                    Err(fault) => (fault, false),
                };
                self.opened.take();
                drop(lock);
                match fault {
                    _ if renewals == MOST_RENEWALS => return Err(fault),
                    Fault::Damaged(how) => self.renew(&look, was_open.then_some(how))?,
                    Fault::Missing => self.renew(&look, None)?,
                    Fault::Newer(_) | Fault::Unusable(_) => return Err(fault),
                }
                renewals += 1;
            }
        };
        attempts().map_err(|fault| fault.at(&self.files.database))
    }

    fn connect(&self, look: &Look, lock: &Lock) -> Result<Ref<'_, Connection>, Fault> {
        // A newer Forewarn may also have taken the same file over.
        let is_current =
            |it: &Opened| it.look.has_same_files(look) && format::has_our_version(&it.connection);
        if !self.opened.borrow().as_ref().is_some_and(is_current) {
            self.opened.take();
            self.opened.replace(Some(Opened::new(&self.files, lock)?));
        }
        self.connection()
    }

    /// Replaces the store that was `seen`, unless another process has. `deep` is damage that
    /// opening it does not show.
    fn renew(&self, seen: &Look, deep: Option<&'static str>) -> Result<(), Fault> {
        let is_replaced = || {
            let now = self.files.look();
            now.database_bytes().is_some() && !now.has_same_database(seen)
        };
        let lock = Lock::alone(&self.files, is_replaced)?;
        let Some(lock) = lock.filter(|_| !is_replaced()) else { return Ok(()) };
        let damage = match Opened::new(&self.files, &lock).map(drop) {
            Ok(()) if deep.is_none() => return Ok(()),
            Ok(()) => deep,
            Err(Fault::Damaged(how)) => Some(how),
            Err(Fault::Missing) => None,
            Err(fault) => return Err(fault),
        };
        format::renew(&self.files, &lock, damage).map_err(|fault| match (fault, damage) {
            (Fault::Unusable(why), Some(how)) => {
                Fault::Unusable(format!("it is damaged ({how}), and cannot be set aside: {why}"))
            }
            (fault, _) => fault,
        })
    }
}
