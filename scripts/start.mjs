// npm start [-- --port N] [-- --quick]: sets up, builds and serves the playground.
import { parseArgs } from "node:util";
import { run } from "./lib/run.mjs";
import { serve } from "./lib/serve.mjs";
import { SITE } from "./lib/site.mjs";

const USUAL_PORT = 8080;

const { values } = parseArgs({ options: { quick: { type: "boolean" }, port: { type: "string" } } });
const asked = values.port ?? process.env.PORT;
console.log("Building the playground. The first build takes a few minutes.");
run(process.execPath, "scripts/build.mjs", ...(values.quick ? ["--quick"] : []));
try {
  // Saved work belongs to an origin, so the port changes only when it has to.
  const { url } = await serve(SITE, { port: Number(asked ?? USUAL_PORT) }).catch((error) =>
    asked === undefined ? serve(SITE) : Promise.reject(error),
  );
  console.log(`The playground is at ${url}`);
} catch (error) {
  console.error(`Cannot serve on port ${asked}: ${error.message}`);
  process.exitCode = 2;
}
