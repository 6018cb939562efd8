// The gate, with real hook processes, in the project that fixtures/gated.sh writes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import * as path from "node:path";
import { test } from "node:test";

import { env, scratch } from "./code-server.ts";
import { Workbench } from "./workbench.ts";

const PROBLEM = ".markers-panel .monaco-list-row";
const NOTICE = ".notification-list-item";
const DENY = /"deny"/;

await test("coding agents", async () => {
  const cwd = path.join(scratch(), "gated é");
  execFileSync(path.join(import.meta.dirname, "../fixtures/gated.sh"), [cwd]);
  const hook = (client: string, tool_name: string, tool_input: object): string => {
    const input = JSON.stringify({ session_id: "one", cwd, hook_event_name: "PreToolUse", tool_name, tool_input });
    return execFileSync(env("FOREWARN"), ["hook", client], { cwd, input, encoding: "utf8" });
  };
  const write = (name: string): string =>
    hook("claude-code", "Write", { file_path: path.join(cwd, name), content: "# Guide\n" });
  const reset = (): string => hook("codex", "Bash", { command: "npx prisma migrate reset --force" });

  assert.match(write("docs/new.md"), DENY);

  await Workbench.with(cwd, { trustAll: true, installed: true }, async (code) => {
    const gone = (text: string): Promise<void> =>
      code.page.locator(PROBLEM).filter({ hasText: text }).waitFor({ state: "detached" });

    await code.step("a refused file that does not exist, with no file open", async () => {
      await code.command("View: Focus Problems");
      await code.see(PROBLEM, "agent-refused");
      await code.see(NOTICE, "docs/new.md");
    });
    await code.step("Waive from the palette", async () => {
      await code.command("Forewarn: Waive a Refusal");
      await code.pick("Waive", "docs/new.md");
      await gone("agent-refused");
      await code.see(NOTICE, "Waived");
      await code.command("Notifications: Clear All Notifications");
    });
    await code.step("a refused command", async () => {
      assert.match(reset(), DENY);
      await code.see(NOTICE, "An agent was refused");
    });
    await code.step("its button waives it", async () => {
      await code.respond("An agent was refused", "Waive");
      await code.see(NOTICE, "Waived");
      assert.doesNotMatch(reset(), DENY);
      await code.command("Notifications: Clear All Notifications");
    });
    await code.step("the gate's diagnostic, and an agent's refusal", async () => {
      await code.open("guide.md");
      await code.see(PROBLEM, /house-style.*missing-skill/);
      assert.match(write("docs/guide.md"), DENY);
      await code.see(PROBLEM, "agent-refused");
    });
    await code.step("the quick fix that waives", async () => {
      await code.codeAction("Waive the agent's refusal");
      await gone("agent-refused");
      assert.doesNotMatch(write("docs/guide.md"), DENY);
    });
    await code.step("Load required skill", async () => {
      await code.codeAction("Load required skill");
      await code.see(".view-line", /Prefer\sshort\ssentences/);
      await gone("missing-skill");
      assert.match(hook("claude-code", "Bash", { command: "ls" }), /Prefer short sentences/);
    });
    await code.step("Audit Session", async () => {
      await code.command("Forewarn: Audit Session");
      await code.seeInReport("waive");
    });
    await code.step("Load Skill, and pairing", async () => {
      await code.closeReport();
      await code.command("Forewarn: Load Skill");
      await code.pick("Load Skill", "clarify");
      await code.see(".view-line", /name:\sclarify/);
      await code.command("Forewarn: Pair with the Agent");
      await code.pick("Pair", "Navigator");
      await code.seeInReport("navigator");
      assert.match(write("notes.txt"), /"ask"/);
    });
    await code.step("Set Up Coding Agents asks first", async () => {
      await code.closeReport();
      await code.command("Forewarn: Set Up Coding Agents");
      await code.see(`${NOTICE}, .monaco-dialog-box`, /Read the plan|settings\.json/);
      assert(!existsSync(path.join(cwd, ".claude/settings.json")));
    });
  });
});
