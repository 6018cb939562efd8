// The reports on a whole project, in the one that fixtures/surveyed.sh leaves.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import * as path from "node:path";
import { test } from "node:test";

import { copyExample } from "./code-server.ts";
import { Workbench } from "./workbench.ts";

const LOOP = "src/[jobs] é/remind (all).py:6";

async function follow(code: Workbench, report: string, place: string): Promise<void> {
  const link = code.webview().getByRole("link", { name: place }).first();
  const [file = "", line] = place.split(":");
  await code.step(`${report} opens`, () => link.waitFor());
  await code.step(`a link in ${report}`, async () => {
    await link.click();
    await code.see(".editor-group-container.active .tab.active", path.basename(file));
    await code.see(".statusbar-item", line ? `Ln ${line},` : "Ln ");
  });
  await code.command("View: Close All Editors");
  await code.page.locator("iframe.webview").waitFor({ state: "detached" });
}

await test("discover, optimize, plan and resume", async () => {
  const shop = copyExample("my [shop] é");
  execFileSync(path.join(import.meta.dirname, "../fixtures/surveyed.sh"), [shop]);

  await Workbench.with(shop, { trustAll: false, installed: true }, async (code) => {
    await code.command("Forewarn: Discover");
    await follow(code, "Discover", "requirements.txt");
    await code.command("Forewarn: Optimize");
    await follow(code, "Optimize", LOOP);
    await code.command("Forewarn: Plan…");
    await code.answer("Plan", "add the weight to shipping labels");
    await follow(code, "Plan", "src/orders.py");
    await code.command("Forewarn: Resume Report…");
    await code.pick("Resume which run?", "optimize");
    await follow(code, "a resumed run", LOOP);
    await code.step("Clear Cache", async () => {
      await code.command("Forewarn: Clear Cache");
      await code.see(".notification-list-item", "Cleared the cache");
      assert(!existsSync(path.join(shop, ".forewarn/cache")));
    });
  });
});
