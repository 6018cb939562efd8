//! `doctor`'s report for people at a terminal.

use forewarn_engine::commands::{DoctorReport, Entry, Health};

use super::terminal::{BOLD, DIM, GOOD, WARNING, line};

pub fn render(report: &DoctorReport) -> String {
    let mut text = format!("{BOLD}Project{BOLD:#} {}\n", line(&report.root.to_string_lossy()));
    for section in &report.sections {
        text += &format!("\n{BOLD}{}{BOLD:#}\n", section.title);
        text.extend(section.entries.iter().map(entry));
    }
    format!("{text}\n{BOLD}{}{BOLD:#}\n", report.verdict())
}

fn entry(entry: &Entry) -> String {
    let (style, mark) = match entry.health {
        Health::Fine => (GOOD, '✓'),
        Health::Idle => (DIM, '-'),
        Health::Faulty => (WARNING, '!'),
    };
    let mut text = format!("  {style}{mark}{style:#} {}\n", line(&entry.heading));
    text.extend(entry.details.iter().map(|it| format!("      {DIM}{}{DIM:#}\n", line(it))));
    let problem = |it: &String| format!("      {WARNING}problem{WARNING:#}: {}\n", line(it));
    text.extend(entry.problems.iter().map(problem));
    text
}
