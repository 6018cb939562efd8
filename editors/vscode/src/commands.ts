// The palette commands. Their ids differ from the server's, which the language client registers.

import * as vscode from "vscode";

import { beginPairing, loadSkill, nextFinding, pair, setUpAgents, waive } from "./agents";
import type { Diagram, Schema } from "./diagram";
import { currentDocument } from "./files";
import { lint } from "./lint";
import type { Reports } from "./reports";
import { messageOf, NEW_MIGRATION, type Server, withoutLinks } from "./server";
import { Surveys } from "./surveys";
import { generateDown, migrate, migrateDown, propose } from "./workflow";

export function registerCommands(server: Server, reports: Reports, diagram: Diagram): vscode.Disposable[] {
  const register = (id: string, action: (args?: object) => Promise<void>): vscode.Disposable =>
    vscode.commands.registerCommand(id, async (args?: object) => {
      try {
        if (await server.ensureRunning()) {
          await action(args);
        }
      } catch (error) {
        void vscode.window.showErrorMessage(withoutLinks(messageOf(error)));
      }
    });
  const report = async (title: string, command: string, args: object): Promise<void> => {
    const result = await server.run(command, args);
    if (result) {
      await reports.show(title, result.markdown);
    }
  };
  const schema = async (form: "diagram" | "sql", path: string | undefined): Promise<void> => {
    const result = (await server.run("schema", { path })) as Schema | undefined;
    if (result && form === "diagram") {
      diagram.show(result);
    } else if (result) {
      await diagram.showSql(result);
    }
  };
  const openMigration = async (): Promise<string> => {
    const file = await server.currentMigration();
    if (file === undefined || (await server.currentHistory()) === undefined) {
      throw new Error("Open a migration first.");
    }
    return file;
  };
  const surveys = new Surveys(server, reports);
  return [
    register(NEW_MIGRATION, async (args) =>
      newMigration(server, reports, args ?? { near: await server.currentMigration() }),
    ),
    register("forewarn.editor.check", () => report("Findings", "check", {})),
    register("forewarn.editor.checkAll", () => report("Findings", "check", { all: true })),
    register("forewarn.editor.explain", async () =>
      report("Explanation", "explain", { path: await server.currentMigration() }),
    ),
    register("forewarn.editor.schema", async () => schema("diagram", await server.currentHistory())),
    register("forewarn.editor.schemaSql", async () => schema("sql", await server.currentHistory())),
    register("forewarn.editor.schemaHere", async () => schema("diagram", await openMigration())),
    register("forewarn.editor.schemaSqlHere", async () => schema("sql", await openMigration())),
    register("forewarn.editor.generateDown", async () => generateDown(server, reports, await openMigration())),
    register("forewarn.editor.propose", () => propose(server, reports, currentDocument())),
    register("forewarn.editor.migrateStatus", () => migrate(server, reports, { action: "status" })),
    register("forewarn.editor.migrateUp", () => migrate(server, reports, { action: "up" })),
    register("forewarn.editor.migrateDown", () => migrateDown(server, reports)),
    register("forewarn.editor.lint", (args) => lint(server, reports, false, args)),
    register("forewarn.editor.lintFix", (args) => lint(server, reports, true, args)),
    register("forewarn.editor.review", () => surveys.review()),
    register("forewarn.editor.discover", () => surveys.discover()),
    register("forewarn.editor.optimize", () => surveys.optimize()),
    register("forewarn.editor.plan", () => surveys.plan()),
    register("forewarn.editor.resume", () => surveys.resume()),
    register("forewarn.editor.clearCache", () => surveys.clearCache()),
    register("forewarn.editor.audit", () => report("Audit", "audit", {})),
    register("forewarn.editor.loadSkill", () => loadSkill(server)),
    register("forewarn.editor.waive", () => waive(server, reports)),
    register("forewarn.editor.taskStatus", () => report("Task", "task", { action: "status" })),
    register("forewarn.editor.pair", () => beginPairing(server, reports)),
    register("forewarn.editor.pairPause", () => pair(server, reports, { action: "pause" })),
    register("forewarn.editor.pairResume", () => pair(server, reports, { action: "resume" })),
    register("forewarn.editor.pairNext", () => nextFinding(server, reports)),
    register("forewarn.editor.pairDone", () => pair(server, reports, { action: "done" })),
    register("forewarn.editor.init", () => setUpAgents(server, reports)),
    register("forewarn.editor.doctor", () => report("Doctor", "doctor", {})),
    register("forewarn.editor.rules", () => report("Rules", "rules", {})),
  ];
}

async function newMigration(server: Server, reports: Reports, args: object): Promise<void> {
  const description = await vscode.window.showInputBox({
    title: "New Migration",
    prompt: "What does it change? This becomes its name.",
    placeHolder: "add phone to users",
    ignoreFocusOut: true,
    validateInput: (text) => (/[\p{L}\p{N}]/u.test(text) ? undefined : "Type at least one letter or digit."),
  });
  const report = description !== undefined && (await server.run("newMigration", { ...args, description }));
  if (report) {
    reports.announce("New migration", report);
  }
}
