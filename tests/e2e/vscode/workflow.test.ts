// From a change to an applied migration, through the real dbmate on SQLite; and a migration in code.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync } from "node:fs";
import * as path from "node:path";
import { test } from "node:test";

import { scratch } from "./code-server.ts";
import { Workbench } from "./workbench.ts";

const DIALOG = ".monaco-dialog-box";

function copyFixture(name: string): string {
  const copy = path.join(scratch(), name);
  cpSync(path.join(import.meta.dirname, "../fixtures", name), copy, { recursive: true });
  return copy;
}

await test("from a change to an applied migration", async () => {
  const notes = copyFixture("notes");
  const migrations = (): number => readdirSync(path.join(notes, "db/migrations")).length;
  const applied = (): string | undefined =>
    /Applied: (\d+)/.exec(execFileSync("dbmate", ["status"], { cwd: notes, encoding: "utf8" }))?.[1];

  await Workbench.with(notes, { trustAll: false, installed: true }, async (code) => {
    const askDown = async (): Promise<void> => {
      await code.command("Forewarn: Migrate Down");
      await code.answer("Migrate Down", "2");
      for (const part of ["dbmate", "20240102000000_title", "notes.title", "notes.pinned"]) {
        await code.see(DIALOG, part);
      }
    };
    await code.step("Generate Down Migration, in Restricted Mode", async () => {
      await code.open("20240102000000_title.sql");
      await code.see(".statusbar-item", /dbmate.*SQLite/);
      await code.command("Forewarn: Generate Down Migration");
      await code.see(".view-line", /DROP\sCOLUMN\stitle/);
    });
    await code.step("a file of operations has its JSON Schema", async () => {
      await code.open("pin.operations.json");
      await code.hover("version", "The version of this format");
    });
    await code.step("a proposal is shown", async () => {
      await code.command("Forewarn: Propose the Changes in This File");
      await code.seeInReport("pinned");
      await code.see(".notification-list-item", "Write the proposed migration?");
      assert.equal(migrations(), 2);
    });
    await code.step("and written once accepted", async () => {
      await code.respond("Write the proposed migration?", "Write");
      await code.see(".view-line", /ADD\sCOLUMN\spinned/);
      assert.equal(migrations(), 3);
    });
    await code.command("View: Close All Editors");
    await code.step("nothing is migrated in Restricted Mode", async () => {
      await code.command("Forewarn: Migrate Up");
      await code.see(".notification-list-item", "this workspace is not trusted");
      assert(!existsSync(path.join(notes, "db/notes.sqlite3")));
    });
    await code.step("Migrate Up, once trusted", async () => {
      await code.respond("not trusted", "Manage Trust");
      await (await code.see(".workspace-trust-editor .monaco-button", /^Trust/)).click();
      await code.see(".workspace-trust-editor", "You trust this folder");
      await code.command("Forewarn: Migrate Up");
      await code.seeInReport("Applying: 20240102000000_title.sql");
      assert.equal(applied(), "3");
    });
    await code.step("Migrate Down shows its plan", askDown);
    await code.step("Enter declines it", async () => {
      await code.page.keyboard.press("Enter");
      await code.see(".notification-list-item", "Declined");
      assert.equal(applied(), "3");
    });
    await code.step("an accepted down", async () => {
      await askDown();
      await code.page
        .locator(DIALOG)
        .getByRole("button", { name: /Undo|Roll/ })
        .click();
      await code.seeInReport("Rolling back: 20240102000000_title.sql");
      assert.equal(applied(), "1");
    });
  });
});

await test("a migration in code", async () => {
  await Workbench.with(copyFixture("blog"), { trustAll: true, installed: true }, async (code) => {
    await code.step("a diagnostic, a hint and a hover on a Rails call", async () => {
      await code.open("20240102000000_index_views.rb");
      await code.see(".view-line", /:views\s*SHARE,\sscans\sposts/);
      await code.hover("add_index", "blocking-index");
      await code.see(".monaco-hover", "takes SHARE on");
    });
    await code.step("ordinary code is left alone", async () => {
      const status = await code.see(".statusbar-item", /rails.*PostgreSQL/i);
      await code.open("post.rb");
      await status.waitFor({ state: "hidden" });
    });
  });
});
