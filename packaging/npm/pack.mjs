// Packs the launcher, and a package for each program: node pack.mjs FOLDER linux-x64=PROGRAM...
import { execSync } from "node:child_process";
import { chmodSync, copyFileSync, existsSync, mkdirSync, mkdtempSync } from "node:fs";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import process from "node:process";

const ROOT = path.join(import.meta.dirname, "../..");
const version = /^version = "(.+)"/m.exec(readFileSync(path.join(ROOT, "Cargo.toml"), "utf8"))?.[1];

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  process.stderr.write(`error: ${message}\n`);
  process.exit(2);
}

/**
 * @param {string} out
 * @param {{ name: string } & Record<string, unknown>} manifest
 * @param {string} source the package's one program
 * @param {string} name its name in the package
 */
function pack(out, manifest, source, name) {
  const stage = mkdtempSync(path.join(tmpdir(), "forewarn-npm-"));
  try {
    const whole = { ...manifest, version, license: "MIT" };
    writeFileSync(path.join(stage, "package.json"), JSON.stringify(whole, null, 2));
    copyFileSync(path.join(ROOT, "LICENSE"), path.join(stage, "LICENSE"));
    copyFileSync(source, path.join(stage, name));
    chmodSync(path.join(stage, name), 0o755);
    // Through a shell, as on Windows npm is a script. Nothing of the caller's is in the line.
    const archive = execSync("npm pack --silent", { cwd: stage, encoding: "utf8" }).trim();
    copyFileSync(path.join(stage, archive), path.join(out, archive));
    process.stdout.write(`${path.join(out, archive)}\n`);
  } finally {
    rmSync(stage, { recursive: true });
  }
}

const [out, ...pairs] = process.argv.slice(2);
if (!out || pairs.length === 0) {
  fail("give a folder for the packages, then each platform's program, such as linux-x64=target/release/forewarn");
}
const programs = pairs.map((pair) => {
  const [, os, cpu, file] = /^(linux|darwin|win32)-(x64|arm64)=(.+)$/.exec(pair) ?? [];
  if (!file) fail(`\`${pair}\` is not PLATFORM=PROGRAM: a platform is linux, darwin or win32, then -x64 or -arm64`);
  if (!existsSync(file)) fail(`there is no file \`${file}\`: build the program first`);
  return { name: `forewarn-${os}-${cpu}`, os, cpu, file };
});

mkdirSync(out, { recursive: true });
for (const { name, os, cpu, file } of programs) {
  const description = `The forewarn program for ${os}-${cpu}`;
  const needs = { os: [os], cpu: [cpu], libc: os === "linux" ? ["glibc"] : undefined };
  pack(out, { name, description, ...needs, preferUnplugged: true }, file, os === "win32" ? "forewarn.exe" : "forewarn");
}
const launcher = {
  name: "forewarn",
  description: "Tells you what a database migration will break before you run it",
  bin: { forewarn: "forewarn.cjs" },
  engines: { node: ">=18" },
  // Only those that were packed, since npm asks the registry for any other name.
  optionalDependencies: Object.fromEntries(programs.map(({ name }) => [name, version])),
};
pack(out, launcher, path.join(import.meta.dirname, "forewarn.cjs"), "forewarn.cjs");
