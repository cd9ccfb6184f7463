import { readdir, stat } from "node:fs/promises";
import { isAbsolute, join, relative, sep } from "node:path";
import type { ProjectFile } from "../generated/core.js";
import { readText } from "./io.js";

/** Folders that hold other people's code or none. */
const FOREIGN = /^(\..*|__pycache__|node_modules|site-packages)$/;

export const isFolder = async (path: string): Promise<boolean> => path !== "-" && (await stat(path)).isDirectory();

/** Links to folders are not followed, since they may lead in a circle. */
async function* pythonFiles(folder: string): AsyncGenerator<string> {
  const entries = await readdir(folder, { withFileTypes: true });
  if (entries.some(({ name }) => name === "pyvenv.cfg")) return;
  for (const entry of entries) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) yield* FOREIGN.test(entry.name) ? [] : pythonFiles(path);
    else if (/^[^.].*\.py$/i.test(entry.name)) yield path;
  }
}

/** From the working folder where it is inside, as code scanning wants it. */
function display(path: string): string {
  const inside = relative(".", path);
  return (inside.startsWith("..") || isAbsolute(inside) ? path : inside).replaceAll(sep, "/");
}

/** The files that are named, and the Python files under the folders that are, each once. */
export async function readSources(paths: string[]): Promise<ProjectFile[]> {
  const files = new Map<string, ProjectFile>();
  for (const given of paths) {
    const always = !(await isFolder(given));
    for await (const found of always ? [given] : pythonFiles(given)) {
      const path = display(found);
      if (always || !files.has(path)) files.set(path, { path, code: await readText(found), always });
    }
  }
  return [...files.values()];
}
