// Checks a project against the sources of those that it references, as editors do, and prints
// what `tsc --pretty` would. tsc itself needs their output, which a check must not write.
const path = require("node:path");

const NO_API = 3;
const config = path.resolve(process.argv[2]);

// Like tsc, it stops at the first stage that finds something.
function diagnose(program, optionDiagnostics) {
  const { declaration, composite } = program.getCompilerOptions();
  const stages = [
    () => program.getSyntacticDiagnostics(),
    () => [...optionDiagnostics(), ...program.getGlobalDiagnostics()],
    () => program.getSemanticDiagnostics(),
    () => (declaration || composite ? program.getDeclarationDiagnostics() : []),
  ];
  const found = stages.reduce((found, stage) => (found.length > 0 ? found : stage()), []);
  return [...program.getConfigFileParsingDiagnostics(), ...found];
}

// TypeScript finds the unbuilt output of a linked package through a regular expression that it
// makes from the path, unescaped. That fails under a folder such as `app (2)`.
function followLinks(host, system) {
  const exists = (it) => system.fileExists(it) || system.directoryExists(it);
  const real = (it) =>
    exists(it) || it === path.dirname(it)
      ? system.realpath(it)
      : `${real(path.dirname(it))}/${path.basename(it)}`;
  const isLinkedOutput = (it) => /node_modules.*\.d\.[cm]?ts$/.test(it) && real(it) !== it;
  host.realpath = real;
  host.fileExists = (it) =>
    system.fileExists(it) || (isLinkedOutput(it) && host.fileExists(real(it)));
}

function withCompilerApi(ts) {
  const faults = [];
  const system = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: (it) => faults.push(it) };
  const parsed = ts.getParsedCommandLineOfConfigFile(config, { noEmit: true }, system);
  const host = ts.createCompilerHost(parsed?.options ?? {});
  if (!parsed) return ts.formatDiagnosticsWithColorAndContext(faults, host);
  host.useSourceOfProjectReferenceRedirect = () => true;
  followLinks(host, ts.sys);
  const program = ts.createProgram({
    host,
    rootNames: parsed.fileNames,
    options: parsed.options,
    projectReferences: parsed.projectReferences,
    configFileParsingDiagnostics: ts.getConfigFileParsingDiagnostics(parsed),
  });
  const found = diagnose(program, () => program.getOptionsDiagnostics());
  return ts.formatDiagnosticsWithColorAndContext(found, host);
}

function withNativeApi(ts) {
  const api = new ts.API({ cwd: process.cwd() });
  try {
    const { program } = api.createSnapshot({ openProjects: [config] }).getConfiguredProject(config);
    const found = diagnose(program, () => program.getProgramDiagnostics());
    return ts.formatDiagnosticsWithColorAndContext(found, api);
  } finally {
    api.close();
  }
}

async function main() {
  const load = (name) => import(name).catch(() => ({}));
  const compiler = (await load("typescript")).default;
  const native = compiler?.createProgram ? {} : await load("typescript/sync");
  if (!compiler?.createProgram && !native.API) return NO_API;
  const report = native.API ? withNativeApi(native) : withCompilerApi(compiler);
  process.stdout.write(report);
  return report ? 2 : 0;
}

main().then((status) => (process.exitCode = status));
