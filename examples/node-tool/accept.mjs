// Accepts generated Python only when it is proved, and mends it when a small edit is enough.
//   node accept.mjs discount.py
import { readFile } from "node:fs/promises";
import { formatResult, repair, verify } from "proviso";

const spec = {
  requires: "cents >= 0 and 0 <= percent <= 100",
  ensures: {
    never_negative: "result >= 0",
    never_dearer: "result <= cents",
    exact: "0 <= 100 * result - cents * (100 - percent) < 100",
  },
};

const file = process.argv[2] ?? new URL("discount.py", import.meta.url);
const code = await readFile(file, "utf8");
const result = await verify(code, spec);
console.error(formatResult(result));

const accepted = result.status === "verified" ? code : (await repair(code, spec)).code;
if (accepted) process.stdout.write(accepted);
else process.exitCode = 1;
