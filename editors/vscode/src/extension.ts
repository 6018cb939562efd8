import * as vscode from "vscode";

import { registerCommands } from "./commands";
import { Diagram } from "./diagram";
import { ask } from "./prompts";
import { REPORT_SCHEME, Reports } from "./reports";
import { Server } from "./server";
import { StatusItem } from "./status";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Forewarn", { log: true });
  const reports = new Reports();
  const diagram = new Diagram(context.extensionUri, reports);
  const server = new Server(log, (question) => ask(question, reports));
  const status = new StatusItem(server);
  context.subscriptions.push(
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
    vscode.window.onDidChangeActiveTextEditor(() => status.update()),
    vscode.workspace.onDidOpenTextDocument((document) => server.startFor(document)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restartIfWanted()),
    vscode.workspace.onDidChangeConfiguration((change) =>
      change.affectsConfiguration("forewarn.path") ? server.restartIfWanted() : status.update(),
    ),
  );
  running = server;
  for (const document of vscode.workspace.textDocuments) {
    void server.startFor(document);
  }
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
