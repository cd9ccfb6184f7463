import { spawn } from "node:child_process";
import { sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Thread, ThreadEvents } from "../../platform/types.js";
import type { FromSandbox } from "./protocol.js";

/** The outer wall: a process with no environment, that may read only its own files and start nothing. */
export function spawnSandbox(events: ThreadEvents<FromSandbox>): Thread {
  const [entry, assets] = ["./sandbox.js", "../assets/pyodide"].map((path) =>
    fileURLToPath(new URL(path, import.meta.url)),
  );
  const flags = [
    process.allowedNodeEnvironmentFlags.has("--permission") ? "--permission" : "--experimental-permission",
    `--allow-fs-read=${entry}`,
    `--allow-fs-read=${assets}${sep}*`,
    "--disallow-code-generation-from-strings",
    "--max-old-space-size=256",
  ];
  // Inside Electron, the executable is Node only when told so.
  const env = process.versions.electron ? { ELECTRON_RUN_AS_NODE: "1" } : {};
  const child = spawn(process.execPath, [...flags, entry], {
    env,
    cwd: assets,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  const stop = (): void => void child.kill("SIGKILL");
  process.on("exit", stop);
  child.on("message", (message) => events.message(message as FromSandbox));
  child.on("error", (error) => events.crash(error.message));
  child.on("exit", () => {
    process.off("exit", stop);
    events.crash("the sandbox's process ended");
  });
  return {
    post: (message) => void child.send(message as object),
    hold(isBusy) {
      for (const handle of [child, child.channel]) handle?.[isBusy ? "ref" : "unref"]();
    },
    stop,
  };
}
