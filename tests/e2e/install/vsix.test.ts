import path from "node:path";
import { test } from "node:test";

import { copyExample, env, write } from "../vscode/code-server.ts";
import { Workbench } from "../vscode/workbench.ts";

await test("the package with the server inside", async () => {
  const shop = copyExample("my [shop] é");
  await Workbench.with(shop, { trustAll: true, installed: false }, async (code) => {
    await code.step("the bundled server marks a migration", async () => {
      await code.open("0004_wider_ids.up.sql");
      await code.page.locator(".squiggly-warning").first().waitFor({ state: "attached" });
      await code.see(".statusbar-item", /golang-migrate.*PostgreSQL/);
    });
    await code.step("the setting outranks the bundled server", async () => {
      const program = path.join(env("SCRATCH"), "absent");
      write(path.join(shop, ".vscode/settings.json"), JSON.stringify({ "forewarn.path": program }));
      await code.see(".notification-list-item", `names "${program}"`);
    });
  });
});
