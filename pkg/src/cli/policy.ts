import { createReadStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { type Command, Option } from "commander";
import { core } from "../core.js";
import type { BatchOptions, PolicyAnalysis, PolicyDifference, RuleFinding } from "../generated/core.js";
import { ComplianceEngine, CompliancePolicy, formalise, PolicyError, UndecidedError } from "../policy/index.js";
import { coreOf } from "../policy/policy.js";
import { EXIT, examples, positive, printJson, readText, usesColour } from "./io.js";
import { clientFrom, type ProviderFlags, withProviderFlags } from "./provider.js";

interface Flags {
  json?: boolean;
  timeout?: number;
}

const POLICY = "a policy: the rule language, Proviso's JSON or a Bedrock definition";

/** Gives what `read` makes of a file, and shows a refusal against the file's text. */
async function readPolicy<Made>(file: string, read: (text: string) => Made): Promise<Made> {
  const text = await readText(file);
  try {
    return read(text);
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    const shown = core().renderPolicyError(error.diagnostic, file, usesColour());
    throw new Error(`${file} is not a valid policy\n${shown}`);
  }
}

const load = (file: string): Promise<CompliancePolicy> => readPolicy(file, CompliancePolicy.parse);

async function check(policyFile: string, file: string, flags: Omit<BatchOptions, "file">): Promise<void> {
  if (policyFile === "-" && file === "-") throw new Error("the policy and the facts cannot both be standard input");
  const batch = new (core().FactsBatch)(coreOf(await load(policyFile)), { ...flags, file });
  const decoder = new TextDecoder();
  async function* verdicts(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
    for await (const chunk of chunks) yield batch.feed(decoder.decode(chunk, { stream: true }));
    yield batch.feed(decoder.decode()) + batch.finish();
  }
  await pipeline(file === "-" ? process.stdin : createReadStream(file), verdicts, process.stdout, { end: false });
  process.exitCode = batch.exitCode();
}

/** Sets the exit code that `work` gives, or that of no answer. */
async function solving(work: () => Promise<number>): Promise<void> {
  try {
    process.exitCode = await work();
  } catch (error) {
    if (!(error instanceof UndecidedError)) throw error;
    console.error(`proviso: ${error.message}`);
    process.exitCode = EXIT.undecided;
  }
}

function analysisLines(analysis: PolicyAnalysis): string[] {
  const given = ({ because }: RuleFinding): string => (because.length > 0 ? `, given ${because.join(", ")}` : "");
  return [
    analysis.consistent ? "consistent" : `inconsistent: no facts meet ${analysis.conflict.join(" and ")}`,
    ...analysis.redundant.map((rule) => `${rule.name} is redundant${given(rule)}`),
    ...analysis.neverFires.map((rule) => `${rule.name} can never fire${given(rule)}`),
    ...analysis.neverFails.map((name) => `${name} can never fail`),
    ...analysis.unusedVariables.map((name) => `the variable ${name} is unused`),
    ...analysis.undecided.map((name) => `${name} could not be examined: the solver did not decide`),
  ];
}

function differenceLines(differences: PolicyDifference[], first: string, second: string): string[] {
  return differences.flatMap(({ facts, allowedBy, violates }) => {
    const [allows, refuses] = allowedBy === "first" ? [first, second] : [second, first];
    return [
      `${allows} allows this, and ${refuses} refuses it by ${violates.join(", ")}:`,
      `  ${JSON.stringify(facts)}`,
    ];
  });
}

function print(flags: Flags, value: unknown, lines: string[]): void {
  if (flags.json) printJson(value);
  else console.log(lines.join("\n"));
}

async function analyze(file: string, flags: Flags): Promise<number> {
  const analysis = await new ComplianceEngine(await load(file)).analyze({ timeoutMs: flags.timeout });
  print(flags, analysis, analysisLines(analysis));
  if (!analysis.consistent) return EXIT.failed;
  return analysis.undecided.length > 0 ? EXIT.undecided : EXIT.passed;
}

async function compare(first: string, second: string, flags: Flags): Promise<number> {
  const comparison = await new ComplianceEngine(await load(first)).compare(await load(second), {
    timeoutMs: flags.timeout,
  });
  const { relation, differences } = comparison;
  const link = { equivalent: "to", incomparable: "with", stricter: "than", looser: "than" }[relation];
  print(flags, comparison, [
    `${first} is ${relation} ${link} ${second}`,
    ...differenceLines(differences, first, second),
  ]);
  return relation === "equivalent" ? EXIT.passed : EXIT.failed;
}

async function formaliseFile(file: string, flags: Flags & ProviderFlags): Promise<number> {
  const client = clientFrom(flags);
  if (!client) throw new Error("formalise needs a model: pass --provider or --model");
  const result = await formalise(await readText(file), client, { timeoutMs: flags.timeout });
  const { status, policy, message, drafts, differences } = result;
  if (flags.json) printJson(result);
  else if (policy) process.stdout.write(policy.toString());
  else {
    // Standard output stays empty, so that a draft is never saved as if it were the policy.
    const shown = drafts.map((draft, index) => `\n# Draft ${index + 1}\n${draft}`);
    console.error(
      [`${status}: ${message}`, ...differenceLines(differences, "draft 1", "draft 2"), ...shown].join("\n"),
    );
  }
  const { passed, failed, usage, undecided } = EXIT;
  return { agreed: passed, disagreed: failed, inconsistent: failed, undecided, failed: usage }[status];
}

export function register(program: Command): void {
  const policy = program
    .command("policy")
    .description("check facts against a compliance policy, and analyse the policy")
    .addHelpText(
      "after",
      examples("proviso policy check expenses.policy claims.csv", "proviso policy analyze expenses.policy"),
    );
  const command = (name: string, description: string, ...uses: string[]): Command =>
    policy
      .command(name)
      .description(description)
      .addHelpText("after", examples(...uses.map((use) => `proviso policy ${name} ${use}`)));
  const withSolver = (solved: Command): Command =>
    solved.option("--json", "print the result as JSON").option("--timeout <ms>", "the solver's time limit", positive);

  command("check", "check each row of facts", "expenses.policy claims.csv", "expenses.policy --json < claims.jsonl")
    .argument("<policy>", POLICY)
    .argument("[facts]", "JSON, JSON Lines or CSV, or - for standard input", "-")
    .option("--json", "print a line of JSON for every row")
    .addOption(new Option("--decimal <mark>", "a CSV file's decimal mark, if in doubt").choices(["point", "comma"]))
    .action(check);
  withSolver(command("analyze", "find conflicts, redundant or idle rules, and unused variables", "expenses.policy"))
    .alias("analyse")
    .argument("<policy>", POLICY)
    .action((file: string, flags: Flags) => solving(() => analyze(file, flags)));
  withSolver(command("compare", "show facts that one policy allows and another does not", "old.policy new.policy"))
    .argument("<first>", POLICY)
    .argument("<second>", "another")
    .action((first: string, second: string, flags: Flags) => solving(() => compare(first, second, flags)));
  command("smt", "print the policy as an SMT-LIB script with named rules", "expenses.policy | z3 -in")
    .argument("<policy>", POLICY)
    .action(async (file: string) => void process.stdout.write((await load(file)).toSmtLib()));
  command("format", "print the policy in the rule language, tidily", "bedrock.json", "expenses.policy --json")
    .argument("<policy>", POLICY)
    .option("--json", "print Proviso's JSON instead")
    .action(async (file: string, flags: Flags) => {
      if (flags.json) printJson(await load(file));
      else process.stdout.write(await readPolicy(file, CompliancePolicy.format));
    });
  withProviderFlags(
    withSolver(command("formalise", "turn prose into a policy", "handbook.txt --provider anthropic > handbook.policy")),
  )
    .alias("formalize")
    .argument("[text]", "a file of prose, or - for standard input", "-")
    .action((file: string, flags: Flags & ProviderFlags) => solving(() => formaliseFile(file, flags)));
}
