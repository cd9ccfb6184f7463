// npm run build [-- --quick] [-- --package]: the package into pkg/dist, and the playground into dist.
import { parseArgs } from "node:util";
import { buildPackage } from "./lib/package.mjs";
import { setUp } from "./lib/setup.mjs";

const { values } = parseArgs({ options: { quick: { type: "boolean" }, package: { type: "boolean" } } });
setUp();
await buildPackage({ isQuick: values.quick === true });
