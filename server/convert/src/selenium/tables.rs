//! WebDriver's calls. Each template gives a promise, as the call did.

use crate::table::Table;

/// By the links after the driver, which is the subject.
pub const DRIVER: Table = Table {
    name: "driver",
    rows: &[
        ("get", "$s.goto($0)"),
        ("navigate.to", "$s.goto($0)"),
        ("navigate.back", "$s.goBack()"),
        ("navigate.forward", "$s.goForward()"),
        ("navigate.refresh", "$s.reload()"),
        ("getTitle", "$s.title()"),
        ("getCurrentUrl", "Promise.resolve($s.url())"),
        ("getPageSource", "$s.content()"),
        ("sleep", "$s.waitForTimeout($0)"),
        ("executeScript", "#runScript($v, $*)"),
        ("takeScreenshot", "$s.screenshot().then((it) => it.toString('base64'))"),
        ("switchTo.activeElement", "$s.locator(':focus')"),
        ("manage.addCookie", "#putCookie($v, $0)"),
        ("manage.getCookie", "#cookieNamed($v, $0)"),
        ("manage.getCookies", "$s.context().cookies()"),
        ("manage.deleteCookie", "$s.context().clearCookies({ name: $0 })"),
        ("manage.deleteAllCookies", "$s.context().clearCookies()"),
        ("manage.window.setRect", "$s.setViewportSize($0)"),
        ("manage.window.setSize", "$s.setViewportSize({ width: $0, height: $1 })"),
        ("manage.window.maximize", "$s.setViewportSize({ width: 1920, height: 1080 })"),
    ],
};

pub const ELEMENT: Table = Table {
    name: "element",
    rows: &[
        ("click", "$s.click()"),
        ("clear", "$s.clear()"),
        (
            "submit",
            "$s.locator('xpath=ancestor-or-self::form').evaluate((form) => form.dispatchEvent(new Event('submit', { bubbles: true, cancelable: true })) && HTMLFormElement.prototype.submit.call(form))",
        ),
        ("getText", "#visibleText($v)"),
        ("getAttribute", "#attributeOf($v, $0)"),
        ("getDomAttribute", "$s.getAttribute($0)"),
        ("getProperty", "$s.evaluate((it, key) => Reflect.get(it, key), $0)"),
        ("getCssValue", "$s.evaluate((it, key) => getComputedStyle(it).getPropertyValue(key), $0)"),
        ("getTagName", "$s.evaluate((it) => it.localName)"),
        ("getRect", "$s.boundingBox()"),
        ("isDisplayed", "#existing($v).then((it) => it.isVisible())"),
        ("isEnabled", "$s.isEnabled()"),
        ("isSelected", "$s.evaluate((it) => it.matches(':checked'))"),
        ("selectByVisibleText", "$s.selectOption({ label: $0 })"),
        ("selectByValue", "$s.selectOption({ value: $0 })"),
        ("selectByIndex", "$s.selectOption({ index: Number($0) })"),
    ],
};

/// What stands before and after the value in a selector. `""` is the value in quotes.
pub const BY: Table = Table {
    name: "By",
    rows: &[
        ("css", "_"),
        ("tagName", "_"),
        ("xpath", "xpath=_"),
        ("id", "[id=\"\"]"),
        ("name", "[name=\"\"]"),
        ("className", "[class~=\"\"]"),
        ("linkText", "xpath=.//a[normalize-space()=\"\"]"),
        ("partialLinkText", "xpath=.//a[contains(normalize-space(), \"\")]"),
    ],
};

/// The subject is the driver. A wait for an element gives that element.
pub const UNTIL: Table = Table {
    name: "until",
    rows: &[
        ("elementLocated", "#existing($s.locator($0).first(), $o)"),
        (
            "elementsLocated",
            "#existing($s.locator($0).first(), $o).then(() => $s.locator($0).all())",
        ),
        ("elementIsVisible", "expect($0).toBeVisible($o)"),
        ("elementIsNotVisible", "expect($0).toBeHidden($o)"),
        ("elementIsEnabled", "expect($0).toBeEnabled($o)"),
        ("elementIsDisabled", "expect($0).toBeDisabled($o)"),
        ("elementIsSelected", "expect($0).toBeChecked($o)"),
        ("elementIsNotSelected", "expect($0).not.toBeChecked($o)"),
        ("elementTextIs", "expect($0).toHaveText($1, $o)"),
        ("elementTextContains", "expect($0).toContainText($1, $o)"),
        ("elementTextMatches", "expect($0).toHaveText($1, $o)"),
        ("stalenessOf", "expect($0).not.toBeAttached($o)"),
        ("titleIs", "expect($v).toHaveTitle($0, $o)"),
        ("titleContains", "expect($v).toHaveTitle(#textPattern($0), $o)"),
        ("titleMatches", "expect($v).toHaveTitle($0, $o)"),
        ("urlIs", "expect($v).toHaveURL($0, $o)"),
        ("urlContains", "expect($v).toHaveURL(#textPattern($0), $o)"),
        ("urlMatches", "expect($v).toHaveURL($0, $o)"),
    ],
};

/// The links of `driver.actions()`.
pub const GESTURES: Table = Table {
    name: "actions",
    rows: &[
        ("move", "$0.hover()"),
        ("click", "$0.click()"),
        ("doubleClick", "$0.dblclick()"),
        ("contextClick", "$0.click({ button: 'right' })"),
        ("dragAndDrop", "$0.dragTo($1)"),
        ("pause", "$s.waitForTimeout($0)"),
    ],
};

/// An element's methods that have no equivalent.
pub const MISSING: &[&str] = &[
    "getShadowRoot",
    "getAriaRole",
    "getAccessibleName",
    "takeScreenshot",
    "getDriver",
    "getOptions",
    "getAllSelectedOptions",
    "getFirstSelectedOption",
    "deselectAll",
    "deselectByValue",
    "deselectByIndex",
    "deselectByVisibleText",
];
