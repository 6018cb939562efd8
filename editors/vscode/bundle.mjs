// Makes a .vsix for this platform, with the server inside: node bundle.mjs PROGRAM [FOLDER]
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import process from "node:process";

import { createVSIX } from "@vscode/vsce";

const here = import.meta.dirname;
const manifest = JSON.parse(readFileSync(path.join(here, "package.json"), "utf8"));
const [program, out] = [process.argv[2] ?? "", process.argv[3] ?? ""].map((it) => path.resolve(it));

// Running it shows that it is for this platform.
if (spawnSync(program, ["--version"], { encoding: "utf8" }).stdout?.trim() !== `forewarn ${manifest.version}`) {
  process.stderr.write(`error: ${program} is not forewarn ${manifest.version}: build that, and give its path\n`);
  process.exit(2);
}

// In a folder of its own, so that the server never strays into the package for all platforms.
const stage = mkdtempSync(path.join(tmpdir(), "forewarn-vsix-"));
try {
  execFileSync(process.execPath, ["build.mjs", path.join(stage, "dist")], { cwd: here, stdio: "inherit" });
  for (const name of [".vscodeignore", "LICENSE", "README.md", "media"]) {
    cpSync(path.join(here, name), path.join(stage, name), { recursive: true });
  }
  writeFileSync(path.join(stage, "package.json"), JSON.stringify({ ...manifest, scripts: undefined }, null, 2));
  const server = path.join(stage, "dist/server", process.platform === "win32" ? "forewarn.exe" : "forewarn");
  cpSync(program, server, { dereference: true });
  chmodSync(server, 0o755);
  mkdirSync(out, { recursive: true });
  const target = `${process.platform}-${process.arch}`;
  const packagePath = path.join(out, `forewarn-${target}-${manifest.version}.vsix`);
  await createVSIX({ cwd: stage, packagePath, target, dependencies: false, allowMissingRepository: true });
} finally {
  rmSync(stage, { recursive: true });
}
