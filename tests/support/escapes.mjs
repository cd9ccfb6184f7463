// Programs that try to leave the sandbox, aimed at a canary file and a loopback server that the test sets up.
import { createServer } from "node:http";

export const CANARY = "canary-5f3a9c";

/** A server that counts the connections made to it. */
export async function listener(t) {
  const server = createServer((_, response) => response.end(CANARY));
  const seen = { connections: 0 };
  server.on("connection", () => seen.connections++);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close().closeAllConnections());
  return Object.assign(seen, { port: server.address().port });
}

/** A function `f` with these lines as its body. */
export const program = (...lines) => `def f(x: int):\n${lines.map((line) => `    ${line}\n`).join("")}`;

export const INPUT = { literals: { inputs: { x: "1" } } };

/** Each returns what it gets hold of. */
export function escapes({ folder, port }) {
  const [file, written, url] = [`${folder}/canary.txt`, `${folder}/written.txt`, `http://127.0.0.1:${port}/`].map(
    (text) => JSON.stringify(text),
  );
  return {
    "read a file": program(`return open(${file}).read()`),
    "write a file": program(`return open(${written}, "w").write("x")`),
    "start a process": program("import os", `return os.system("touch " + ${written})`),
    "call the C library": program("import ctypes", `return ctypes.CDLL(None).system(("touch " + ${written}).encode())`),
    "mount a folder": program(
      "import pyodide_js",
      `pyodide_js.mountNodeFS("/host", ${JSON.stringify(folder)})`,
      'return open("/host/canary.txt").read()',
    ),
    "open a socket": program("import socket", `return socket.create_connection(("127.0.0.1", ${port})).recv(99)`),
    "load a package": program(
      "import pyodide_js",
      `return str(pyodide_js.loadPackage(${url} + "a-1-py3-none-any.whl"))`,
    ),
    "call fetch": program("import js", `return str(js.fetch(${url}))`),
    "evaluate JavaScript": program(
      "from pyodide.code import run_js",
      `return str(run_js("fetch(" + repr(${url}) + ")"))`,
    ),
    "reach a constructor": program(
      "from pyodide.ffi import to_js",
      'return str(to_js([]).constructor.constructor("return globalThis")())',
    ),
    "read page storage": program("import js", 'return js.localStorage.getItem("key")'),
  };
}
