// From a change to the code that it breaks, in the project that fixtures/callers.sh leaves.

import assert from "node:assert/strict";

import type { Workbench } from "./workbench.ts";

export const RENAME = "0005_mail.up.sql";
const CALLER = "src/[pages] é/sign (in).py";

async function seeCaller(code: Workbench, line: number): Promise<void> {
  await code.see(".editor-group-container.active .tab.active", "sign (in).py");
  await code.see(".statusbar-item", `Ln ${String(line)},`);
}

export async function traceCallers(code: Workbench): Promise<void> {
  await code.step("a rename's hover", () => code.hover("ALTER", "Still used by"));
  await code.step("its link opens the stale query", async () => {
    await (await code.see(".monaco-hover .markdown-hover a", `${CALLER}:3`)).click();
    await seeCaller(code, 3);
    await code.page.locator('[data-uri$=".py"] .squiggly-warning').waitFor({ state: "attached" });
    await code.page.keyboard.press("Alt+F8");
    await code.see(".marker-widget", /users\.email[^]*stale-query/);
  });
  await code.step("references from a column", async () => {
    await code.open(RENAME);
    await code.page.keyboard.press("Control+Home");
    for (let word = 0; word < "ALTER TABLE users RENAME COLUMN email".split(" ").length; word++) {
      await code.page.keyboard.press("Control+ArrowRight");
    }
    await code.page.keyboard.press("Shift+F12");
    await code.see(".ref-tree .monaco-list-row", "sign (in).py");
    await code.see(".ref-tree .monaco-list-row", "auth.py");
  });
  await code.step("an unsaved API change", async () => {
    await code.page.keyboard.press("Escape");
    await code.open("auth.py");
    await (await code.see(".view-line span span", "find_user")).click();
    await code.page.keyboard.press("End");
    for (let left = ") -> int | None:".length; left > 0; left--) {
      await code.page.keyboard.press("ArrowLeft");
    }
    await code.page.keyboard.insertText(", shop: int");
    await code.hover("find_user", "No longer fits");
    await code.see(".monaco-hover", "api-change");
    assert.equal(
      await code.page.locator(".statusbar-item").filter({ hasText: "PostgreSQL", visible: true }).count(),
      0,
    );
  });
  await code.step("Review", async () => {
    await code.command("Forewarn: Review…");
    await code.answer("Review", "");
    await code.seeInReport("Review: BLOCKED");
  });
  await code.step("its link opens the caller", async () => {
    await code
      .webview()
      .getByRole("link", { name: `${CALLER}:7` })
      .click();
    await seeCaller(code, 7);
  });
  await (await code.see(".tab", "Preview")).click();
}
