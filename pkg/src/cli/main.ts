#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { describe } from "../engine/protocol.js";
import * as gate from "./gate.js";
import { EXIT } from "./io.js";
import * as mcp from "./mcp.js";
import * as policy from "./policy.js";
import * as problems from "./problems.js";
import * as repair from "./repair.js";
import * as verify from "./verify.js";

/** Set by the build. */
declare const VERSION: string;

const program = new Command("proviso")
  .description("Proves AI-written Python correct, or shows the input that breaks it.")
  .version(VERSION)
  .enablePositionalOptions()
  .exitOverride()
  .addHelpText(
    "afterAll",
    "\nExit codes: 0 proved or compliant, 1 refuted or violated, 2 bad usage or input, 3 undecided.",
  );
for (const command of [verify, repair, gate, policy, problems, mcp]) command.register(program);

// A reader that leaves early, as `head` does, must not turn the verdict's exit code into a crash.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  // Commander has printed its own message.
  if (!(error instanceof CommanderError)) console.error(`proviso: ${describe(error)}`);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.passed : EXIT.usage;
}
