import { writeFile } from "node:fs/promises";
import type { Command } from "commander";
import { core } from "../core.js";
import { formatGateResult, gate, toPytest } from "../gate/index.js";
import { type ContractFlags, readContract, withContractFlags } from "./contract.js";
import { examples, printJson, readText, usesColour } from "./io.js";
import { clientFrom, count, type ProviderFlags, withProviderFlags } from "./provider.js";

interface Flags extends ContractFlags, ProviderFlags {
  intent?: string;
  reference?: string;
  checkerModel?: string;
  generate?: boolean;
  maxCandidates?: number;
  maxCalls?: number;
  pytest?: string;
}

async function run(file: string | undefined, flags: Flags): Promise<void> {
  const generator = flags.generate ? clientFrom(flags) : undefined;
  if (flags.generate && !generator) throw new Error("--generate needs --provider or --model");
  const spec = await readContract(flags);
  const result = await gate({
    code: file === undefined && generator ? undefined : await readText(file ?? "-"),
    spec,
    intent: flags.intent,
    reference: flags.reference === undefined ? undefined : await readText(flags.reference),
    generator,
    checker: flags.checkerModel
      ? clientFrom({ ...flags, model: flags.checkerModel })
      : (generator ?? clientFrom(flags)),
    budget: { maxCandidates: flags.maxCandidates, maxCalls: flags.maxCalls },
    timeoutMs: flags.timeout,
  });
  if (flags.json) printJson(result);
  else console.log(formatGateResult(result, { file, colour: usesColour() }));
  if (generator && !flags.json) console.log(`\n${result.code.replace(/[^\P{Cc}\n\t]/gu, "")}`);
  if (flags.pytest && result.counterexample)
    await writeFile(flags.pytest, toPytest(result.code, spec, result.counterexample));
  process.exitCode = core().gateExitCode(result);
}

export function register(program: Command): void {
  withProviderFlags(withContractFlags(program.command("gate")))
    .description("judge generated Python by four gates: full_pass, partial_pass or hard_reject")
    .argument("[file]", "a Python file, or - for standard input")
    .option("--intent <text>", "what the code is meant to do, in words")
    .option("--reference <file>", "Python that the code should agree with")
    .option("--checker-model <name>", "the model that checks consistency (default: that of --model)")
    .option("--generate", "let the model mend the code, or write it if no file is given")
    .option("--max-candidates <count>", "the most candidates to generate (default: 10)", count)
    .option("--max-calls <count>", "the most LLM calls (default: 210)", count)
    .option("--pytest <file>", "write any counterexample there, as a test")
    .addHelpText(
      "after",
      examples(
        'proviso gate slug.py --ensures "result == result.lower()" --pytest test_slug.py',
        'proviso gate sort.py --spec sort.toml --intent "Sort in descending order" --provider anthropic',
        "proviso gate --spec RL-001 --generate --provider ollama --model qwen2.5-coder --checker-model llama3.1",
      ),
    )
    .action(run);
}
