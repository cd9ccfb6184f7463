/**
 * The sandbox's inner wall. WebAssembly can do nothing but through its imports, so once CPython has started, all but a
 * few harmless ones stop the run. That cuts off JavaScript, and with it files, processes, the network and storage.
 */

import { TOO_SLOW } from "./protocol.js";

type Import = (...args: number[]) => unknown;

export const MEMORY_LIMIT = 512 * 2 ** 20;
const ENOTTY = 59;
/** `O_WRONLY`, `O_RDWR`, `O_CREAT` and `O_TRUNC`. */
const WRITE_FLAGS = 0o1 | 0o2 | 0o100 | 0o1000;

/** The calendar, random bytes, an invented environment, and reading the files in memory that hold the library. */
const HARMLESS = new Set(
  `_PyEM_TrampolineCall_JS emscripten_get_heap_max random_get environ_get environ_sizes_get clock_res_get _tzset_js
  _timegm_js _mktime_js _localtime_js _gmtime_js fd_read fd_pread fd_seek fd_close fd_fdstat_get __syscall_fcntl64
  __syscall_fstat64 __syscall_stat64 __syscall_lstat64 __syscall_newfstatat __syscall_faccessat __syscall_getcwd
  __syscall_getdents64 __syscall_readlinkat _try_fcntl64`.split(/\s+/),
);
/** CPython polls for signals as it runs, and reads a clock as it sleeps. */
const TICKS = new Set([
  "_Py_CheckEmscriptenSignals_Helper",
  "clock_time_get",
  "emscripten_get_now",
  "emscripten_date_now",
]);

/** Thrown through CPython, which cannot catch it. Its memory must then be restored. */
export class Stopped extends Error {
  constructor(
    readonly outcome: "too_slow" | "unknown",
    message: string,
  ) {
    super(message);
  }
}

export class Seal {
  isClosed = false;
  deadline = Number.POSITIVE_INFINITY;
  /** Set whenever a file is opened, which is how the library is imported. */
  hasOpened = false;

  /** Changes `imports` in place, so that the functions that Emscripten links later are guarded too. */
  guard(imports: Record<string, unknown>): void {
    for (const [name, original] of Object.entries(imports)) {
      if (typeof original !== "function" || HARMLESS.has(name)) continue;
      const closed = this.#replacement(name, original as Import);
      const guarded: Import = (...args) => (this.isClosed ? closed(...args) : original(...args));
      imports[name] = Object.assign(guarded, original);
    }
  }

  #replacement(name: string, original: Import): Import {
    const refuse = (what: string): never => {
      throw new Stopped("unknown", `the sandbox stopped the code as it tried to ${what}`);
    };
    if (TICKS.has(name)) {
      return (...args) => {
        if (performance.now() > this.deadline) throw new Stopped(TOO_SLOW.outcome, TOO_SLOW.message);
        return original(...args);
      };
    }
    if (name === "emscripten_resize_heap") {
      return (bytes) =>
        bytes >>> 0 > MEMORY_LIMIT ? refuse(`use more than ${MEMORY_LIMIT >> 20} MB`) : original(bytes);
    }
    if (name === "__syscall_openat") {
      return (...args) => {
        this.hasOpened = true;
        return args[2] & WRITE_FLAGS ? refuse("write a file") : original(...args);
      };
    }
    return name === "__syscall_ioctl" ? () => -ENOTTY : () => refuse(`reach the host (${name})`);
  }
}
