//! A file's references, packed until they are asked for.
//!
//! They are most of an index, and a change concerns few files. Packed, they take a quarter of the room.

use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64;

use super::Reference;

/// It reads, and is added to, as a list.
#[derive(Clone, Debug, Default)]
pub struct References {
    /// Nothing while the list is being changed.
    packed: Option<Packed>,
    list: OnceLock<Vec<Reference>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Packed {
    bytes: Box<[u8]>,
    /// Of the names of all the segments, in order.
    hashes: Box<[u32]>,
}

impl References {
    /// Those with a segment of one of these names. The others are not unpacked for this.
    pub fn naming<'n>(
        &self,
        names: impl IntoIterator<Item = &'n str>,
    ) -> impl Iterator<Item = &Reference> {
        let may_have = |name: &str| {
            self.packed.as_ref().is_none_or(|it| it.hashes.binary_search(&hash(name)).is_ok())
        };
        let likely: Vec<&str> = names.into_iter().filter(|it| may_have(it)).collect();
        let all = if likely.is_empty() { &[][..] } else { self };
        all.iter().filter(move |it| it.segments.iter().any(|it| likely.contains(&&*it.name)))
    }

    pub(super) fn pack(&mut self) {
        if let Some(packed) = self.packed.take().or_else(|| Packed::of(self)) {
            *self = Self { packed: Some(packed), list: OnceLock::new() };
        }
    }
}

impl Packed {
    fn of(list: &[Reference]) -> Option<Self> {
        let names = list.iter().flat_map(|it| &it.segments).map(|it| hash(&it.name));
        let mut hashes: Vec<u32> = names.collect();
        hashes.sort_unstable();
        hashes.dedup();
        let bytes = postcard::to_extend(list, Vec::new()).ok()?;
        Some(Self { bytes: bytes[..].into(), hashes: hashes[..].into() })
    }
}

fn hash(name: &str) -> u32 {
    xxh3_64(name.as_bytes()) as u32
}

impl Deref for References {
    type Target = Vec<Reference>;

    fn deref(&self) -> &Vec<Reference> {
        let unpack = |it: &Packed| postcard::from_bytes(&it.bytes).expect("this build packed them");
        self.list.get_or_init(|| self.packed.as_ref().map(unpack).unwrap_or_default())
    }
}

impl DerefMut for References {
    fn deref_mut(&mut self) -> &mut Vec<Reference> {
        let _unpacked: &Vec<Reference> = self;
        self.packed = None;
        self.list.get_mut().expect("it was just unpacked")
    }
}

impl<'a> IntoIterator for &'a References {
    type Item = &'a Reference;
    type IntoIter = std::slice::Iter<'a, Reference>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl Serialize for References {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match &self.packed {
            Some(packed) => packed.serialize(to),
            None => Packed::of(self).ok_or(serde::ser::Error::custom("not packed"))?.serialize(to),
        }
    }
}

impl<'de> Deserialize<'de> for References {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Self { packed: Some(Packed::deserialize(from)?), list: OnceLock::new() })
    }
}

#[cfg(test)]
mod tests {
    use forewarn_base::TextRange;

    use super::*;
    use crate::facts::Segment;

    fn chain(names: &[&str]) -> Reference {
        let segment = |name: &&str| Segment::new(name, TextRange::of(name));
        Reference { segments: names.iter().map(segment).collect() }
    }

    #[test]
    fn they_are_unpacked_only_for_a_name_that_they_have() {
        let mut all = References::default();
        all.extend([chain(&["db", "find"]), chain(&["log"])]);
        all.pack();
        assert_eq!(all.naming(["save"]).count(), 0);
        assert!(all.list.get().is_none());
        assert_eq!(Vec::from_iter(all.naming(["save", "find"])), [&chain(&["db", "find"])]);
    }

    #[test]
    fn a_change_after_packing_is_found_and_stored() {
        let mut all = References::default();
        all.push(chain(&["log"]));
        all.pack();
        all.push(chain(&["save"]));
        assert_eq!(all.naming(["save"]).count(), 1);
        let bytes = postcard::to_extend(&all, Vec::new()).unwrap();
        let read: References = postcard::from_bytes(&bytes).unwrap();
        assert_eq!(*read, [chain(&["log"]), chain(&["save"])]);
    }
}
