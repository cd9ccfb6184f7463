// Whole processes, from start to exit, with the files in the system's cache.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getProblem } from "proviso";
import { peerPython } from "../scripts/lib/peers.mjs";
import { ROOT } from "../scripts/lib/run.mjs";
import { ROUND_UP } from "../tests/support/cases.mjs";
import { CLI } from "../tests/support/cli.mjs";
import { processMs } from "./lib/measure.mjs";
import { VERITY, verityCases } from "./peers/verity.mjs";

const node = process.execPath;
const [POLICY, FACTS] = ["policy", "json"].map((ending) => join(ROOT, `examples/policies/expenses.${ending}`));

/**
 * One of Verity's programs, in both tools.
 * @param {string} name
 * @param {ReturnType<typeof verityCases>[number]} program
 * @param {string} folder
 */
async function verdict(name, { id, code, spec, holds }, folder) {
  const file = join(folder, "spec.json");
  writeFileSync(file, JSON.stringify(spec));
  const value = await processMs([node, CLI, "verify", "-", "--spec", file], { input: code, code: holds ? 0 : 1 });
  return {
    name,
    value,
    unit: "ms",
    peer: { name: "Verity", value: await processMs([peerPython(), VERITY, "check", id]) },
  };
}

export default async function () {
  const programs = verityCases();
  const [buggy] = programs.filter(({ holds }) => !holds);
  const [right] = programs.filter(({ holds }) => holds);
  const hard = { input: ROUND_UP.right };
  const mend = { input: getProblem("RL-001").buggy };
  const folder = mkdtempSync(join(tmpdir(), "proviso-"));
  try {
    return [
      { name: "Node, doing nothing", value: await processMs([node, "-e", ""]), unit: "ms" },
      { name: "importing the package", value: await processMs([node, "-e", 'import("proviso")']), unit: "ms" },
      { name: "--help", value: await processMs([node, CLI, "--help"]), unit: "ms" },
      await verdict("a counterexample", buggy, folder),
      await verdict("a proof", right, folder),
      {
        name: "a proof that needs Z3",
        value: await processMs([node, CLI, "verify", "--ensures", ROUND_UP.spec.ensures], hard),
        unit: "ms",
      },
      { name: "a repair", value: await processMs([node, CLI, "repair", "--spec", "RL-001"], mend), unit: "ms" },
      {
        name: "a policy verdict",
        value: await processMs([node, CLI, "policy", "check", POLICY, FACTS], { code: 1 }),
        unit: "ms",
      },
      { name: "a policy analysis", value: await processMs([node, CLI, "policy", "analyze", POLICY]), unit: "ms" },
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
