import { readFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { InvalidArgumentError } from "commander";

export const EXIT = { passed: 0, failed: 1, usage: 2, undecided: 3 } as const;

/** A file's text, or standard input's for `-`. */
export function readText(path: string): Promise<string> {
  return path === "-" ? text(process.stdin) : readFile(path, "utf8");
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
