// The real ruff, in the project that fixtures/tidy.sh writes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import * as path from "node:path";
import { test } from "node:test";

import { scratch } from "./code-server.ts";
import { Workbench } from "./workbench.ts";

await test("the project's own linter", async () => {
  const tidy = path.join(scratch(), "tidy é");
  execFileSync(path.join(import.meta.dirname, "../fixtures/tidy.sh"), [tidy]);
  const settings = { "editor.codeActionsOnSave": { "source.fixAll.forewarn": "explicit" } };

  await Workbench.with(tidy, { trustAll: false, installed: true, settings }, async (code) => {
    await code.step("no linter is started in Restricted Mode", async () => {
      await code.open("greet.py");
      await code.command("Forewarn: Doctor");
      await code.seeInReport("ruff.toml");
      await code.command("Forewarn: Lint…");
      await code.see(".notification-list-item", "this workspace is not trusted");
      assert(!existsSync(path.join(tidy, "started")));
    });
    await code.step("a ruff finding, once trusted", async () => {
      await code.closeReport();
      await code.respond("not trusted", "Manage Trust");
      await (await code.see(".workspace-trust-editor .monaco-button", /^Trust/)).click();
      await code.see(".workspace-trust-editor", "You trust this folder");
      await code.open("greet.py");
      await code.hover("hello", "f-string without any placeholders");
      await code.see(".monaco-hover", /ruff.*F541/);
    });
    await code.step("its quick fix", async () => {
      await (await code.see(".view-line span span", "hello")).click();
      await code.codeAction(/Remove extraneous.*\(ruff\)/);
      await code.see(".view-line", /,\s"hello"/);
    });
    await code.step("Format Document", async () => {
      await code.command("Format Document");
      await code.see(".view-line", /count\s=\s1/);
    });
    await code.step("fix all on save", async () => {
      await code.page.keyboard.press("Control+s");
      await code.see(".tab.active:not(.dirty)", "greet.py");
      assert.doesNotMatch(readFileSync(path.join(tidy, "[pages]/greet.py"), "utf8"), /import/);
    });
    await code.step("Lint from the palette", async () => {
      await code.command("Forewarn: Lint…");
      await code.pick("Lint", "All");
      await code.seeInReport("imported but unused");
    });
    await code.step("Lint and Fix", async () => {
      await code.closeReport();
      await code.open("other.py");
      await code.page.keyboard.type("total=2;");
      await code.command("Forewarn: Lint and Fix…");
      await code.pick("Lint and Fix", "All");
      await code.page.locator(".monaco-dialog-box").getByRole("button", { name: "Save Them First" }).click();
      await code.see(".view-line", /total\s=\s2/);
    });
  });
});
