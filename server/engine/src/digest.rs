//! A short name for some bytes, as in a token of consent.

use forewarn_base::hex;
use sha2::{Digest, Sha256};

pub(crate) fn short_digest(parts: &[&[u8]]) -> String {
    let digest = parts.iter().fold(Sha256::new(), |it, part| it.chain_update(Sha256::digest(part)));
    hex(&digest.finalize()[..6])
}
