#!/usr/bin/env node
// Starts the program in this platform's package, with the same arguments, streams and ending.
const { spawn } = require("node:child_process");
const { accessSync, constants, readFileSync } = require("node:fs");
const process = require("node:process");
const { isatty } = require("node:tty");

const COULD_NOT = 2;
const isWindows = process.platform === "win32";

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  process.stderr.write(`error: ${message}\n`);
  // To a coding agent 2 is a refusal, and a broken install must not block its every call.
  process.exit(process.argv[2] === "hook" ? 1 : COULD_NOT);
}

/** @returns {string} */
function findProgram() {
  const platform = `${process.platform}-${process.arch}`;
  const wanted = `forewarn-${platform}`;
  const manifest = JSON.parse(readFileSync(require.resolve("./package.json"), "utf8"));
  if (!(wanted in manifest.optionalDependencies)) {
    const others = Object.keys(manifest.optionalDependencies).join(", ").replaceAll("forewarn-", "");
    fail(`this package has no program for ${platform}, only for ${others}: build Forewarn with cargo`);
  }
  try {
    const program = require.resolve(`${wanted}/forewarn${isWindows ? ".exe" : ""}`);
    accessSync(program, constants.X_OK);
    return program;
  } catch {
    fail(
      `the package ${wanted}, which holds the program, is missing or cannot be run: install it too, ` +
        "without --omit=optional. On Linux without glibc, build Forewarn with cargo.",
    );
  }
}

/**
 * @param {string} program
 * @param {string[]} args
 */
function supervise(program, args) {
  // A terminal sends Ctrl-C to the child too, and a second one would cut its tidying short.
  const hasTerminal = isWindows || [0, 1, 2].some(isatty);
  /** @type {NodeJS.Signals[]} */
  const signals = isWindows ? ["SIGINT"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
  for (const signal of signals) {
    process.on(signal, () => (signal === "SIGINT" && hasTerminal) || child.kill(signal));
  }
  // Only now, so that no signal ends this process and leaves the child behind.
  const child = spawn(program, args, { stdio: "inherit" });
  child.on("error", (error) => fail(`${program} could not be started: ${error.message}`));
  child.on("exit", (code, signal) => {
    process.exitCode = code ?? COULD_NOT;
    if (signal) {
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    }
  });
}

const program = findProgram();
const args = process.argv.slice(2);
// From Node.js 22.15, the program can take this process's place.
if (!isWindows) {
  process.execve?.(program, [program, ...args], process.env);
}
supervise(program, args);
