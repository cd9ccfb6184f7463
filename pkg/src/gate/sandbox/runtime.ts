/** CPython behind the seal. Every batch starts from a copy of its clean memory, so no program can touch the next. */

import type { loadPyodide } from "pyodide";
import harness from "./harness.py";
import { type Batch, type FromSandbox, IMPORT_MS } from "./protocol.js";
import { Seal, Stopped } from "./seal.js";

/** Set by the build: Pyodide's lock file, with no package in it. */
declare const PYODIDE_LOCK: string;

const REPLY_LIMIT = 64 * 1024;
/** A batch ends once this many of its runs had to be stopped. */
const STOP_LIMIT = 5;
/** The seal stops most runs at their limit; the host ends the rest this much later. */
const OVERRUN_MS = 100;
/** WebAssembly never gives memory back, so a sandbox that has grown past this is replaced. */
const SPENT_BYTES = 256 * 2 ** 20;

/** The parts of Pyodide's Emscripten module that are used. Through the C API, a call needs no JavaScript bridge. */
interface CPython {
  HEAPU8: Uint8Array;
  FS: { streams: (object | null)[]; close(stream: object): void };
  stackSave(): number;
  stackRestore(pointer: number): void;
  stringToNewUTF8(text: string): number;
  UTF8ToString(pointer: number, limit: number): string;
  _free(pointer: number): void;
  _Py_DecRef(object: number): void;
  _PyImport_AddModule(name: number): number;
  _PyObject_CallOneArg(callee: number, argument: number): number;
  _PyObject_GetAttrString(object: number, name: number): number;
  _PyUnicode_AsUTF8(object: number): number;
  _PyUnicode_FromString(text: number): number;
}

interface Settings {
  instantiateWasm(imports: { env: Record<string, unknown> }, done: unknown): unknown;
}

/** Pyodide's two modules, and where its other files are read from. */
export interface PyodideFiles {
  loadPyodide: typeof loadPyodide;
  createModule(settings: Settings): Promise<CPython>;
  indexURL: string;
}

/** What the sandbox's process or worker provides. */
export interface SandboxHost {
  load(): Promise<PyodideFiles>;
  /** Removes what only loading needed. */
  lockDown(): void;
  post(message: FromSandbox): void;
  /** Does `work`, and throws `Stopped` if it goes on for too long and the platform can end it. */
  within(limitMs: number, work: () => number): number;
}

type EntryPoint = "prepare" | "load" | "run";

class Interpreter {
  readonly #entryPoints: Record<EntryPoint, number>;
  readonly #stack: number;
  readonly #openFiles: number;
  #clean: Uint8Array;

  constructor(
    readonly python: CPython,
    readonly seal: Seal,
    readonly host: SandboxHost,
  ) {
    const main = python._PyImport_AddModule(python.stringToNewUTF8("__main__"));
    const find = (name: EntryPoint): number => python._PyObject_GetAttrString(main, python.stringToNewUTF8(name));
    this.#entryPoints = { prepare: find("prepare"), load: find("load"), run: find("run") };
    this.#stack = python.stackSave();
    this.#openFiles = python.FS.streams.findLastIndex(Boolean) + 1;
    this.#clean = python.HEAPU8.slice();
    seal.isClosed = true;
  }

  #call(name: EntryPoint, text: string, limitMs: number): string {
    const { python } = this;
    this.seal.deadline = performance.now() + limitMs;
    const bytes = python.stringToNewUTF8(text);
    const argument = python._PyUnicode_FromString(bytes);
    const result = this.host.within(limitMs + OVERRUN_MS, () =>
      python._PyObject_CallOneArg(this.#entryPoints[name], argument),
    );
    if (!result) throw new Stopped("unknown", "CPython could not load the code or its spec");
    const reply = python.UTF8ToString(python._PyUnicode_AsUTF8(result), REPLY_LIMIT);
    python._free(bytes);
    python._Py_DecRef(argument);
    python._Py_DecRef(result);
    return reply;
  }

  restore(): void {
    const { python } = this;
    python.HEAPU8.set(this.#clean);
    python.HEAPU8.fill(0, this.#clean.length);
    python.stackRestore(this.#stack);
    for (const stream of python.FS.streams.slice(this.#openFiles)) if (stream) python.FS.close(stream);
  }

  /** The standard modules that a program imports become part of the clean memory, and are paid for once. */
  importModules(setUp: string): void {
    try {
      if (this.#call("prepare", setUp, IMPORT_MS) === "true") this.#clean = this.python.HEAPU8.slice();
    } catch {
      // The program's own import will stop in the same way, and be reported.
      this.restore();
    }
  }

  /** Parts of the library import others on first use. A run that was slow for that has another go, with more time. */
  #runOne({ setUp, runMs, batchMs }: Batch, input: string): string {
    this.seal.hasOpened = false;
    try {
      return this.#call("run", input, runMs);
    } catch (error) {
      if (!(error instanceof Stopped && error.outcome === "too_slow" && this.seal.hasOpened && batchMs > runMs))
        throw error;
      this.restore();
      this.#call("load", setUp, IMPORT_MS);
      return this.#call("run", input, batchMs);
    }
  }

  /** Leaves the memory as the program left it. */
  *run(batch: Batch): Generator<string> {
    const { setUp, inputs, batchMs } = batch;
    const [end, { isTest }] = [performance.now() + batchMs, JSON.parse(setUp)];
    let [isLoaded, stops] = [false, 0];
    for (const input of inputs) {
      try {
        if (!isLoaded) this.#call("load", setUp, IMPORT_MS);
        isLoaded = true;
        const reply = this.#runOne(batch, input);
        yield reply;
        if (isTest && reply.startsWith('{"outcome": "violated"')) return;
      } catch (error) {
        const { outcome, message } =
          error instanceof Stopped ? error : new Stopped("unknown", `CPython crashed: ${error}`);
        yield JSON.stringify({ outcome, message });
        if (++stops === STOP_LIMIT) return;
        this.restore();
        isLoaded = false;
      }
      if (performance.now() > end) return;
    }
  }
}

async function start(host: SandboxHost): Promise<Interpreter> {
  const { loadPyodide, createModule, indexURL } = await host.load();
  // Pyodide's finalizers would call into CPython between runs, about objects from before a restore.
  Object.assign(globalThis, {
    FinalizationRegistry: class {
      register(): void {}
      unregister(): void {}
    },
  });
  const seal = new Seal();
  let python: Promise<CPython> | undefined;
  const createPyodideModule = (settings: Settings): Promise<CPython> => {
    const { instantiateWasm } = settings;
    settings.instantiateWasm = (imports, done) => {
      seal.guard(imports.env);
      return instantiateWasm(imports, done);
    };
    python = createModule(settings);
    return python;
  };
  const silence = { stdin: () => null, stdout() {}, stderr() {} };
  const options = {
    indexURL,
    lockFileContents: PYODIDE_LOCK,
    jsglobals: Object.create(null),
    env: { PYTHONHASHSEED: "0" },
    createPyodideModule,
    ...silence,
  };
  // Pyodide's type for a module is its own, whole; the name of the executable would tell of the host.
  const pyodide = await loadPyodide({ ...options, _sysExecutable: "python" } as unknown as Parameters<
    typeof loadPyodide
  >[0]);
  pyodide.runPython(harness);
  // Only with a buffer does CPython poll for signals, which is how the seal keeps time.
  pyodide.setInterruptBuffer(new Uint8Array(1));
  return new Interpreter((await python) as CPython, seal, host);
}

/** Starts CPython, and gives the handler of batches. */
export function serveBatches(host: SandboxHost): (batch: Batch) => Promise<void> {
  const starting = start(host).then(
    (interpreter) => {
      host.lockDown();
      host.post({ type: "started" });
      return interpreter;
    },
    (error) => host.post({ type: "failed", message: `CPython could not be loaded: ${error?.message ?? error}` }),
  );
  return async (batch) => {
    const interpreter = await starting;
    if (!interpreter) return;
    interpreter.importModules(batch.setUp);
    host.post({ type: "running" });
    for (const reply of interpreter.run(batch)) host.post({ type: "reply", reply });
    host.post({ type: "done", isSpent: interpreter.python.HEAPU8.length > SPENT_BYTES });
    interpreter.restore();
  };
}
