// A converted test's title says how it must end: "fails", "is marked", "is skipped", or else it passes.
// server/convert's tests hold that these files use every mapping.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, globSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import type { AddressInfo } from "node:net";
import * as path from "node:path";
import { test } from "node:test";

import type { JSONReport, JSONReportSpec, JSONReportSuite } from "@playwright/test/reporter";

import { serve } from "./site.ts";

const e2e = path.dirname(import.meta.dirname);
const { FOREWARN = "", SCRATCH = "" } = process.env;
const project = path.join(SCRATCH, "my tests é");

function convertAll(): number {
  let marked = 0;
  for (const file of globSync(["cypress/e2e/*", "selenium/*", "only/*"], { cwd: project })) {
    const json = execFileSync(FOREWARN, ["convert", file, "--format", "json"], { cwd: project, encoding: "utf8" });
    marked += (JSON.parse(json) as { unconverted: number }).unconverted;
    rmSync(path.join(project, file));
  }
  // Playwright starts a new browser after each failure that it did not expect, which is slow.
  for (const file of globSync("{cypress/e2e,selenium}/wrong*", { cwd: project })) {
    appendFileSync(path.join(project, file), "test.beforeEach(() => test.fail());\n");
  }
  return marked;
}

async function runPlaywright(...filters: string[]): Promise<JSONReport> {
  const site = await serve(path.join(project, "page.html"));
  const env = { ...process.env, SITE: `http://127.0.0.1:${String((site.address() as AddressInfo).port)}` };
  const program = path.join(e2e, "node_modules/@playwright/test/cli.js");
  await once(
    spawn(process.execPath, [program, "test", ...filters], {
      cwd: project,
      env,
      stdio: ["ignore", "ignore", "inherit"],
    }),
    "exit",
  );
  site.close().closeAllConnections();
  return JSON.parse(readFileSync(path.join(project, "report.json"), "utf8")) as JSONReport;
}

function specsOf(suite: JSONReportSuite): JSONReportSpec[] {
  return [...suite.specs, ...(suite.suites ?? []).flatMap(specsOf)];
}

await test("converted specs", async (t) => {
  cpSync(path.join(e2e, "fixtures/playwright"), project, { recursive: true });
  symlinkSync(path.join(e2e, "node_modules"), path.join(project, "node_modules"));
  const marked = convertAll();
  // `only` would leave out every other file.
  const reports = [await runPlaywright("/cypress/", "/selenium/"), await runPlaywright("/only/")];
  assert.deepEqual(
    reports.flatMap(({ errors }) => errors),
    [],
  );
  const specs = reports.flatMap(({ suites }) => suites).flatMap(specsOf);
  assert.equal(specs.filter(({ title }) => title.includes("is marked")).length, marked);
  assert.equal(
    new Set(specs.map(({ file }) => file)).size,
    globSync("{cypress/e2e,selenium,only}/*.spec.?s", { cwd: project }).length,
  );

  for (const { file, title, tests } of specs) {
    await t.test(`${file}: ${title}`, () => {
      const { status, error } = tests[0].results[0];
      const message = error?.message ?? "";
      if (title.includes("is skipped")) {
        assert.equal(status, "skipped");
      } else if (title.includes("is marked")) {
        assert.match(message, /^Error: Not converted from line \d+/);
      } else if (title.includes("fails")) {
        assert.match(message, /expect\(|strict mode violation|404|AssertionError/);
      } else {
        assert.equal(status, "passed", `${message}\n${error?.snippet ?? ""}`);
      }
    });
  }
});
