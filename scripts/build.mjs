// npm run build [-- --quick] [-- --package]: the package into pkg/dist, and the playground into dist.
import { parseArgs } from "node:util";
import { buildPackage } from "./lib/package.mjs";
import { setUp } from "./lib/setup.mjs";
import { buildSite } from "./lib/site.mjs";

const { values } = parseArgs({ options: { quick: { type: "boolean" }, package: { type: "boolean" } } });
const isQuick = values.quick === true;
setUp();
await buildPackage({ isQuick });
if (!values.package) await buildSite({ isQuick });
