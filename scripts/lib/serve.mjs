// A plain static host on loopback: no special headers, as the playground must need none.
import { createReadStream, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";

/** @type {Record<string, string>} */
const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".mjs": "text/javascript",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/**
 * Serves `folder` under the path `base`.
 * @param {string} folder
 * @param {{ port?: number, base?: string }} options
 * @returns {Promise<{ url: string, close: () => void }>}
 */
export function serve(folder, { port = 0, base = "/" } = {}) {
  const server = createServer((request, response) => {
    // Parsing drops `..`, and the path stays percent-encoded, so it cannot leave the folder.
    const { pathname } = new URL(`http://localhost${request.url}`);
    const file = join(folder, pathname.slice(base.length), pathname.endsWith("/") ? "index.html" : "");
    const stats = pathname.startsWith(base) ? statSync(file, { throwIfNoEntry: false }) : undefined;
    if (!stats?.isFile()) return response.writeHead(404).end();
    const etag = `"${stats.size}-${stats.mtimeMs}"`;
    if (request.headers["if-none-match"] === etag) return response.writeHead(304).end();
    const type = TYPES[extname(file)] ?? "application/octet-stream";
    response.writeHead(200, { "content-type": type, "content-length": stats.size, etag });
    createReadStream(file).pipe(response);
  });
  const close = () => server.close().closeAllConnections();
  return new Promise((resolve, reject) => {
    server
      .on("error", reject)
      .listen(port, "127.0.0.1", () => resolve({ url: `http://localhost:${server.address().port}${base}`, close }));
  });
}
