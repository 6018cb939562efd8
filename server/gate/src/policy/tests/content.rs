use super::*;

#[track_caller]
fn check(test: Result<Content, String>, has: &[&str], lacks: &[&str]) {
    let test = test.unwrap();
    for (texts, expected) in [(has, true), (lacks, false)] {
        for text in texts {
            assert_eq!(test.is_in(text), Ok(expected), "`{}` in {text:?}", test.text());
        }
    }
}

#[test]
fn prose_is_comments_messages_and_sentences() {
    let has = [
        "let a = 1;\r\n  // Retries once the lock is free\r\n",
        "# keeps the newest rows only",
        "/// Gives the record's identifier",
        "-- Room for larger identifiers",
        "x = 1 /* rounded down on purpose */",
        "/**\n * Sends the welcome mail\n */",
        "raise Error('the upload is larger than the limit')",
        "This page lists every option.",
        "// Vérifie le solde du compte",
        "请先登录。",
    ];
    let lacks = [
        "",
        "const total = price * count;",
        "#!/usr/bin/env python3",
        "#include <unordered_map>",
        "// eslint-disable-next-line no-console",
        "import os  # noqa: E402",
        "-- +goose StatementBegin",
        "import { a } from \"@scope/some-long-package-name/subpath\";",
        "call(\"a\", first_argument, and, many more words here, \"b\");",
        "const name = user ? user.name : fallback!",
        "    * quantity_in_stock",
    ];
    check(Content::own("prose"), &has, &lacks);
}

#[test]
fn style_is_selectors_attributes_and_utility_classes() {
    let has = [
        ".card > a:hover {",
        "  #top,",
        "<p className = {big}>",
        "<p style=\"color: red\">",
        "const a = { style: { top: 0 } }",
        "const Box = styled.div`",
        "const a = css`top: 0`",
        "cx('md:px-4')",
        "'bg-slate-100'",
    ];
    let lacks = [
        "  .then(() => {",
        "#define LIMITS {",
        "const lifestyle = {}",
        "import './a.css'",
        "let region = 'ap-1'; let model = 'text-embedding-3';",
        "# a note, in passing",
    ];
    check(Content::own("style"), &has, &lacks);
}

#[test]
fn a_placeholder_is_a_whole_marker() {
    let lacks = ["todos.push(todo)", "TODO_LIMIT = 3", "HACKERNEWS"];
    check(Content::own("placeholder"), &["// TODO: later", "throw 'Not implemented'"], &lacks);
}

#[test]
fn our_patterns_ignore_case_and_fit_at_each_line() {
    check(
        Content::own(r"^drop\s+table \w+;$"),
        &["a;\r\nDROP  TABLE b;\r\nc"],
        &["-- drop table b;"],
    );
    check(Content::own(r"index(?! concurrently)"), &["CREATE INDEX a"], &["INDEX CONCURRENTLY a"]);
    assert!(Content::own("drop (").unwrap_err().starts_with("`drop (` is not a valid regular"));
    assert!(Content::own("[z-a]").and_then(|it| it.check()).is_err());
}

#[test]
fn a_catalogs_patterns_mean_what_they_do_in_javascript() {
    let cases: [(&str, &str, &str); 14] = [
        (r"^drop", "DROP a", "a;\ndrop b"),
        (r"(?<!--\s*)drop", "; drop", "--  drop"),
        (r"\<div\>", "<DIV>", "div"),
        (r"a[^]b", "a\nb", "ab"),
        (r"style={", "style={a}", "style=a"),
        (r"a{2}", "aa", "a{2}"),
        (r"[[]x]", "[x]", "x"),
        (r"^[\w-.]+$", "a-b.c", "é"),
        (r"[a&&b]", "&", "c"),
        (r"https:\/\/\d", "https://1", "https://١"),
        (r"\A\z\h", "azh", "0"),
        (r#"(["'])a\1"#, "'a'", "'a\""),
        (r"\u00e9.x", "É-x", "é\rx"),
        (r"placeholder", "a placeholder", "TODO"),
    ];
    for (pattern, has, lacks) in cases {
        check(Content::of_catalog(pattern), &[has], &[lacks]);
    }
    assert!(Content::of_catalog(&"a".repeat(1001)).is_err());
    assert!(Content::of_catalog("a\\").is_err());
}

#[test]
fn a_pattern_that_runs_away_is_stopped_and_a_long_text_is_not() {
    let runaway = Content::own(r"^((?=a)a|a(?=a)|a)+\1b").unwrap();
    assert!(runaway.is_in(&"a".repeat(60)).unwrap_err().contains("backtracks too much"));
    let long = "select 1;\n".repeat(150_000) + "drop table a;";
    assert_eq!(Content::own(r"drop(?! index)").unwrap().is_in(&long), Ok(true));
}
