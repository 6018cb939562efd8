use serde_json::{Value, json};

use super::*;

const CLAUDE: Piece = Piece::Hooks(Client::ClaudeCode, super::Program::OnPath);

fn value(text: &str) -> Value {
    Document::open(text).unwrap().value
}

fn added(piece: &Piece, text: Option<&str>) -> (String, Found) {
    let mut found = Found::new();
    (piece.add(text, &mut found, true).unwrap().text.unwrap(), found)
}

fn removed(piece: &Piece, text: &str, found: &Found) -> Option<String> {
    piece.remove(text, found).unwrap().text
}

/// Adding only inserts, a second time it changes nothing, and removing gives the text back.
#[track_caller]
fn assert_round_trip(piece: &Piece, old: &str, needs_record: bool) {
    let (new, mut found) = added(piece, Some(old));
    assert_eq!(piece.is_in(&new), Ok(true), "{new}");
    assert!(piece.missing_events(&new).unwrap().is_empty(), "{new}");
    let mut letters = new.chars();
    assert!(old.chars().filter(|it| *it != ' ').all(|it| letters.any(|new| new == it)), "{new}");
    if old.contains("\r\n") {
        assert!(!new.replace("\r\n", "").contains('\n'), "{new:?}");
    }
    let again = piece.add(Some(&new), &mut found, false).unwrap();
    assert_eq!(again, Edit { text: Some(new.clone()), ..Edit::default() });
    let found = if needs_record { found } else { Found::new() };
    assert_eq!(removed(piece, &new, &found).as_deref(), Some(old), "{new}");
}

fn json_pieces() -> [Piece; 5] {
    use Client::{ClaudeCode, Codex, Cursor, Opencode};
    [ClaudeCode.hooks(), Codex.hooks(), Cursor.hooks(), Cursor.server(), Opencode.server()]
}

#[test]
fn json_in_any_layout_comes_back_byte_for_byte_without_a_record() {
    let settings = json!({
        "version": 1,
        "hooks": {
            "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}],
            "preToolUse": [{"command": "mine"}],
        },
        "mcpServers": {"db": {"command": "é", "args": []}},
        "env": {},
    });
    let pretty = format!("{settings:#}");
    for old in [
        settings.to_string(),
        pretty.clone(),
        pretty.replace("  ", "\t") + "\n",
        pretty.replace("  ", "    ").replace('\n', "\r\n") + "\r\n",
        pretty.replace('\n', " // a, \"b\" }\n"),
        pretty.replace('\n', " /* a, b */ "),
        pretty.replace("}\n", "},\n").replace("]\n", "],\n"),
        pretty.replace(",\n", "\n,"),
        "\n// Mine.\n{ \"a\": 1 }\n\n".into(),
        "{\n  \"a\": 1\n  // \"b\": 2\n}\n".into(),
        "{\n  // Nothing yet.\n}\n".into(),
        "{/* Nothing yet. */}".into(),
        "// Only a comment.".into(),
        r#"{"version":1,"hooks":{"A":[1]},"hooks":{"B":[2]}}"#.into(),
    ] {
        json_pieces().iter().for_each(|piece| assert_round_trip(piece, &old, false));
    }
}

#[test]
fn what_was_empty_comes_back_with_the_record() {
    for old in [
        "",
        "\n",
        "{}",
        "{ }\n",
        "{\r\n}\r\n",
        r#"{"version": 1}"#,
        r#"{"version":1,"hooks":{},"mcp":{ },"mcpServers":{}}"#,
        "{\n  \"version\": 1,\n  \"hooks\": {\n    \"PreToolUse\": [ ],\n    \"preToolUse\": [\n    ]\n  }\n}",
    ] {
        json_pieces().iter().for_each(|piece| assert_round_trip(piece, old, true));
    }
}

#[test]
fn a_file_that_was_made_goes_again() {
    let tables = [Client::Codex.server(), Client::Opencode.hooks()];
    for piece in json_pieces().iter().chain(&tables) {
        let (new, found) = added(piece, None);
        assert_eq!((removed(piece, &new, &found), found), (None, Found::new()));
    }
    let cursor = added(&Client::Cursor.hooks(), None).0;
    assert_eq!(cursor, format!("{:#}\n", value(&cursor)));
    assert_eq!(value(&cursor)["version"], 1);
}

#[test]
fn an_entry_follows_the_indentation_around_it() {
    let old = "{\n\t\"mcpServers\": {\n\t\t\"db\": {} // Ours.\n\t}\n}\n";
    let new = "{\n\t\"mcpServers\": {\n\t\t\"db\": {}, // Ours.\n\t\t\"forewarn\": {\n\t\t\t\"command\": \
               \"forewarn\",\n\t\t\t\"args\": [\n\t\t\t\t\"mcp\"\n\t\t\t]\n\t\t}\n\t}\n}\n";
    assert_eq!(added(&Client::ClaudeCode.server(), Some(old)).0, new);
}

#[test]
fn later_edits_survive_the_removal() {
    let mut settings = value(&added(&CLAUDE, None).0);
    let mine = json!({"type": "command", "command": "mine"});
    settings["model"] = "m".into();
    settings["hooks"]["PreToolUse"][0]["hooks"].as_array_mut().unwrap().push(mine.clone());
    settings["hooks"]["SessionStart"].as_array_mut().unwrap().push(json!({"hooks": [mine]}));
    settings["hooks"]["PostCompact"][0]["hooks"][0]["timeout"] = 5.into();
    let matcher = &settings["hooks"]["PreToolUse"][0]["matcher"];
    let hooks = json!({
        "SessionStart": [{"hooks": [mine]}],
        "PreToolUse": [{"matcher": matcher, "hooks": [mine]}],
    });
    let expected = json!({"hooks": hooks, "model": "m"});
    let left = removed(&CLAUDE, &format!("{settings:#}"), &Found::new()).unwrap();
    assert_eq!(left, format!("{expected:#}"));
    let crowded = "{\"mcp\": { // Mine.\n\"forewarn\": {\"type\": \"local\", \"command\": \
                   [\"forewarn\", \"mcp\"]}, \"db\": 1}}";
    let left = removed(&Client::Opencode.server(), crowded, &Found::new()).unwrap();
    assert_eq!(value(&left), json!({"mcp": {"db": 1}}));
}

#[test]
fn entries_by_the_users_hand_are_neither_doubled_nor_removed() {
    for command in ["forewarn hook claude-code", "~/bin/forewarn hook claude-code"] {
        let hooks = json!({"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]});
        let old = json!({"hooks": hooks}).to_string();
        let (new, found) = added(&CLAUDE, Some(&old));
        assert_eq!(value(&new)["hooks"]["PreToolUse"], hooks["PreToolUse"]);
        assert_eq!(removed(&CLAUDE, &new, &found), Some(old));
    }
    let server = Client::ClaudeCode.server();
    let old = added(&server, None).0;
    let (new, found) = added(&server, Some(&old));
    assert_eq!(removed(&server, &new, &found), Some(old.clone()));
    let edited = old.replace("\"args\"", "\"env\": {}, \"args\"");
    assert_eq!(removed(&server, &edited, &Found::new()), Some(edited));
}

#[test]
fn a_malformed_file_is_refused_with_its_cause() {
    let refusal = |text: &str| CLAUDE.add(Some(text), &mut Found::new(), true).unwrap_err();
    for text in ["{\n\"a\": 1\n\"b\": 2}", "{\n\n'a': 1}", "{\n\na: 1}", "{}\n\n{}"] {
        assert!(refusal(text).contains("not valid JSON"), "{text}");
    }
    assert!(refusal("{\n\n\"a\": }").contains("line 3"));
    assert!(refusal(&"[".repeat(100_000)).contains("not valid JSON"));
    assert_eq!(refusal("[]"), "it is no JSON object");
    assert_eq!(refusal("null"), "it is no JSON object");
    assert_eq!(refusal(r#"{"hooks": []}"#), "`hooks` is not an object");
    assert_eq!(refusal(r#"{"hooks": {"PreToolUse": {}}}"#), "`hooks.PreToolUse` is not a list");
    let toml = Client::Codex.server().add(Some("\ntoken = hunter2"), &mut Found::new(), true);
    assert!(toml.is_err_and(|it| it.contains("line 2") && !it.contains("hunter2")));
}

fn rule() -> Piece {
    Piece::Table(Table::migrations_rule(&["d\"b/**".into()]))
}

#[test]
fn a_table_is_appended_and_taken_back() {
    let other = "[gate]\nmode = \"warn\"\n[[gate.rules]]\nid = \"a\"\n\n\n";
    for old in ["a = 1", "a = 1\n", "# Mine\r\n[b]\r\na = 1\r\n", "\n", other] {
        assert_round_trip(&rule(), old, false);
        assert_round_trip(&Client::Codex.server(), old, false);
    }
    assert_round_trip(&rule(), "", true);
    for old in ["a = 1", "a = 1\n"] {
        let new = added(&rule(), Some(old)).0 + "# Mine.\n[rules]\n";
        assert_eq!(removed(&rule(), &new, &Found::new()).unwrap(), "a = 1\n# Mine.\n[rules]\n");
    }
}

#[test]
fn a_table_that_was_edited_or_extended_stays() {
    let server = Client::Codex.server();
    for (piece, text) in [
        (&rule(), added(&rule(), None).0.replace("/**", "/*.sql")),
        (&rule(), added(&rule(), None).0 + "\ndescription = \"x\"\n"),
        (&server, added(&server, None).0 + "[mcp_servers.forewarn.env]\nA = \"b\"\n"),
    ] {
        let edit = piece.remove(&text, &Found::new()).unwrap();
        assert_eq!((edit.text, edit.notes.len()), (Some(text), 1));
    }
}

#[test]
fn a_rule_is_not_added_beside_the_users_own_or_into_an_inline_list() {
    let own = "[[gate.rules]]\nid = \"db\"\nrequire = [\"safe-migrations\"]\n";
    assert_eq!(added(&rule(), Some(own)).0, own);
    let inline = "[gate]\nrules = []\n";
    let edit = rule().add(Some(inline), &mut Found::new(), true).unwrap();
    assert_eq!(edit.text.unwrap(), inline);
    assert!(edit.notes[0].contains("add this yourself"));
}
