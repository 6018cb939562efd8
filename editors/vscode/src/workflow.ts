// The commands that change files or a database, each after the user has seen what it will do.

import * as vscode from "vscode";

import { currentDocument } from "./files";
import type { Reports } from "./reports";
import type { Report, Server } from "./server";

/** If not, it says so, and offers the way out. */
export function isTrustedFor(doing: string): boolean {
  if (!vscode.workspace.isTrusted) {
    void vscode.window
      .showErrorMessage(`${doing} runs the project's code, and this workspace is not trusted.`, "Manage Trust")
      .then((wanted) => wanted && vscode.commands.executeCommand("workbench.trust.manage"));
  }
  return vscode.workspace.isTrusted;
}

export async function migrate(
  server: Server,
  reports: Reports,
  args: { action: string; count?: number },
): Promise<void> {
  if (!isTrustedFor("Migrating")) {
    return;
  }
  const report = await server.run("migrate", { dir: await server.currentHistory(), ...args }, `Migrate ${args.action}`);
  if (report?.declined) {
    reports.announce("Migrate", report);
  } else if (report) {
    await reports.show("Migrate", report.markdown);
  }
}

export async function migrateDown(server: Server, reports: Reports): Promise<void> {
  const count = await vscode.window.showInputBox({
    title: "Migrate Down",
    prompt: "How many migrations to undo? You will see the plan first.",
    value: "1",
    ignoreFocusOut: true,
    validateInput: (text) => (/^\s*[1-9]\d{0,5}\s*$/.test(text) ? undefined : "Type a whole number, 1 or more."),
  });
  if (count !== undefined) {
    await migrate(server, reports, { action: "down", count: Number(count) });
  }
}

interface Down extends Report {
  data: { question?: unknown; placement: string; replaces: boolean; created: string[]; updated: string[] };
}

/** An empty down is filled at once. Replacing one, or adding a migration, is shown first. */
export async function generateDown(server: Server, reports: Reports, path: string): Promise<void> {
  await save(currentDocument());
  const down = (await server.run("generateDown", { path })) as Down | undefined;
  if (!down) {
    return;
  }
  const { placement, replaces, created, updated } = down.data;
  const isNeeded = created.length + updated.length > 0;
  if (!isNeeded || replaces || placement !== "down") {
    await reports.show("Down migration", down.markdown);
    const question = replaces ? "Replace the down that is there?" : "Write the reversing migration?";
    if (!isNeeded || !(await accepts(question))) {
      return;
    }
  }
  const written = await server.run("generateDown", { path, write: true, replace: replaces });
  if (written) {
    await reloadActiveFile();
    reports.update("Down migration", written.markdown);
    reports.announce("Down migration", written);
  }
}

interface Proposal extends Report {
  data: { question?: unknown; status: string; dir?: string; tool?: string; token?: string };
}

export async function propose(server: Server, reports: Reports, document?: vscode.TextDocument): Promise<void> {
  if (!document?.languageId.startsWith("json")) {
    throw new Error("Open a JSON file of operations first.");
  }
  // The server may not be told of edits to JSON.
  await save(document);
  const path = document.uri.fsPath;
  const folder = vscode.workspace.getWorkspaceFolder(document.uri)?.uri.fsPath;
  const answer = (await server.run("propose", { path, dryRun: true })) as Proposal | undefined;
  if (!answer) {
    return;
  }
  await reports.show("Proposal", answer.markdown);
  const { status, dir, tool, token } = answer.data;
  if (status === "proposed" && (await accepts("Write the proposed migration?"))) {
    const written = await server.run("propose", { folder, path, dir, tool, confirm: token });
    if (written?.declined) {
      throw new Error("The operations or the migrations have changed, so nothing was written. Propose again.");
    } else if (written) {
      reports.update("Proposal", written.markdown);
    }
  }
}

/** VS Code's own watcher may miss the server's write to a file that is open. */
export async function reloadActiveFile(): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  if (document?.uri.scheme === "file" && !document.isDirty) {
    await vscode.commands.executeCommand("workbench.action.files.revert");
  }
}

async function save(document: vscode.TextDocument | undefined): Promise<void> {
  if (document?.isDirty && !(await document.save())) {
    throw new Error("The file could not be saved, so nothing was done.");
  }
}

/** Not modal, which would keep the user from reading the report. */
async function accepts(question: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(question, "Write")) !== undefined;
}
