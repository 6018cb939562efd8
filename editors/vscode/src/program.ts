// Finds the forewarn program. The result is always absolute: a bare name would be looked up from the
// server's working directory on some systems, which lets a workspace supply its own program.

import { execFile } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";

import * as vscode from "vscode";

/** Only a package for one platform has it: see bundle.mjs. */
const BUNDLED = path.join(__dirname, "server", "forewarn");

/** Returns the program's path, or throws an error that says how to provide one. */
export function findProgram(): string {
  // In an untrusted workspace VS Code leaves out the workspace's value: see `restrictedConfigurations`.
  const setting = vscode.workspace.getConfiguration("forewarn").get<unknown>("path") ?? "";
  if (typeof setting !== "string") {
    throw new Error("The setting forewarn.path must be a string: the path of the forewarn program.");
  }
  const wanted = setting.trim();
  const found = (wanted ? candidates(wanted) : [BUNDLED, ...candidates("forewarn")])
    .flatMap((file) => (process.platform === "win32" ? [`${file}.exe`, file] : [file]))
    .find(isProgram);
  if (found !== undefined) {
    return found;
  }
  throw new Error(
    wanted
      ? `The setting forewarn.path names "${wanted}", but there is no such program. Correct or clear it.`
      : "The forewarn program is not on PATH. Install it (in Forewarn's source: " +
          "cargo install --locked --path server/forewarn), or set forewarn.path.",
  );
}

/** The language client would start a wrong program five times, with an obscure error for each. */
export async function versionOf(program: string): Promise<string> {
  let detail = "";
  try {
    const { stdout } = await promisify(execFile)(program, ["--version"], { timeout: 60_000 });
    if (stdout.startsWith("forewarn ")) {
      return stdout.trim();
    }
  } catch (error) {
    detail = (error as { stderr?: string }).stderr ?? "";
  }
  throw new Error(`${program} did not answer as Forewarn does. Reinstall it, or set forewarn.path. ${detail}`.trim());
}

function candidates(wanted: string): string[] {
  if (path.isAbsolute(wanted)) {
    return [wanted];
  }
  if (/^~[/\\]/.test(wanted)) {
    return [path.join(homedir(), wanted.slice(2))];
  }
  if (path.basename(wanted) === wanted) {
    return searchPath().map((folder) => path.join(folder, wanted));
  }
  if (!vscode.workspace.isTrusted) {
    throw new Error(
      `The setting forewarn.path names "${wanted}", inside a workspace that is not trusted. ` +
        "Trust the workspace, or use an absolute path.",
    );
  }
  const folder = vscode.workspace.workspaceFolders?.[0];
  return folder ? [path.resolve(folder.uri.fsPath, wanted)] : [];
}

function searchPath(): string[] {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  // An editor started from the desktop often lacks the shell's PATH.
  return [...folders, path.join(homedir(), ".cargo", "bin")];
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
