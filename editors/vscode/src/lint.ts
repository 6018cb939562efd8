// The Lint commands, which read and rewrite the saved files.

import * as vscode from "vscode";

import type { Reports } from "./reports";
import type { Server } from "./server";
import { isTrustedFor, reloadActiveFile } from "./workflow";

const SCOPES = [
  { label: "All", scope: "all", description: "every package" },
  { label: "Backend", scope: "backend", description: "the packages without a UI framework" },
  { label: "Frontend", scope: "frontend", description: "the packages with one" },
];

/** A key binding may give the scope, which is otherwise asked for. */
export async function lint(server: Server, reports: Reports, fix: boolean, args?: { scope?: string }): Promise<void> {
  if (!isTrustedFor("Linting")) {
    return;
  }
  const title = fix ? "Lint and Fix" : "Lint";
  const scope = args?.scope ?? (await vscode.window.showQuickPick(SCOPES, { title, ignoreFocusOut: true }))?.scope;
  if (scope === undefined || !(await settleUnsaved(fix))) {
    return;
  }
  const report = await server.run("lint", { scope, fix }, title);
  if (fix) {
    await reloadActiveFile();
  }
  if (report) {
    await reports.show("Lint", report.markdown);
  }
}

/** Tells whether to go on. */
async function settleUnsaved(fix: boolean): Promise<boolean> {
  const unsaved = vscode.workspace.textDocuments.filter((it) => it.isDirty && it.uri.scheme === "file");
  if (unsaved.length === 0) {
    return true;
  }
  const save = "Save Them First";
  const detail = unsaved.map((it) => vscode.workspace.asRelativePath(it.uri)).join("\n");
  const choices = fix ? [save] : [save, "Lint What Is Saved"];
  const choice = await vscode.window.showWarningMessage(
    "Some files have unsaved changes.",
    { modal: true, detail },
    ...choices,
  );
  if (choice === save && !(await Promise.all(unsaved.map((it) => it.save()))).every(Boolean)) {
    throw new Error("A file could not be saved, so nothing was done.");
  }
  return choice !== undefined;
}
