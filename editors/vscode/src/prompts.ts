// The server's questions.

import * as vscode from "vscode";
import { type MessageActionItem, MessageType, type ShowMessageRequestParams } from "vscode-languageclient/node";

import type { Reports } from "./reports";

/** A system dialog does not scroll, so a longer text is opened in an editor as well. */
const DIALOG_LINES = 24;
const DIALOG_COLUMNS = 70;

type Answer = Promise<MessageActionItem | null>;

export function ask(question: ShowMessageRequestParams, reports: Reports): Answer {
  return question.type === MessageType.Warning ? consent(question, reports) : choose(question);
}

/** A list, since the usual row of buttons has no room for a monorepo's folders. */
async function choose({ message, actions = [] }: ShowMessageRequestParams): Answer {
  const items = actions.map((action) => ({ label: action.title, action }));
  const picked = await vscode.window.showQuickPick(items, { title: message, ignoreFocusOut: true });
  return picked?.action ?? null;
}

/** The first action, which Enter picks, is always No. */
async function consent({ message, actions = [] }: ShowMessageRequestParams, reports: Reports): Answer {
  const [question = "", ...lines] = message.split("\n");
  const height = lines.reduce((sum, line) => sum + Math.ceil((line.length + 1) / DIALOG_COLUMNS), 0);
  if (height > DIALOG_LINES) {
    await reports.showText("Plan.txt", message);
    // Not modal, which would keep the user from scrolling.
    const wanted = await vscode.window.showWarningMessage("Read the plan, then decide.", "Decide…");
    if (!wanted) {
      return null;
    }
  }
  const detail = height > DIALOG_LINES ? "The whole plan is in Plan.txt." : lines.join("\n").trim();
  const buttons = actions.map(({ title }) => title);
  const picked = await vscode.window.showWarningMessage(question, { modal: true, detail }, ...buttons);
  return actions.find(({ title }) => title === picked) ?? null;
}
