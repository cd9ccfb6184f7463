import { existsSync } from "node:fs";
import { appendFile, writeFile } from "node:fs/promises";
import type { Command } from "commander";
import { core } from "../core.js";
import type { LlmClient } from "../llm.js";
import { getProblem, listByCategory, listProblems, type Problem, parseProblem } from "../problems.js";
import {
  type BenchmarkEvent,
  benchmarkToCsv,
  benchmarkToJson,
  runBenchmark,
  type SynthesisEvent,
  synthesize,
} from "../synthesize.js";
import { formatResult } from "../verify.js";
import { EXIT, examples, positive, printJson, readText } from "./io.js";
import { clientFrom, count, type ProviderFlags, withProviderFlags } from "./provider.js";

const BAR_WIDTH = 25;

interface Flags extends ProviderFlags {
  list?: boolean;
  category?: string;
  maxIterations?: number;
  ce2p: boolean;
  repair?: boolean;
  timeout?: number;
  output?: string;
  json?: boolean;
}

function withRunFlags(command: Command): Command {
  return withProviderFlags(command)
    .option("--max-iterations <count>", "the most calls to the model for a problem (default: 10)", count)
    .option("--no-ce2p", "send the bare counterexample, without its trace, fault and guard")
    .option("--timeout <ms>", "the wall limit of one check (default: 10000)", positive)
    .option("--output <file>", "write the results to a file, as JSON")
    .option("--json", "print the results as JSON");
}

/** Ctrl-C ends the run but keeps its history. A bad output path is found now, before any call is paid for. */
async function start(flags: Flags) {
  if (flags.output !== undefined) await appendFile(flags.output, "");
  const interrupt = new AbortController();
  process.once("SIGINT", () => interrupt.abort());
  const { maxIterations, ce2p: useCe2p, repair: useRepair, timeout: checkTimeoutMs } = flags;
  return { maxIterations, useCe2p, useRepair, checkTimeoutMs, signal: interrupt.signal };
}

async function readProblem(name: string): Promise<Problem> {
  if (core().isProblem(name)) return getProblem(name);
  if (name === "-" || existsSync(name)) return parseProblem(await readText(name));
  throw new Error(`there is no command, problem or file \`${name}\`; see proviso --help and proviso --list`);
}

/** A model's text must not steer the terminal. */
const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "");
const note = (text: string): void => console.error(printable(text));

function list(category: string | undefined, json = false): void {
  const problems = (category === undefined ? listProblems() : listByCategory(category)).map(getProblem);
  if (json) printJson(problems.map(({ id, name, category, signature }) => ({ id, name, category, signature })));
  else console.log(problems.map(({ id, name, category }) => `${id}  ${category.padEnd(15)}  ${name}`).join("\n"));
}

function narrate(event: SynthesisEvent, llm: LlmClient): void {
  if (event.type === "prompt") note(`iteration ${event.iteration}: asking ${llm.model}`);
  if (event.type === "verdict") note(`${formatResult(event.result, { file: "candidate" })}\n`);
  if (event.type === "repair" && event.code !== null) note("a small edit repaired it\n");
}

async function solve(name: string, flags: Flags): Promise<void> {
  const problem = await readProblem(name);
  const llm = clientFrom({ provider: "openai", ...flags }) as LlmClient;
  const onEvent = flags.json ? undefined : (event: SynthesisEvent) => narrate(event, llm);
  const result = await synthesize(problem, llm, { ...(await start(flags)), onEvent });
  const record = { version: 1, problemId: problem.id, provider: llm.provider, model: llm.model, ...result };
  if (flags.output !== undefined) await writeFile(flags.output, `${JSON.stringify(record, null, 2)}\n`);
  if (result.error) note(`proviso: ${result.error.message}`);
  const { status, iterations, usage, code } = result;
  const cost = `${iterations} iteration${iterations === 1 ? "" : "s"}, ${usage.inputTokens} tokens in and ${usage.outputTokens} out`;
  // The summary is a comment, so that the output can be saved as a Python file.
  const summary = `# ${problem.id.replace(/\s/g, " ")}: ${status}${code === null ? "" : ", verified"} (${cost})`;
  if (flags.json) printJson(record);
  else if (code === null) console.log(printable(summary));
  else console.log(`${printable(summary)}\n${process.stdout.isTTY ? printable(code) : code}`);
  process.exitCode = core().synthesisExitCode(JSON.stringify(result));
}

/** A bar on a terminal, and elsewhere a line for each problem. */
function showProgress(event: BenchmarkEvent): void {
  if (process.stderr.isTTY && event.type === "start") {
    const bar = "#".repeat((BAR_WIDTH * event.index) / event.total).padEnd(BAR_WIDTH, "-");
    process.stderr.write(`\r\x1b[K[${bar}] ${event.index}/${event.total} ${printable(event.id)}`);
  } else if (!process.stderr.isTTY && event.type === "row") {
    note(`[${event.index + 1}/${event.total}] ${event.row.id} ${event.row.outcome}`);
  }
}

async function bench(names: string[], flags: Flags): Promise<void> {
  const problems: Problem[] = [];
  for (const name of names) {
    const isProblem = core().isProblem(name) || /[-.\d]$|\./.test(name);
    problems.push(...(isProblem ? [await readProblem(name)] : listByCategory(name).map(getProblem)));
  }
  const choice = { category: flags.category, problems: names.length > 0 ? problems : undefined };
  const llm = clientFrom(flags);
  const report = await runBenchmark({ ...choice, llm, ...(await start(flags)), onEvent: showProgress });
  if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
  if (flags.output !== undefined) {
    await writeFile(flags.output, (/\.csv$/i.test(flags.output) ? benchmarkToCsv : benchmarkToJson)(report));
  }
  const [table, exitCode] = core().renderBenchmark(JSON.stringify(report));
  if (flags.json) printJson(report);
  else console.log(table);
  if (report.error) note(`proviso: ${report.error.message}`);
  process.exitCode = exitCode;
}

export function register(program: Command): void {
  withRunFlags(program.command("bench"))
    .summary("check the problems' own programs, or have an LLM solve them")
    .description(
      "Without an LLM, checks that each solution verifies and each buggy version is refuted. With --provider or " +
        "--model, has the model solve each problem. An --output that ends in .csv is written as CSV.",
    )
    .argument("[problems...]", "ids, categories or problem files (default: all 50)")
    .option("--category <name>", "the problems of one category")
    .option("--repair", "without an LLM, also repair each buggy version")
    .option("--no-repair", "with an LLM, do not try small edits of a wrong candidate")
    .addHelpText(
      "after",
      examples(
        "proviso bench",
        "proviso bench --category consensus --provider anthropic --output results.csv",
        "proviso bench RL-001 CO-002 --provider ollama --model qwen2.5-coder --no-ce2p --json",
      ),
    )
    .action((names: string[], _: Flags, command: Command) => {
      // Flags may also stand before the word `bench`.
      const { ce2p, repair, ...early } = program.opts<Flags>();
      const late = command.opts<Flags>();
      return bench(names, { ...early, ...late, ce2p: ce2p && late.ce2p, repair: repair ? late.repair : false });
    });

  withRunFlags(program)
    .usage("<command> [options]\n       proviso <problem> [options]\n       proviso --list [category]")
    .helpCommand(true)
    .argument("[problem]", "a problem's id or file, for an LLM to solve until its code verifies")
    .option("--no-repair", "do not try small edits of a wrong candidate")
    .option("--list", "list the problems, or those of a category")
    .addHelpText(
      "after",
      examples(
        'proviso verify clamp.py --ensures "result >= 0"',
        "proviso --list",
        "proviso RL-001 --provider anthropic --max-iterations 5 --output results.json",
      ),
    )
    .action(async (name: string | undefined, flags: Flags) => {
      if (flags.list) return list(name, flags.json);
      if (name !== undefined) return solve(name, flags);
      program.outputHelp({ error: true });
      process.exitCode = EXIT.usage;
    });
}
