import type { Command } from "commander";
import { core } from "../core.js";
import { encodeMethod, formatResult, verify } from "../verify.js";
import { type ContractFlags, readContract, withContractFlags } from "./contract.js";
import { examples, printJson, readText, usesColour } from "./io.js";

interface Flags extends ContractFlags {
  all?: boolean;
  smt?: boolean;
}

export function register(program: Command): void {
  withContractFlags(program.command("verify"))
    .description("prove that Python code meets its contract, or show an input that breaks it")
    .argument("[file]", "a Python file, or - for standard input", "-")
    .option("--all", "decide every property, not only the first broken one")
    .option("--smt", "print the SMT-LIB script instead of checking it")
    .addHelpText(
      "after",
      examples(
        'proviso verify clamp.py --requires "lo <= hi" --ensures "lo <= result <= hi"',
        "proviso verify bucket.py --spec bucket.toml --json",
      ),
    )
    .action(async (file: string, flags: Flags) => {
      const [code, spec] = [await readText(file), await readContract(flags)];
      if (flags.smt) return void process.stdout.write(await encodeMethod(code, spec));
      const result = await verify(code, spec, { timeoutMs: flags.timeout, allProperties: flags.all });
      if (flags.json) printJson(result);
      else console.log(formatResult(result, { file, colour: usesColour() }));
      process.exitCode = core().exitCode(result);
    });
}
