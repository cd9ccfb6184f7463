import { platform } from "#platform";
import * as bindings from "./generated/core.js";

/** The Rust core on the caller's thread, for the calls that are quick or that wait on others. */
export function core(): typeof bindings {
  bindings.initSync({ module: platform.coreModule() });
  return bindings;
}
