import { existsSync, readdirSync } from 'node:fs';
import { setPriority } from 'node:os';
import { join, relative } from 'node:path';
import { Command } from 'commander';
import { type Finding, loadModule, type Module, type OptimizationLevel } from '../../compiler/index.ts';
import { runTest } from './run-test.ts';
import { readTestFile, type TestFile } from './test-file.ts';

interface Flags {
  root: string;
  optimize: string;
  findings?: boolean;
}

const FOLDERS = ['tests/cl/program/execute', 'generated_tests/cl'];
const REQUIRED_SHARE = 0.95;

const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

function compile({ source, config }: TestFile, optimize: OptimizationLevel): Module {
  const options = config.get('build_options')?.[0]?.replaceAll('-D ', '-D').split(/\s+/) ?? [];
  return loadModule(source, {
    lang: 'cl',
    optimize,
    std: Number(config.get('clc_version_min')?.[0]) >= 20 ? 'CL2.0' : 'CL1.2',
    // The only other option, -cl-denorms-are-zero, is a hint that an implementation may ignore.
    define: options.filter((option) => option.startsWith('-D')).map((option) => option.slice(2)),
  }).module;
}

/** Runs every test of a file, and says why those failed that did. */
function failuresOf(file: TestFile, optimize: OptimizationLevel, findings: Finding[]): string[] {
  let module: Module;
  try {
    module = compile(file, optimize);
  } catch (error) {
    return [`does not compile: ${messageOf(error)}`];
  }
  return file.tests.flatMap((test) => {
    let failure: string | undefined;
    try {
      const outcome = runTest(module, file.config, test);
      findings.push(...outcome.findings);
      failure = outcome.failure;
    } catch (error) {
      failure = messageOf(error);
    }
    return failure ? [`"${test.get('name')?.[0] ?? 'unnamed'}": ${failure}`] : [];
  });
}

const usesImages = ({ config, tests }: TestFile): boolean =>
  config.has('need_image_support') ||
  tests.some((test) => [...test.values()].flat().some((line) => /^\d+\s+(image|sampler)\s/.test(line)));

async function runAll(filter: string, { root, optimize, findings: showsFindings }: Flags): Promise<void> {
  if (!existsSync(join(root, FOLDERS[0]!)))
    program.error(`piglit's tests are not in ${root}: install Debian's piglit, or give --root`);
  setPriority(19);
  const paths = FOLDERS.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' }).map((name) => join(root, folder, name)),
  ).filter((path) => /\.(cl|program_test)$/.test(path) && new RegExp(filter).test(relative(root, path)));
  const count = { passed: 0, failed: 0, leftOut: 0, tests: 0 };
  for (const path of paths.sort()) {
    const [name, file] = [relative(root, path), readTestFile(path)];
    if (usesImages(file)) {
      console.log(`left out  ${name}: images or samplers`);
      count.leftOut++;
      continue;
    }
    const findings: Finding[] = [];
    const failures = failuresOf(file, Number(optimize) as OptimizationLevel, findings);
    count[failures.length > 0 ? 'failed' : 'passed']++;
    count.tests += file.tests.length;
    if (failures.length > 0)
      console.log(`FAILED    ${name} (${failures.length} of ${file.tests.length}): ${failures[0]}`);
    if (showsFindings)
      for (const { kind, message, sites } of new Map(findings.map((finding) => [finding.kind, finding])).values())
        console.log(`finding   ${name}:${sites[0]?.line}: ${kind}: ${message}`);
    // WebAssembly memories are given back only between tasks.
    await new Promise(setImmediate);
  }
  const files = count.passed + count.failed;
  const share = count.passed / Math.max(1, files);
  console.log(
    `${count.passed} of ${files} files pass (${(100 * share).toFixed(1)}%), with ${count.tests} tests; ${count.leftOut} left out`,
  );
  process.exitCode = share >= REQUIRED_SHARE ? 0 : 1;
}

const program: Command = new Command('node bench/piglit.js')
  .description(
    `Run piglit's OpenCL execution tests on the simulator. Fails if under ${100 * REQUIRED_SHARE}% of the files pass.`,
  )
  .argument('[filter]', 'a regular expression that the path must match', '')
  .option('--root <directory>', 'where piglit is installed', '/usr/lib/x86_64-linux-gnu/piglit')
  .option('-O, --optimize <level>', "clang's optimisation level", '0')
  .option('--findings', 'also list what the checks report')
  .action(runAll);
await program.parseAsync();
