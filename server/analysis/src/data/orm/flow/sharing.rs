//! Stores a flow with each shared value once. Spelt out in full, values can grow exponentially.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Flow;
use super::value::{Known, Value};

// Serde passes no state down. Values are numbered in the order in which they end.
thread_local! {
    static WRITTEN: RefCell<HashMap<*const Known, usize>> = RefCell::default();
    static READ: RefCell<Vec<Arc<Known>>> = RefCell::default();
}

#[derive(Serialize, Deserialize)]
enum Stored<K> {
    Unknown,
    First(K),
    Again(usize),
}

pub fn serialize<S: Serializer>(flow: &Flow, to: S) -> Result<S::Ok, S::Error> {
    let result = flow.serialize(to);
    WRITTEN.take();
    result
}

pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Flow, D::Error> {
    let result = Flow::deserialize(from);
    READ.take();
    result
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Some(known) = &self.0 else { return Stored::<()>::Unknown.serialize(to) };
        let address = Arc::as_ptr(known);
        if let Some(number) = WRITTEN.with_borrow(|it| it.get(&address).copied()) {
            return Stored::<()>::Again(number).serialize(to);
        }
        let result = Stored::First(&**known).serialize(to);
        WRITTEN.with_borrow_mut(|it| it.insert(address, it.len()));
        result
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let known = match Stored::<Arc<Known>>::deserialize(from)? {
            Stored::Unknown => return Ok(Self::default()),
            Stored::First(known) => {
                READ.with_borrow_mut(|it| it.push(known.clone()));
                known
            }
            Stored::Again(number) => READ
                .with_borrow(|it| it.get(number).cloned())
                .ok_or_else(|| D::Error::custom("a value is used before it is given"))?,
        };
        Ok(Self(Some(known)))
    }
}
