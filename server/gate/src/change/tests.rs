use forewarn_base::MemorySnapshot;

use super::*;
use crate::Replacement;

fn holding(text: &str) -> MemorySnapshot {
    let mut files = MemorySnapshot::default();
    files.insert("/app/a", text);
    files
}

fn text(text: &str) -> Applied {
    Applied::Text(text.to_owned())
}

fn edit(name: &str, pairs: &[(&str, &str)], is_everywhere: bool) -> FileChange {
    let replacement = |(old, new): &(&str, &str)| Replacement {
        old: (*old).to_owned(),
        new: (*new).to_owned(),
        is_everywhere,
    };
    let change = Change::Replace(pairs.iter().map(replacement).collect());
    FileChange { path: Path::new("/app").join(name), change }
}

fn replaced(file: &str, old: &str, new: &str) -> Applied {
    edit("a", &[(old, new)], false).applied(&holding(file))
}

/// Each file that the patch touches, in a project whose `a` holds `file`.
fn outcome(file: &str, sections: &str) -> Vec<(String, Applied)> {
    let patch = format!("*** Begin Patch\n{sections}*** End Patch\n");
    let name = |it: &FileChange| it.path.strip_prefix("/app").unwrap().display().to_string();
    let changes = parse_patch(&patch, Path::new("/app"));
    changes.iter().map(|it| (name(it), it.applied(&holding(file)))).collect()
}

fn patched(file: &str, hunks: &str) -> Applied {
    outcome(file, &format!("*** Update File: a\n{hunks}")).remove(0).1
}

#[test]
fn replacements_apply_in_turn() {
    let change = edit("a", &[("one", "two"), ("two é", "three")], false);
    assert_eq!(change.applied(&holding("one é\n")), text("three\n"));
    assert_eq!(change.new_text().unwrap(), "two\nthree");
}

#[test]
fn a_replacement_that_the_client_will_refuse_is_unknown() {
    assert_eq!(replaced("x x\n", "x", "y"), Applied::Unknown);
    assert_eq!(replaced("x\n", "z", "y"), Applied::Unknown);
    assert_eq!(replaced(" x\n x\n", "x ", "y"), Applied::Unknown);
    assert_eq!(edit("a", &[("x", "y")], true).applied(&holding("x x\n")), text("y y\n"));
}

#[test]
fn an_empty_old_text_creates_the_file() {
    assert_eq!(edit("b", &[("", "new\n")], false).applied(&holding("")), text("new\n"));
}

#[test]
fn an_edit_takes_the_line_ends_of_the_file() {
    assert_eq!(replaced("a\r\nb\r\nc\r\n", "a\nb", "x\ny"), text("x\r\ny\r\nc\r\n"));
    assert_eq!(replaced("a\r\nb\nc\n", "b\nc", "x"), text("a\r\nx\n"));
    assert_eq!(patched("a\r\nb\r\n", "@@\n a\n-b\n+c\n"), text("a\r\nc\r\n"));
    assert_eq!(patched("a\nb\n", "@@\r\n a\r\n-b\r\n+c\r\n"), text("a\nc\n"));
}

#[test]
fn slips_in_spacing_and_punctuation_are_forgiven() {
    assert_eq!(replaced("a\r\n\tb \r\n\tc\r\nd", "b\nc", "x"), text("a\r\nx\r\nd"));
    assert_eq!(replaced("  b\n  c\nd\n", "b\nc\n", "x\n"), text("x\nd\n"));
    assert_eq!(patched("  it’s — so  \n", "-it's - so\n+x\n"), text("x\n"));
    assert_eq!(patched("\ta \nb\n", " a\n-b\n+x\n"), text("\ta \nx\n"));
    assert_eq!(patched(" a\nb\na\nb\n", "@@  a\n-b\n+x\n"), text(" a\nx\na\nb\n"));
    assert_eq!(patched("a\n", "-a\n-\n+x\n"), text("x\n"));
    assert_eq!(patched("a\n", "@@\n+x\n\n"), text("x\na\n"));
    assert_eq!(patched(" b\nb\n", "-b\n+x\n"), text(" b\nx\n"));
}

#[test]
fn hunks_are_found_in_order_and_after_their_landmarks() {
    let file = "up\nx\ndown\nx\n";
    assert_eq!(patched(file, "@@ down\n-x\n+y\n"), text("up\nx\ndown\ny\n"));
    assert_eq!(patched(file, "@@\n-x\n+y\n\n@@\n-x\n+z\n"), text("up\ny\ndown\nz\n"));
    assert_eq!(patched(file, "@@\n-x\n+y\n*** End of File\n"), text("up\nx\ndown\ny\n"));
    assert_eq!(patched(file, "@@ up\n+y\n"), text("up\nx\ndown\nx\ny\n"));
    assert_eq!(patched("a\n\nb", " a\n\n-b\n+c\n"), text("a\n\nc\n"));
}

#[test]
fn a_patch_that_does_not_fit_is_unknown() {
    for hunks in ["-z\n", "@@ z\n-a\n", "@@\n-b\n@@\n-a\n", "é\n", " a\n b\n c\n"] {
        assert_eq!(patched("a\nb\n", hunks), Applied::Unknown, "{hunks}");
    }
    assert_eq!(outcome("", "*** Update File: b\n+x\n"), [("b".into(), Applied::Unknown)]);
}

#[test]
fn a_patch_adds_moves_and_deletes() {
    let sections = "*** Add File: db\\..\\new é.sql\n+one\n+\n*** Delete File: /app/old\n\
                    *** Update File: a\n*** Move to: b\n@@\n-x\n+y\n";
    let expected = [
        ("new é.sql".into(), text("one\n\n")),
        ("old".into(), Applied::Gone),
        ("b".into(), text("y\n")),
        ("a".into(), Applied::Gone),
    ];
    assert_eq!(outcome("x\n", sections), expected);
    assert_eq!(outcome("x", "*** Update File: a\n*** Move to: b\n")[0], ("b".into(), text("x")));
}

#[test]
fn sections_about_one_file_make_one_change() {
    for sections in [
        "*** Delete File: a\n*** Add File: a\n+z\n",
        "*** Add File: a\n+y\n*** Update File: a\n-y\n+z\n",
        "*** Update File: a\n-x\n+y\n*** Update File: a\n-y\n+z\n",
    ] {
        assert_eq!(outcome("x\n", sections), [("a".into(), text("z\n"))], "{sections}");
    }
}

#[test]
fn text_around_a_patch_and_headers_inside_a_file_are_no_part_of_it() {
    let patch = "<<'EOF'\n*** Begin Patch\n*** Update File: a\n *** Delete File: b\n+x\n\
                 *** End Patch\nEOF\n";
    let [change] = &parse_patch(patch, Path::new("/app"))[..] else { panic!() };
    assert_eq!(change.applied(&holding("*** Delete File: b\n")), text("*** Delete File: b\nx\n"));
    assert_eq!(change.new_text().unwrap(), "x\n");
    assert_eq!(parse_patch("no patch", Path::new("/app")), []);
}

#[test]
fn a_reworded_line_counts_once() {
    assert_eq!(lines_changed("", "a\nb\n"), 2);
    assert_eq!(lines_changed("a\nb\nc\nd\n", "a\nB\nc\n"), 2);
    assert_eq!(lines_changed("a\r\nb", "a\nb\n"), 0);
}
