// Passes one write to the project's plugin as opencode 1 does, and prints the refusal.
import process from "node:process";
import { pathToFileURL } from "node:url";

const { file_path: filePath, content } = JSON.parse(process.argv[2]);
const { default: plugin } = await import(pathToFileURL(".opencode/plugins/copy.mjs"));
const client = { session: { get: async () => ({ data: {} }) }, tui: { showToast: async () => undefined } };
const hooks = await plugin.server({ directory: process.cwd(), client });
const call = { tool: "write", sessionID: "s1", callID: "c1" };
await hooks["tool.execute.before"](call, { args: { filePath, content } }).catch((error) => {
  process.stdout.write(error.message);
});
