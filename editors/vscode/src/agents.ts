// Coding agents: their refusals, skills and pairing.

import * as vscode from "vscode";

import { chooseFolder } from "./files";
import type { Reports } from "./reports";
import { messageOf, type Notice, type Report, type Server, withoutLinks } from "./server";

const MODES = [
  { label: "Driver", action: "driver", description: "The agent writes, and stops for a check-in every 50 lines" },
  { label: "Navigator", action: "navigator", description: "You confirm each of the agent's edits" },
  { label: "TDD", action: "tdd", description: "A failing test comes before source edits" },
  { label: "Debug", action: "debug", description: "A reproduction comes before any fix" },
  { label: "Review", action: "review", description: "You go through the findings one at a time" },
];

const CHOICES = [
  { label: "Fix", choice: "fix", description: "It is fixed, or is to be" },
  { label: "Accept", choice: "accept", description: "The code stays as it is" },
  { label: "Skip", choice: "skip", description: "Leave it undecided" },
];

/** Not modal, and it takes no focus: the person is never held up. */
export async function showRefusal({ message, actions }: Notice): Promise<void> {
  const title = await vscode.window.showWarningMessage(withoutLinks(message), ...actions.map((it) => it.title));
  const picked = actions.find((it) => it.title === title);
  try {
    const report = picked && (await vscode.commands.executeCommand<Report>(picked.command, ...picked.arguments));
    if (report?.message) {
      void vscode.window.showInformationMessage(withoutLinks(report.message));
    }
  } catch (error) {
    void vscode.window.showErrorMessage(withoutLinks(messageOf(error)));
  }
}

interface Skills extends Report {
  data: { question?: unknown; skills: { name: string; description: string; source: string }[] };
}

/** The server opens the skill. */
export async function loadSkill(server: Server): Promise<void> {
  const folder = (await chooseFolder())?.uri.fsPath;
  const listing = folder && ((await server.run("skill", { folder, action: "list" })) as Skills | undefined);
  if (!listing) {
    return;
  }
  const items = listing.data.skills.map((it) => ({ label: it.name, description: it.source, detail: it.description }));
  const picked = await vscode.window.showQuickPick(items, { title: "Load Skill", matchOnDetail: true });
  if (picked) {
    await server.run("loadSkill", { folder, name: picked.label });
  }
}

interface Refusals extends Report {
  data: { question?: unknown; open: { id: number; objections: { reason: string; path: string | null }[] }[] };
}

export async function waive(server: Server, reports: Reports): Promise<void> {
  const folder = (await chooseFolder())?.uri.fsPath;
  const listing = folder && ((await server.run("waive", { folder })) as Refusals | undefined);
  if (!listing) {
    return;
  }
  const items = listing.data.open.map(({ id, objections }) => ({
    id,
    label: [...new Set(objections.map((it) => it.path ?? "A command"))].join(", "),
    description: `refusal ${String(id)}`,
    detail: [...new Set(objections.map((it) => it.reason))].join(" "),
  }));
  if (items.length === 0) {
    void vscode.window.showInformationMessage("No refusal stands.");
    return;
  }
  const picked = await vscode.window.showQuickPick(items, { title: "Waive a Refusal", matchOnDetail: true });
  const report = picked && (await server.run("waive", { folder, id: picked.id }));
  if (report) {
    reports.announce("Waiver", report);
  }
}

export async function pair(server: Server, reports: Reports, args: object): Promise<void> {
  const report = await server.run("pair", args);
  if (report) {
    await reports.show("Pairing", report.markdown);
  }
}

export async function beginPairing(server: Server, reports: Reports): Promise<void> {
  const picked = await vscode.window.showQuickPick(MODES, { title: "Pair with the Agent" });
  if (picked) {
    await pair(server, reports, { action: picked.action });
  }
}

export async function nextFinding(server: Server, reports: Reports): Promise<void> {
  const picked = await vscode.window.showQuickPick(CHOICES, { title: "What becomes of the current finding?" });
  if (picked) {
    await pair(server, reports, { action: "next", choice: picked.choice });
  }
}

/** The server shows what it would add, and asks. */
export async function setUpAgents(server: Server, reports: Reports): Promise<void> {
  const report = await server.run("init", {});
  if (report?.declined) {
    reports.announce("Coding agents", report);
  } else if (report) {
    await reports.show("Coding agents", report.markdown);
  }
}
