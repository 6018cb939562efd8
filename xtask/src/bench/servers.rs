//! The time and memory of the language servers.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::client::Client;
use super::projects::Project;
use super::{Bench, table};

const TIMED_EDITS: usize = 200;
const WARMING_EDITS: usize = 1000;
const MANY_EDITS: usize = 10_000;
/// A fast typist's.
const BETWEEN_KEYS: Duration = Duration::from_millis(30);

/// No two edits give the same text, so no cache of results can serve.
fn harmless(text: &str, count: usize) -> String {
    format!("{text}\nCREATE TABLE typed_{count} (id bigint PRIMARY KEY);\n")
}

fn failing(text: &str, count: usize) -> String {
    format!("{text}\nALTER TABLE missing_{count} ADD COLUMN typed text;\n")
}

impl Bench {
    pub(super) fn edit(&self, project: &Project) -> Result<()> {
        let (path, text) = newest(project)?;
        let mut own = Client::start(&self.forewarn, "lsp", &project.dir)?;
        let mut peer = Client::start(&self.squawk, "server", &project.dir)?;
        let opened = [own.open(path, &text)?, peer.open(path, &text)?];
        table::compared("Opening the newest migration", "ms", opened[0], ("squawk", opened[1]));
        own.settle()?;
        let kinds = [
            ("An edit in it", harmless as fn(&str, usize) -> String),
            ("An edit that fails", failing),
        ];
        for (measure, edited) in kinds {
            let mut times = [Vec::new(), Vec::new()];
            for count in 0..TIMED_EDITS {
                for (client, times) in [&mut own, &mut peer].into_iter().zip(&mut times) {
                    times.push(client.edit(path, &edited(&text, count))?);
                    std::thread::sleep(BETWEEN_KEYS / 2);
                }
            }
            let [own, peer] = times.map(table::median);
            table::compared(measure, "ms", own, ("squawk", peer));
        }
        Ok(())
    }

    pub(super) fn memory(&self, project: &Project) -> Result<()> {
        let (path, text) = newest(project)?;
        let mut client = Client::start(&self.forewarn, "lsp", &project.dir)?;
        client.open(path, &text)?;
        // An emptied source file makes it index the code as it is and as it was committed, and
        // search for the users of all that the file had.
        if let Some(source) = &project.source {
            let code = std::fs::read_to_string(source)?;
            client.open(source, &code)?;
            client.edit(source, "")?;
        }
        let mut after = |edits: std::ops::Range<usize>| {
            for count in edits {
                client.edit(path, &[harmless, failing][count % 2](&text, count))?;
            }
            client.settle()?;
            client.megabytes("VmRSS")
        };
        let (early, late) = (after(0..WARMING_EDITS)?, after(WARMING_EDITS..MANY_EDITS)?);
        let measure = format!("The server's memory after {MANY_EDITS} edits");
        table::compared(&measure, "MB", late, (&format!("after {WARMING_EDITS}"), early));
        table::single("Its peak", &format!("{} MB", table::rounded(client.megabytes("VmHWM")?)));
        Ok(())
    }
}

fn newest(project: &Project) -> Result<(&Path, String)> {
    let path = project.migrations.last().context("there is no migration")?;
    Ok((path, std::fs::read_to_string(path)?))
}
