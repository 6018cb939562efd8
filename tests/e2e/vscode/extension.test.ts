import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import * as path from "node:path";
import { test } from "node:test";

import { RENAME, traceCallers } from "./callers.ts";
import { copyExample, env, scratch, write } from "./code-server.ts";
import { convertToPlaywright } from "./convert.ts";
import { Workbench } from "./workbench.ts";

const WIDER_IDS = "0004_wider_ids.up.sql";

async function seeSquiggle(code: Workbench, severity: "warning" | "error"): Promise<void> {
  await code.page.locator(`.squiggly-${severity}`).first().waitFor({ state: "attached" });
}

async function seeCreated(code: Workbench, file: string): Promise<void> {
  await code.see(".notification-list-item", path.basename(file));
  await code.see(".tab.active", path.basename(file));
  assert.match(readFileSync(file, "utf8"), /PostgreSQL/);
}

await test("a user's tour", async () => {
  const shop = copyExample("my [shop] é");
  await Workbench.with(shop, { trustAll: true, installed: true }, async (code) => {
    await code.step("a diagnostic and the status item", async () => {
      await code.open(WIDER_IDS);
      await seeSquiggle(code, "warning");
      await code.see(".statusbar-item", /golang-migrate.*PostgreSQL/);
      await code.hover("bigint", "table-rewrite");
    });
    await code.step("hover", () => code.hover("ALTER", "ACCESS EXCLUSIVE"));
    await code.step("an inlay hint", async () => {
      await code.page.keyboard.press("Escape");
      await code.see(".view-line", /bigint;\s*ACCESS\sEXCLUSIVE,\srewrites\sorders/);
    });
    await code.step("completion", async () => {
      await code.page.keyboard.press("Control+End");
      await code.page.keyboard.insertText("ALTER TABLE users DROP COLUMN ");
      await code.suggestion("full_name");
      await code.page.keyboard.type("fu");
      await code.see(".suggest-widget .monaco-list-row.focused", "text NOT NULL in users");
    });
    await code.step("go to definition", async () => {
      await code.page.keyboard.press("Enter");
      await code.see(".view-line", /DROP\sCOLUMN\sfull_name/);
      await code.page.keyboard.press("F12");
      await code.see(".tab.active", "0001_shop.up.sql");
      await code.see(".statusbar-item", "Ln 4, Col 5");
    });
    await code.step("Show Schema at This Migration as SQL", async () => {
      await code.command("Forewarn: Show Schema at This Migration as SQL");
      await code.see('[data-uri$="Schema.sql"] .view-line', /\sname\stext\sNOT\sNULL/);
    });
    await code.command("View: Close Editor");
    await code.open(WIDER_IDS);
    await code.command("File: Revert File");
    await code.step("Show Schema", async () => {
      await code.command("Forewarn: Show Schema");
      await code.webview().locator("main svg").getByText("full_name").waitFor();
      await code.seeInReport("orders_user_id_fkey");
    });
    await code.closeReport("Schema");
    await code.step("a quick fix in unsaved text", async () => {
      await code.page.keyboard.press("Control+End");
      await code.page.keyboard.insertText("/* 😀 */ CREATE TABLE tags (id integer AUTO_INCREMENT);");
      await seeSquiggle(code, "error");
      await code.codeAction(/identity/i);
      await code.see(".view-line", /CREATE\sTABLE\stags\s\(id\sinteger\sGENERATED\sBY\sDEFAULT\sAS\sIDENTITY\);/);
      await code.page.locator(".squiggly-error").first().waitFor({ state: "detached" });
    });
    await code.step("New migration as a code action", async () => {
      await code.codeAction("New migration");
      await code.answer("New Migration", "Add phone to users");
      await seeCreated(code, path.join(shop, "migrations/0005_add_phone_to_users.up.sql"));
    });
    for (const [command, wanted] of [
      ["Check Migrations", "table-rewrite"],
      ["Explain This Migration", "ACCESS EXCLUSIVE"],
      ["Show Rules", "data-loss"],
    ]) {
      await code.step(command, async () => {
        await code.open(WIDER_IDS);
        await code.command(`Forewarn: ${command}`);
        await code.seeInReport(wanted);
      });
      await code.closeReport();
    }
    await convertToPlaywright(code, shop);
  });
});

await test("a missing program, in a workspace of two folders", async () => {
  const [shop, billing] = [copyExample("shop"), copyExample("billing")];
  const workspace = path.join(scratch(), "both.code-workspace");
  const folders = [{ path: shop }, { path: billing }];
  write(workspace, JSON.stringify({ folders }));
  await Workbench.with(workspace, { trustAll: true, installed: false }, async (code) => {
    const setProgram = async (program: string): Promise<void> => {
      await code.command("Preferences: Open Workspace Settings (JSON)");
      await code.see(".monaco-editor.focused .view-line", "folders");
      await code.page.keyboard.press("Control+a");
      await code.page.keyboard.insertText(JSON.stringify({ folders, settings: { "forewarn.path": program } }));
      await code.page.keyboard.press("Control+s");
    };
    await code.step("a missing program is explained", async () => {
      await code.command("Forewarn: Check Migrations");
      await code.see(".notification-list-item", /forewarn program is not on PATH.*forewarn\.path/);
    });
    await code.step("so is one that is not Forewarn", async () => {
      await setProgram("/bin/false");
      await code.see(".notification-list-item", "/bin/false did not answer as Forewarn does");
    });
    await code.step("the setting names it, and New migration asks where", async () => {
      await setProgram(env("FOREWARN"));
      await code.command("Forewarn: Show Log");
      await code.see(".view-line", /Serving/);
      await code.command("View: Close All Editors");
      await code.command("Forewarn: New Migration");
      await code.answer("New Migration", "due date");
      await code.pick("workspace folder", "billing");
      await seeCreated(code, path.join(billing, "migrations/0005_due_date.up.sql"));
      assert(!existsSync(path.join(shop, "migrations/0005_due_date.up.sql")));
    });
    await code.step("Review of a requirement links into the second folder", async () => {
      await code.command("Forewarn: Review…");
      await code.answer("Review", "drop users.email");
      await code.webview().getByRole("link", { name: "src/auth.py:15" }).first().click();
      await code.see('[data-uri$="/billing/src/auth.py"] .view-line', "find_user");
      await code.see(".statusbar-item", "Ln 15,");
    });
  });
});

await test("an untrusted workspace is traced and reviewed, but cannot choose the program", async () => {
  const shop = copyExample("my [shop] é");
  execFileSync(path.join(import.meta.dirname, "../fixtures/callers.sh"), [shop]);
  const [wrapper, marker] = [path.join(shop, "wrapper"), path.join(shop, "wrapper.ran")];
  write(wrapper, '#!/bin/sh\ntouch "$0.ran"\nexec "$FOREWARN" "$@"\n');
  chmodSync(wrapper, 0o755);
  write(path.join(shop, ".vscode/settings.json"), JSON.stringify({ "forewarn.path": wrapper }));
  await Workbench.with(shop, { trustAll: false, installed: true }, async (code) => {
    await code.step("Restricted Mode", async () => {
      await code.see(".statusbar-item", "Restricted Mode");
      await code.open(RENAME);
      await seeSquiggle(code, "warning");
    });
    await traceCallers(code);
    assert(!existsSync(marker));
    await code.closeReport();
    await code.step("once trusted, it can", async () => {
      await code.command("Workspaces: Manage Workspace Trust");
      await (await code.see(".workspace-trust-editor .monaco-button", /^Trust/)).click();
      await code.command("Forewarn: Show Log");
      await code.see(".view-line", "wrapper");
      await code.command("Forewarn: Show Rules");
      await code.seeInReport("table-rewrite");
      assert(existsSync(marker));
    });
  });
});
