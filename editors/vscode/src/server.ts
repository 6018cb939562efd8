// Runs one language server for all workspace folders.

import { randomUUID } from "node:crypto";
import * as path from "node:path";

import * as vscode from "vscode";
import {
  ExecuteCommandRequest,
  LanguageClient,
  type LanguageClientOptions,
  type MessageActionItem,
  ShowMessageRequest,
  type ShowMessageRequestParams,
  State,
  WorkDoneProgress,
  WorkDoneProgressCancelNotification,
} from "vscode-languageclient/node";

import { CoveredFiles } from "./covered";
import { currentDocument, INDEXED_FILES, isInProject, isServed, matches, OWN_FILES, SQL_FILES } from "./files";
import { mayHaveGate } from "./gated";
import { asGuest } from "./guest";
import { mayHaveLinters } from "./linted";
import { findProgram, versionOf } from "./program";

/** The editor's command that asks for a name. The server puts it in its New migration action. */
export const NEW_MIGRATION = "forewarn.editor.newMigration";

export interface Report {
  markdown: string;
  /** Says in a few sentences what was changed, if anything was. */
  message?: string;
  /** The user did not agree to the plan, which `markdown` shows. */
  declined?: boolean;
  /** Holds `question` if the command did nothing for want of an answer. */
  data: { question?: unknown } | null;
}

export interface Status {
  label: string;
  dir: string | null;
  dialect: string | null;
  versionAssumed: boolean;
}

/** An agent's refusal, with the server's commands that answer it. */
export interface Notice {
  message: string;
  actions: { title: string; command: string; arguments: unknown[] }[];
}

export class Server {
  /** Why the server is not running, if it is not. */
  problem: string | undefined;
  private isWanted = false;
  private client: LanguageClient | undefined;
  private covered: CoveredFiles | undefined;
  private starting: Promise<void> = Promise.resolve();
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when a file's status may have changed. */
  readonly onDidChange = this.changed.event;
  private readonly refused = new vscode.EventEmitter<Notice>();
  readonly onDidRefuse = this.refused.event;

  constructor(
    private readonly log: vscode.LogOutputChannel,
    private readonly ask: (question: ShowMessageRequestParams) => Promise<MessageActionItem | null>,
  ) {}

  /** Starts the server for a file that may concern it, and tells it of one that a linter or the gate covers. */
  async startFor(document: vscode.TextDocument): Promise<void> {
    const isKnown = isServed(document);
    if (!isKnown && !(await mayBeCovered(document))) {
      return;
    }
    await (this.isWanted ? this.starting : this.restart());
    if (!isKnown && this.client?.isRunning()) {
      await this.covered?.addIfCovered(document);
    }
  }

  startForOpenFiles(): void {
    for (const document of vscode.workspace.textDocuments) {
      void this.startFor(document);
    }
  }

  /** In a project with a gate, an agent's refusal may come while no file is open. */
  async startForGates(): Promise<void> {
    for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
      if ((await mayHaveGate(uri.fsPath)) && !this.isWanted) {
        await this.restart();
      }
    }
  }

  /** For a change that the server learns of only as it starts. */
  async restartIfWanted(): Promise<void> {
    if (this.isWanted) {
      await this.restart();
    }
  }

  /** Restarts are queued, because two live clients would register the same commands. */
  restart(): Promise<void> {
    this.isWanted = true;
    this.starting = this.starting.then(() => this.start());
    return this.starting;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(`The server did not stop cleanly: ${messageOf(error)}`);
    });
  }

  /** Tries to start the server if it is down. If that fails, the user has been told why. */
  async ensureRunning(): Promise<boolean> {
    await this.starting;
    if (!this.client?.isRunning()) {
      await this.restart();
    }
    return this.problem === undefined;
  }

  /**
   * Gives nothing if the user dismissed a question. With a `task` to name it, the command is shown
   * in a notification that can cancel it.
   */
  async run(command: string, args: object, task?: string): Promise<Report | undefined> {
    const { client } = this;
    if (!client) {
      throw new Error("The server is not running.");
    }
    const file = currentDocument()?.uri;
    const folder = file && vscode.workspace.getWorkspaceFolder(file)?.uri.fsPath;
    const token = randomUUID();
    const params = { command: `forewarn.${command}`, arguments: [{ folder, ...args }], workDoneToken: token };
    const look = task
      ? { location: vscode.ProgressLocation.Notification, title: task, cancellable: true }
      : { location: vscode.ProgressLocation.Window, title: "Forewarn" };
    const report = await vscode.window.withProgress(look, async (progress, cancellation) => {
      // Not the request's own cancelling, which would lose the report of what had been done.
      cancellation.onCancellationRequested(() =>
        client.sendNotification(WorkDoneProgressCancelNotification.type, { token }),
      );
      const listener = client.onProgress(WorkDoneProgress.type, token, ({ message }) => {
        progress.report({ message: message && withoutLinks(message) });
      });
      try {
        return (await client.sendRequest(ExecuteCommandRequest.type, params)) as Report;
      } finally {
        listener.dispose();
      }
    });
    return report.data?.question ? undefined : report;
  }

  /** The current file, if it is SQL or the server reads it as a migration. */
  async currentMigration(): Promise<string | undefined> {
    const document = currentDocument();
    return document && (matches(SQL_FILES, document) || (await this.status(document)))
      ? document.uri.fsPath
      : undefined;
  }

  /** The folder of the current file's history, if it is a migration. */
  async currentHistory(): Promise<string | undefined> {
    const document = currentDocument();
    return (document && (await this.status(document)))?.dir ?? undefined;
  }

  async status(document: vscode.TextDocument): Promise<Status | null> {
    const uri = document.uri.toString();
    return isServed(document) && this.client?.isRunning() ? this.client.sendRequest("forewarn/status", { uri }) : null;
  }

  private async start(): Promise<void> {
    await this.stop();
    try {
      this.client = await this.launch(findProgram());
      this.problem = undefined;
    } catch (error) {
      this.problem = messageOf(error);
      this.log.error(this.problem);
      void this.offerWayOut(this.problem);
    }
    this.changed.fire();
  }

  private async launch(program: string): Promise<LanguageClient> {
    const version = await versionOf(program);
    const client = new LanguageClient("forewarn", "Forewarn", { command: program, args: ["lsp"] }, this.options());
    client.onRequest(ShowMessageRequest.type, this.ask);
    client.onNotification("forewarn/refused", (notice: Notice) => {
      this.refused.fire(notice);
    });
    client.onNotification("forewarn/gateChanged", () => {
      this.startForOpenFiles();
    });
    client.onDidChangeState(({ newState }) => {
      // Also after a crash, from which the client restarts by itself.
      if (newState === State.Running) {
        this.covered = new CoveredFiles(client);
        this.startForOpenFiles();
      }
      this.changed.fire();
    });
    await client.start();
    this.log.info(`Serving with ${program} (${version})`);
    return client;
  }

  private options(): LanguageClientOptions {
    return {
      documentSelector: [...OWN_FILES, ...INDEXED_FILES],
      outputChannel: this.log,
      initializationOptions: {
        trusted: vscode.workspace.isTrusted,
        newMigrationCommand: NEW_MIGRATION,
        showsReports: true,
        hoverLinks: true,
        followsGate: true,
        disabledLinters: vscode.workspace.getConfiguration("forewarn").get("disabledLinters"),
      },
      middleware: {
        ...asGuest(async (document) => (await this.status(document).catch(() => null)) !== null),
        // The server publishes whenever it has read a file anew.
        handleDiagnostics: (uri, diagnostics, next) => {
          next(uri, diagnostics);
          this.changed.fire();
        },
      },
    };
  }

  private async offerWayOut(problem: string): Promise<void> {
    const choice = await vscode.window.showErrorMessage(withoutLinks(problem), "Open Settings", "Try Again");
    if (choice === "Open Settings") {
      await vscode.commands.executeCommand("workbench.action.openSettings", "forewarn.path");
    } else if (choice === "Try Again") {
      await this.restart();
    }
  }
}

async function mayBeCovered(document: vscode.TextDocument): Promise<boolean> {
  const file = document.uri.fsPath;
  return (
    isInProject(document) &&
    ((vscode.workspace.isTrusted && (await mayHaveLinters(file))) || mayHaveGate(path.dirname(file)))
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A notification would turn `[a](command:b)` in a file's name into a button. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}
