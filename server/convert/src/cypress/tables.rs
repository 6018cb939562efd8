//! Cypress's commands that are one call in Playwright.

use crate::table::Table;

pub const PAGE: Table = Table {
    name: "cy",
    rows: &[
        ("visit", "page.goto($0, $o)"),
        ("reload", "page.reload($o)"),
        ("go back", "page.goBack()"),
        ("go forward", "page.goForward()"),
        ("viewport", "page.setViewportSize({ width: $0, height: $1 })"),
        ("wait", "page.waitForTimeout($0)"),
        ("setCookie", "#putCookie(page, { name: $0, value: $1 })"),
        ("setCookie", "#putCookie(page, { name: $0, value: $1, ...$2 })"),
        ("clearCookie", "page.context().clearCookies({ name: $0 })"),
        ("clearCookies", "page.context().clearCookies()"),
        ("clearAllCookies", "page.context().clearCookies()"),
        // A blank page has no storage.
        ("clearLocalStorage", "page.evaluate(() => origin === 'null' || localStorage.clear())"),
        (
            "clearLocalStorage",
            "page.evaluate((key) => origin === 'null' || Object.keys(localStorage).filter((it) => it.match(key)).forEach((it) => localStorage.removeItem(it)), $0)",
        ),
        ("clearAllLocalStorage", "page.evaluate(() => origin === 'null' || localStorage.clear())"),
        (
            "clearAllSessionStorage",
            "page.evaluate(() => origin === 'null' || sessionStorage.clear())",
        ),
        ("screenshot", "page.screenshot({ path: test.info().outputPath('screenshot.png') })"),
        ("screenshot", "page.screenshot({ path: test.info().outputPath($t0 + '.png') })"),
        ("scrollTo", "#scrollInside(page.locator('html'), $*)"),
        ("log", "test.step([$*].join(' '), async () => {})"),
    ],
};

/// Read again until the assertions after them hold.
pub const READINGS: Table = Table {
    name: "cy, reading",
    rows: &[
        ("url", "page.url()"),
        ("title", "await page.title()"),
        ("hash", "new URL(page.url()).hash"),
        ("location", "new URL(page.url())"),
        ("location", "new URL(page.url())[$0]"),
        ("getCookie", "await #cookieNamed(page, $0)"),
        ("getCookies", "await page.context().cookies()"),
        ("getAllCookies", "await page.context().cookies()"),
    ],
};

pub const QUERIES: Table = Table {
    name: "query",
    rows: &[
        ("find", "$s.locator($0)"),
        ("contains", "#containing($v, $0)"),
        ("contains", "#containing($v, $1, $0)"),
        ("first", "$s.first()"),
        ("last", "$s.last()"),
        ("eq", "$s.nth($0)"),
        ("filter", "$s.and(page.locator($0))"),
        ("not", "$s.and(page.locator(':not(' + $t0 + ')'))"),
        ("children", "$s.locator(':scope > *')"),
        ("children", "$s.locator(':scope > *').and(page.locator($0))"),
        ("parent", "$s.locator('..')"),
        ("parent", "$s.locator('..').and(page.locator($0))"),
        ("parents", "$s.locator('xpath=ancestor::*')"),
        ("parents", "$s.locator('xpath=ancestor::*').and(page.locator($0))"),
        ("closest", "$s.locator('xpath=ancestor-or-self::*').and(page.locator($0)).last()"),
        ("next", "$s.locator('xpath=following-sibling::*[1]')"),
        ("next", "$s.locator('xpath=following-sibling::*[1]').and(page.locator($0))"),
        ("nextAll", "$s.locator('xpath=following-sibling::*')"),
        ("prev", "$s.locator('xpath=preceding-sibling::*[1]')"),
        ("prev", "$s.locator('xpath=preceding-sibling::*[1]').and(page.locator($0))"),
        ("prevAll", "$s.locator('xpath=preceding-sibling::*')"),
        ("siblings", "$s.locator('xpath=preceding-sibling::*|following-sibling::*')"),
        (
            "siblings",
            "$s.locator('xpath=preceding-sibling::*|following-sibling::*').and(page.locator($0))",
        ),
        // Playwright looks into open shadow roots by itself.
        ("shadow", "$v"),
    ],
};

pub const ACTIONS: Table = Table {
    name: "action",
    rows: &[
        ("click", "$s.click($o)"),
        ("click", "$s.click({ position: { x: $0, y: $1 } })"),
        ("click", "#clickAt($v, $0)"),
        ("dblclick", "$s.dblclick($o)"),
        ("rightclick", "$s.click($o)"),
        ("clear", "$s.clear($o)"),
        ("check", "$s.check($o)"),
        ("uncheck", "$s.uncheck($o)"),
        ("select", "$s.selectOption($0, $o)"),
        ("focus", "$s.focus()"),
        ("blur", "$s.blur()"),
        (
            "submit",
            "$s.evaluate((form) => form.dispatchEvent(new Event('submit', { bubbles: true, cancelable: true })) && HTMLFormElement.prototype.submit.call(form))",
        ),
        ("trigger", "$s.dispatchEvent($0)"),
        ("trigger", "$s.dispatchEvent($0, $1)"),
        ("scrollIntoView", "$s.evaluate((it) => it.scrollIntoView())"),
        ("scrollTo", "#scrollInside($v, $*)"),
        ("selectFile", "$s.setInputFiles($0)"),
    ],
};

/// What jQuery tells of elements, directly or through `invoke` and `its`.
pub const JQUERY: Table = Table {
    name: "jQuery",
    rows: &[
        ("length", "await $s.count()"),
        ("text", "await #textOfAll($v)"),
        ("val", "await #valueOfField($f)"),
        ("html", "await $f.innerHTML()"),
        ("attr", "(await $f.getAttribute($0)) ?? undefined"),
        ("prop", "await $f.evaluate((it, key) => Reflect.get(it, key), $0)"),
        ("css", "await $f.evaluate((it, key) => Reflect.get(getComputedStyle(it), key), $0)"),
        ("hasClass", "(await #withClass($v, $0).count()) > 0"),
        ("is", "(await $s.and(page.locator($0)).count()) > 0"),
    ],
};

pub const JQUERY_CHANGES: Table = Table {
    name: "invoke",
    rows: &[
        (
            "val",
            "$s.evaluateAll((all, value) => all.forEach((it) => Reflect.set(it, 'value', value)), $0)",
        ),
        (
            "attr",
            "$s.evaluateAll((all, [key, value]) => all.forEach((it) => it.setAttribute(key, value)), [$0, $t1])",
        ),
        (
            "removeAttr",
            "$s.evaluateAll((all, key) => all.forEach((it) => it.removeAttribute(key)), $0)",
        ),
        ("show", "$s.evaluateAll((all) => all.forEach((it) => { it.style.display = 'revert'; }))"),
        ("hide", "$s.evaluateAll((all) => all.forEach((it) => { it.style.display = 'none'; }))"),
    ],
};

/// Width and height.
pub const VIEWPORTS: Table = Table {
    name: "viewport",
    rows: &[
        ("ipad-2", "768 1024"),
        ("ipad-mini", "768 1024"),
        ("iphone-3", "320 480"),
        ("iphone-4", "320 480"),
        ("iphone-5", "320 568"),
        ("iphone-6", "375 667"),
        ("iphone-6+", "414 736"),
        ("iphone-7", "375 667"),
        ("iphone-8", "375 667"),
        ("iphone-x", "375 812"),
        ("iphone-xr", "414 896"),
        ("iphone-se2", "375 667"),
        ("macbook-11", "1366 768"),
        ("macbook-13", "1280 800"),
        ("macbook-15", "1440 900"),
        ("macbook-16", "1536 960"),
        ("samsung-note9", "414 846"),
        ("samsung-s10", "360 760"),
    ],
};
