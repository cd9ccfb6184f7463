import { createReadStream } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { InvalidArgumentError } from "commander";
import { describe } from "../engine/protocol.js";

export const EXIT = { passed: 0, failed: 1, usage: 2, undecided: 3 } as const;

const FILE_LIMIT_MIB = 64;

/** A file's text, or standard input's for `-`. */
export async function readText(path: string): Promise<string> {
  const name = path === "-" ? "standard input" : path;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      size += chunk.length;
      if (size > FILE_LIMIT_MIB << 20) break;
      chunks.push(chunk);
    }
  } catch (error) {
    const [, reason = describe(error)] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
    throw new Error(`cannot read ${name}: ${reason}`, { cause: error });
  }
  if (size > FILE_LIMIT_MIB << 20) throw new Error(`${name} is larger than ${FILE_LIMIT_MIB} MiB`);
  return Buffer.concat(chunks).toString();
}

export const usesColour = (): boolean => process.stdout.isTTY === true && process.stdout.hasColors();

export const printJson = (value: unknown): void => console.log(JSON.stringify(value, null, 2));

/** For an option that may be given several times. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function positive(value: string): number {
  if (!(Number(value) > 0)) throw new InvalidArgumentError("It must be a number above 0.");
  return Number(value);
}

export const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  $ ${line}`).join("\n")}`;
