import { platform } from "#worker-platform";
import type { Z3Module } from "../platform/types.js";

export type Solve = (commands: string) => string;

/** One context that lives as long as the worker. It is called synchronously and never asks for a thread. */
export async function startZ3(progress: (fraction: number) => void): Promise<Solve> {
  const [create, module] = await platform.loadZ3(progress);
  const z3 = await new Promise<Z3Module>((resolve, reject) => {
    const instantiateWasm = (
      imports: WebAssembly.Imports,
      ready: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
    ): object => {
      WebAssembly.instantiate(module, imports)
        .then((instance) => ready(instance, module))
        .catch(reject);
      return {};
    };
    create({ instantiateWasm, printErr() {} }).then(resolve, reject);
  });
  const context = z3._Z3_mk_context_rc(z3._Z3_mk_config());
  z3._set_noop_error_handler(context);
  const encoder = new TextEncoder();
  return (commands) => {
    const bytes = encoder.encode(`${commands}\0`);
    const text = z3._malloc(bytes.length);
    z3.HEAPU8.set(bytes, text);
    const reply = z3.UTF8ToString(z3._Z3_eval_smtlib2_string(context, text));
    z3._free(text);
    return reply;
  };
}
