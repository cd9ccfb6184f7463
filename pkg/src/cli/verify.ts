import { type Command, InvalidArgumentError, Option } from "commander";
import { core } from "../core.js";
import { toJson } from "../engine/pool.js";
import type { ProjectProgress, ProjectResult, Shard } from "../generated/core.js";
import { formatFiles, formatSarif, verifyFiles } from "../project.js";
import { encodeMethod, formatResult } from "../verify.js";
import { type ContractFlags, readContract, withContractFlags } from "./contract.js";
import { examples, printJson, usesColour } from "./io.js";
import { isFolder, readSources } from "./sources.js";

interface Flags extends ContractFlags {
  all?: boolean;
  smt?: boolean;
  shard?: Shard;
  format: "text" | "json" | "sarif";
}

/** A log that is not a terminal gets a line of progress this often. */
const LOG_INTERVAL_MS = 5000;

function shard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d{1,9})\/(\d{1,9})$/.exec(text.trim())?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count) throw new InvalidArgumentError("It must be I/N with I from 1 to N, such as 2/4.");
  return { index, count };
}

/** Progress goes to standard error, which leaves the report alone. */
function progressPrinter(): (progress: ProjectProgress) => void {
  let printedAt = performance.now();
  return ({ done, total }) => {
    const line = done < total ? `checked ${done} of ${total}` : "";
    if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${line}`);
    else if (line && performance.now() - printedAt > LOG_INTERVAL_MS) {
      printedAt = performance.now();
      console.error(line);
    }
  };
}

/** One file answers in the shape that `verify` does, however many contracts it has. */
function print(report: ProjectResult, format: Flags["format"], isOneFile: boolean): void {
  const [first, colour] = [isOneFile ? report.results[0] : undefined, usesColour()];
  if (format === "sarif") console.log(formatSarif(report));
  else if (format === "json") printJson(first ? core().mergeProject(toJson(report)) : report);
  else if (first && report.results.length === 1) console.log(formatResult(first, { file: first.file, colour }));
  else console.log(formatFiles(report, { colour }));
}

async function run(paths: string[], flags: Flags): Promise<void> {
  const [files, spec] = [await readSources(paths), await readContract(flags)];
  const isOneFile = paths.length === 1 && !flags.shard && !(await isFolder(paths[0] ?? "-"));
  if (flags.smt) {
    if (!isOneFile) throw new Error("--smt takes one file");
    return void process.stdout.write(await encodeMethod(files[0]?.code ?? "", spec));
  }
  const options = { spec, shard: flags.shard, timeoutMs: flags.timeout, allProperties: flags.all };
  const report = await verifyFiles(files, { ...options, onProgress: progressPrinter() });
  print(report, flags.json ? "json" : flags.format, isOneFile);
  process.exitCode = core().projectExitCode(toJson(report));
}

export function register(program: Command): void {
  withContractFlags(program.command("verify"))
    .description("prove that Python code meets its contract, or show an input that breaks it")
    .argument("[paths...]", "Python files and folders, or - for standard input", ["-"])
    .option("--all", "decide every property, not only the first broken one")
    .option("--shard <I/N>", "do only the Ith of N parts of the work", shard)
    .addOption(
      new Option("--format <name>", "how to print")
        .choices(["text", "json", "sarif"])
        .default("text")
        .conflicts("json"),
    )
    .option("--smt", "print the SMT-LIB script instead of checking it")
    .addHelpText(
      "after",
      examples(
        'proviso verify clamp.py --requires "lo <= hi" --ensures "lo <= result <= hi"',
        "proviso verify bucket.py --spec bucket.toml --json",
        "proviso verify bucket.py --spec RL-001",
        "proviso verify src/",
        "proviso verify src/ --shard 2/4 --format sarif > proviso.sarif",
      ),
    )
    .action(run);
}
