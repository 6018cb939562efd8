//! The plain cause of a failure to connect, from what the tools and their drivers print.

use super::Connection;

pub fn connection_trouble(output: &str, connection: &Connection) -> Option<String> {
    let unreachable = pattern!(
        r"(?i)connection refused|\bE(CONNREFUSED|NOTFOUND|AI_AGAIN|TIMEDOUT|HOSTUNREACH)\b|could not connect to server|can't (connect to|reach) (local |database |mysql )*server|no such host|could not translate host name|failed to (resolve|lookup) (host|address)|timeout expired|i/o timeout|network is unreachable|no route to host|is the server running|connection attempt failed|connection to \S+ refused|communications link failure|dial unix|issue connecting with your hostname"
    );
    let turned_away = pattern!(
        r"(?i)password authentication failed|access denied for user|\bP1000\b|no password supplied"
    );
    let (place, source) = (connection.place(), &connection.source);
    if unreachable.is_match(output) {
        Some(connection.unreachable())
    } else if turned_away.is_match(output) {
        Some(format!(
            "the login to {place} was refused. Correct the user or the password ({source})."
        ))
    } else if database_is_absent(output) {
        Some(format!("{place} does not exist. Create it, or correct the connection ({source})."))
    } else {
        None
    }
}

pub fn database_is_absent(output: &str) -> bool {
    let absent = pattern!(
        r#"(?i)database \\?"[^"]*" does not exist|unknown database '|\bP1003\b|NoDatabaseError"#
    );
    absent.is_match(output)
}

impl Connection {
    fn place(&self) -> String {
        self.database.as_ref().map_or("the database".into(), ToString::to_string)
    }

    pub fn unreachable(&self) -> String {
        let (place, source) = (self.place(), &self.source);
        format!("cannot reach {place}. Start the database, or correct the connection ({source}).")
    }
}
