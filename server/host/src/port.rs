//! Whether anything listens at an address.

use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

/// Connects to `host:port`, and hangs up without sending anything.
pub fn is_listening(address: &str) -> bool {
    let mut addresses = address.to_socket_addrs().into_iter().flatten();
    addresses.any(|it| TcpStream::connect_timeout(&it, Duration::from_secs(3)).is_ok())
}
