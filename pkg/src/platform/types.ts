/** What differs between Node and browsers. `#platform` and `#worker-platform` each resolve to one of the two. */

export interface Thread {
  post(message: unknown): void;
  /** Whether the thread keeps the process alive. */
  hold(isBusy: boolean): void;
  stop(): void;
}

export interface ThreadEvents<Message> {
  message(message: Message): void;
  crash(message: string): void;
}

export interface Platform {
  /** The Rust core, compiled once. */
  coreModule(): WebAssembly.Module;
  spawnEngine<Message>(events: ThreadEvents<Message>): Thread;
  cores(): number;
}

/** The parts of Z3's Emscripten module that are used. */
export interface Z3Module {
  HEAPU8: Uint8Array;
  UTF8ToString(pointer: number): string;
  _malloc(size: number): number;
  _free(pointer: number): void;
  _set_noop_error_handler(context: number): void;
  _Z3_mk_config(): number;
  _Z3_mk_context_rc(config: number): number;
  _Z3_eval_smtlib2_string(context: number, text: number): number;
}

export type Z3Factory = (options: object) => Promise<Z3Module>;

export interface WorkerPlatform {
  listen<Message>(handle: (message: Message) => void): void;
  post(message: unknown): void;
  /** `progress` gets the fraction downloaded. */
  loadZ3(progress: (fraction: number) => void): Promise<[Z3Factory, WebAssembly.Module]>;
}
