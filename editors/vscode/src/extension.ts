import * as vscode from "vscode";

import { showRefusal } from "./agents";
import { registerCommands } from "./commands";
import { Diagram } from "./diagram";
import { ask } from "./prompts";
import { REPORT_SCHEME, Reports } from "./reports";
import { Server } from "./server";
import { StatusItem } from "./status";

const READ_AT_START = ["forewarn.path", "forewarn.disabledLinters"];

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Forewarn", { log: true });
  const reports = new Reports();
  const diagram = new Diagram(context.extensionUri, reports);
  const server = new Server(log, (question) => ask(question, reports));
  const status = new StatusItem(server);
  const gateFiles = vscode.workspace.createFileSystemWatcher("**/{forewarn.toml,.forewarn/store.db}");
  const startForGates = async (): Promise<void> => {
    await server.startForGates();
    server.startForOpenFiles();
  };
  context.subscriptions.push(
    gateFiles,
    gateFiles.onDidCreate(startForGates),
    gateFiles.onDidChange(() => server.startForGates()),
    vscode.workspace.onDidChangeWorkspaceFolders(startForGates),
    server.onDidRefuse(showRefusal),
    log,
    status,
    diagram,
    ...registerCommands(server, reports, diagram),
    vscode.commands.registerCommand("forewarn.editor.restart", () => server.restart()),
    vscode.commands.registerCommand("forewarn.editor.showLog", () => {
      log.show();
    }),
    vscode.workspace.registerTextDocumentContentProvider(REPORT_SCHEME, reports),
    server.onDidChange(() => status.update()),
    vscode.window.onDidChangeActiveTextEditor(async (editor) => {
      // A linter may have been set up since the file was opened.
      await Promise.all([status.update(), editor && server.startFor(editor.document)]);
    }),
    vscode.workspace.onDidOpenTextDocument((document) => server.startFor(document)),
    vscode.workspace.onDidSaveTextDocument((document) => server.startFor(document)),
    vscode.workspace.onDidGrantWorkspaceTrust(async () => {
      await server.restartIfWanted();
      server.startForOpenFiles();
    }),
    vscode.workspace.onDidChangeConfiguration((change) =>
      READ_AT_START.some((name) => change.affectsConfiguration(name)) ? server.restartIfWanted() : status.update(),
    ),
  );
  running = server;
  server.startForOpenFiles();
  void server.startForGates();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
