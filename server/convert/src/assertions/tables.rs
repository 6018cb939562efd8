//! Chai's assertions, by their words without the fillers.

use crate::table::Table;

/// Where jQuery asks whether any match is so, and the subject may have several.
pub const ANY_ELEMENT: Table = Table {
    name: "should, of several",
    rows: &[
        ("visible", "expect($s.filter({ visible: true }).first()).$!toBeVisible($o)"),
        ("hidden", "expect($s.filter({ visible: false }).first()).$!toBeAttached($o)"),
        ("checked", "expect($s.and(page.locator(':checked')).first()).$!toBeAttached($o)"),
        ("disabled", "expect($s.and(page.locator(':disabled')).first()).$!toBeAttached($o)"),
        ("enabled", "expect($s.and(page.locator(':enabled')).first()).$!toBeAttached($o)"),
        ("focus", "expect($s.and(page.locator(':focus'))).$!toBeAttached($o)"),
        ("class", "expect(#withClass($v, $0).first()).$!toBeAttached($o)"),
        ("text", "expect.poll(() => #textOfAll($v), $o).$!toBe($t0)"),
        ("include", "expect($v).$!toContainText([$t0], $o)"),
        ("include.text", "expect.poll(() => #textOfAll($v), $o).$!toContain($t0)"),
    ],
};

pub const ELEMENT: Table = Table {
    name: "should",
    rows: &[
        ("exist", "expect($f).$!toBeAttached($o)"),
        ("visible", "expect($v).$!toBeVisible($o)"),
        ("hidden", "expect($v).$!toBeHidden($o)"),
        ("checked", "expect($v).$!toBeChecked($o)"),
        ("disabled", "expect($v).$!toBeDisabled($o)"),
        ("enabled", "expect($v).$!toBeEnabled($o)"),
        ("focus", "expect($v).$!toBeFocused($o)"),
        ("selected", "expect($s.and(page.locator(':checked')).first()).$!toBeAttached($o)"),
        ("empty", "expect($s.and(page.locator(':empty')).first()).$!toBeAttached($o)"),
        ("match", "expect($s.and(page.locator($0)).first()).$!toBeAttached($o)"),
        ("descendants", "expect($s.locator($0).first()).$!toBeAttached($o)"),
        ("class", "expect($v).$!toContainClass($0, $o)"),
        ("text", "expect($v).$!toHaveText($t0, $o)"),
        ("include", "expect($v).$!toContainText($t0, $o)"),
        ("include.text", "expect($v).$!toContainText($t0, $o)"),
        ("value", "expect($f).$!toHaveValue($t0, $o)"),
        ("include.value", "expect($f).$!toHaveValue(#textPattern($0), $o)"),
        ("html", "expect($f).$!toHaveJSProperty('innerHTML', $0, $o)"),
        ("include.html", "expect.poll(() => $f.innerHTML(), $o).$!toContain($0)"),
        ("id", "expect($f).$!toHaveId($0, $o)"),
        ("attr", "expect($f).$!toHaveAttribute($0, $o)"),
        ("attr", "expect($f).$!toHaveAttribute($0, $t1, $o)"),
        (
            "data",
            "expect($f).$!toHaveAttribute('data-' + $0.replace(/[A-Z]/g, (it) => '-' + it), $t1, $o)",
        ),
        ("prop", "expect($f).$!toHaveJSProperty($0, $1, $o)"),
        ("css", "expect($f).$!toHaveCSS($0, /./, $o)"),
        ("css", "expect($f).$!toHaveCSS($0, $1, $o)"),
        ("length", "expect($v).$!toHaveCount($0, $o)"),
    ],
};

/// The subject is `expect(page)`.
pub const PAGE: Table = Table {
    name: "should, of the page",
    rows: &[
        ("url include", "expect(page).$!toHaveURL(#textPattern($0), $o)"),
        ("url match", "expect(page).$!toHaveURL($0, $o)"),
        ("title equal", "expect(page).$!toHaveTitle($0, $o)"),
    ],
};

/// What is asserted of, where that is not the value itself, then `=>` and the matcher.
pub const VALUE: Table = Table {
    name: "chai",
    rows: &[
        ("equal", "$v => toBe($0)"),
        ("deep.equal", "$v => toEqual($0)"),
        ("include", "$v => toContain($0)"),
        ("deep.include", "[$v].flat() => toContainEqual(expect.objectContaining($0))"),
        ("match", "String($v) => toMatch($0)"),
        ("above", "$v => toBeGreaterThan($0)"),
        ("least", "$v => toBeGreaterThanOrEqual($0)"),
        ("below", "$v => toBeLessThan($0)"),
        ("most", "$v => toBeLessThanOrEqual($0)"),
        ("within", "[$v].every((it) => it >= $0 && it <= $1) => toBe(true)"),
        ("closeTo", "Math.abs($s - ($0)) => toBeLessThanOrEqual($1)"),
        ("true", "$v => toBe(true)"),
        ("false", "$v => toBe(false)"),
        ("null", "$v => toBeNull()"),
        ("undefined", "$v => toBeUndefined()"),
        ("NaN", "$v => toBeNaN()"),
        ("ok", "$v => toBeTruthy()"),
        ("exist", "$v => toEqual(expect.anything())"),
        ("empty", "#sizeOf($v) => toBe(0)"),
        ("length", "#sizeOf($v) => toBe($0)"),
        ("a", "#typeName($v) => toBe($0.toLowerCase())"),
        ("instanceOf", "$v => toBeInstanceOf($0)"),
        ("oneOf", "$0.includes($v) => toBe(true)"),
        ("property", "$v => toHaveProperty([$0])"),
        ("property", "$v => toHaveProperty([$0], $1)"),
        ("nested.property", "$v => toHaveProperty($*)"),
        ("keys", "Object.keys($v).sort() => toEqual([$*].flat().sort())"),
        ("include.keys", "Object.keys($v) => toEqual(expect.arrayContaining([$*].flat()))"),
        ("members", "[...$s].sort() => toEqual([...$0].sort())"),
        ("include.members", "$v => toEqual(expect.arrayContaining($0))"),
        ("satisfy", "($0)($v) => toBeTruthy()"),
        ("throw", "$v => toThrow($*)"),
    ],
};

/// Chai's `assert`, as the words of its `expect`. Node's own `assert` runs as it is.
pub const ASSERT: Table = Table {
    name: "assert",
    rows: &[
        ("ok", "ok"),
        ("isOk", "ok"),
        ("isNotOk", "not.ok"),
        ("equal", "=="),
        ("notEqual", "!="),
        ("strictEqual", "equal"),
        ("notStrictEqual", "not.equal"),
        ("deepEqual", "deep.equal"),
        ("notDeepEqual", "not.deep.equal"),
        ("isTrue", "true"),
        ("isFalse", "false"),
        ("isNull", "null"),
        ("isNotNull", "not.null"),
        ("isUndefined", "undefined"),
        ("isDefined", "not.undefined"),
        ("exists", "exist"),
        ("isAbove", "above"),
        ("isAtLeast", "least"),
        ("isBelow", "below"),
        ("isAtMost", "most"),
        ("include", "include"),
        ("notInclude", "not.include"),
        ("match", "match"),
        ("lengthOf", "length"),
        ("isEmpty", "empty"),
        ("isNotEmpty", "not.empty"),
        ("typeOf", "a"),
    ],
};

pub const FILLERS: &[&str] = &[
    "to", "be", "been", "is", "that", "which", "and", "has", "have", "with", "at", "of", "same",
    "but", "does", "still", "also", "all", "own", "should",
];

/// Each word, after the one that the tables know it by.
pub const SYNONYMS: &[&[&str]] = &[
    &["equal", "eq", "equals"],
    &["deep.equal", "eql", "eqls"],
    &["include", "includes", "contain", "contains", "string"],
    &["match", "matches"],
    &["above", "gt", "greaterThan"],
    &["least", "gte", "greaterThanOrEqual"],
    &["below", "lt", "lessThan"],
    &["most", "lte", "lessThanOrEqual"],
    &["length", "lengthOf"],
    &["a", "an"],
    &["focus", "focused"],
    &["instanceOf", "instanceof"],
    &["keys", "key"],
    &["exist", "exists"],
];
