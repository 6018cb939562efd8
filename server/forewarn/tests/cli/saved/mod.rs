//! Files as people save them give the same results as clean ones.

mod clients;
mod layouts;
mod settings;

use serde_json::{Value, json};

use crate::project::Project;

type Form = fn(&str) -> Vec<u8>;

fn wide(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

const FORMS: [(&str, Form); 6] = [
    ("BOM", |text| format!("\u{FEFF}{text}").into()),
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("CR", |text| text.replace('\n', "\r").into()),
    ("UTF-16", |text| wide(&format!("\u{FEFF}{}", text.replace('\n', "\r\n")), u16::to_le_bytes)),
    ("unmarked UTF-16", |text| wide(text, u16::to_be_bytes)),
    ("Windows-1252", |text| {
        text.chars().map(|it| if it == '€' { 0x80 } else { it as u8 }).collect()
    }),
];

/// Each finding of a report as `rule line:column`.
fn places(report: &Value) -> Vec<String> {
    let place =
        |it: &Value| format!("{} {}:{}", it["rule"].as_str().unwrap(), it["line"], it["column"]);
    report["findings"].as_array().unwrap().iter().map(place).collect()
}

fn tables(project: &Project) -> Value {
    let table = |it: &Value| json!([it["name"], crate::project::each(&it["columns"], "name")]);
    project.json("schema")["tables"].as_array().unwrap().iter().map(table).collect()
}
