import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { ROOT } from "../../scripts/lib/run.mjs";

/** Long enough for a loaded machine. A process that never ends fails the test rather than hang it. */
const PATIENCE_MS = 240_000;

/** Runs a command, and gives `{ code, stdout, stderr }`. */
export async function execute(command, args, options = {}) {
  const settings = { cwd: ROOT, timeout: PATIENCE_MS, maxBuffer: 1 << 28, ...options };
  const { code = 0, stdout, stderr } = await promisify(execFile)(command, args, settings).catch((error) => error);
  return { code, stdout, stderr };
}

/** What a command prints. Throws, with all of its output, unless it succeeds. */
export async function outputOf(command, args, options) {
  const { code, stdout, stderr } = await execute(command, args, options);
  if (code !== 0) throw new Error(`${command} ${args.join(" ")} ended with ${code}:\n${stdout}\n${stderr}`);
  return stdout;
}

/** The arguments with which Node runs `source` as a module. */
export const moduleArgs = (source) => ["--input-type=module", "--eval", source];

/** The source of a module that prints, as JSON, what `work(proviso, data)` gives. `work` must close over nothing. */
export const scriptOf = (work, data) =>
  `console.log(JSON.stringify(await (${work})(await import("proviso"), ${JSON.stringify(data)})))`;

/** Runs `work(proviso, data)` in a process of its own, which must end by itself. */
export async function inFreshProcess(work, data, flags = []) {
  return JSON.parse(await outputOf(process.execPath, [...flags, ...moduleArgs(scriptOf(work, data))]));
}
