import { readFile, writeFile } from "node:fs/promises";
import type { Command } from "commander";
import { core } from "../core.js";
import type { RepairResult, Spec } from "../generated/core.js";
import { generateFeedback, repair } from "../repair.js";
import { formatResult } from "../verify.js";
import { type ContractFlags, readContract, withContractFlags } from "./contract.js";
import { EXIT, examples, printJson, readText, usesColour } from "./io.js";

interface Flags extends ContractFlags {
  write?: boolean;
}

/** Replaces `code` in the file, unless that would lose something else that the file holds. */
async function save(file: string, code: string, repaired: string): Promise<void> {
  if (!(await readFile(file)).equals(Buffer.from(code))) {
    throw new Error(`${file} was not written: it has changed since it was read, or it is not UTF-8`);
  }
  await writeFile(file, repaired);
}

/** The diff goes to standard output, where `patch` can read it, and the words to standard error. */
async function print(result: RepairResult, file: string, code: string, spec: Spec, flags: Flags): Promise<void> {
  if (result.status === "repaired") {
    process.stdout.write(result.diff);
    for (const edit of result.edits) console.error(`line ${edit.line}: ${edit.description}`);
    const outcome = flags.write ? `wrote ${file}` : "apply it with --write";
    console.error(result.edits.length === 0 ? result.message : `repaired: ${result.message}; ${outcome}`);
    return;
  }
  const feedback = result.original.counterexample && (await generateFeedback(code, result.original, spec));
  console.error(feedback ? feedback.text : formatResult(result.original, { file, colour: usesColour() }));
  console.error(`not repaired: ${result.message}`);
}

export function register(program: Command): void {
  withContractFlags(program.command("repair"))
    .description("find small edits after which Python code is verified, and print them as a diff")
    .argument("[file]", "a Python file, or - for standard input", "-")
    .option("--write", "apply the edits to the file")
    .addHelpText(
      "after",
      examples(
        'proviso repair clamp.py --requires "lo <= hi" --ensures "lo <= result <= hi"',
        "proviso repair bucket.py --spec bucket.toml --write",
      ),
    )
    .action(async (file: string, flags: Flags) => {
      if (flags.write && file === "-") throw new Error("--write needs a file, not standard input");
      const [code, spec] = [await readText(file), await readContract(flags)];
      const result = await repair(code, spec, { timeoutMs: flags.timeout, file });
      if (flags.write && result.code && result.edits.length > 0) await save(file, code, result.code);
      if (flags.json) printJson(result);
      else await print(result, file, code, spec, flags);
      process.exitCode = result.status === "repaired" ? EXIT.passed : core().exitCode(result.original);
    });
}
