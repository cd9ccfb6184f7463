// The examples of docs/subset.md.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { parseSpec, verify } from "proviso";
import { replays, startOracle } from "./differential/oracle.mjs";

const page = readFileSync(new URL("../docs/subset.md", import.meta.url), "utf8");
const examples = [...page.matchAll(/```toml\n(.*?)```\s*```python\n(.*?)```/gs)];
const refusals = [
  ...page
    .split("## Outside the subset")[1]
    .split("\n## ")[0]
    .matchAll(/^\| (.+?) \| `(.+?)` \|/gm),
];
const options = { timeoutMs: 60_000 };
const oracle = startOracle();
after(() => oracle.close());

test("every block of Python on the page is an example", () => {
  assert.equal(examples.length, page.split("```python").length - 1);
  assert.ok(examples.length > 0 && refusals.length > 0);
});

for (const [, toml, code] of examples) {
  test(`${/^(?:def|class) (\w+)/m.exec(code)[1]} is proved, and its broken twin refuted`, async () => {
    const spec = parseSpec(toml);
    assert.equal((await verify(code, spec, options)).status, "verified");
    const twin = code.replace(/\S.* {2}# broken: /, "");
    const result = await verify(twin, spec, options);
    assert.equal(result.status, "counterexample");
    assert.ok(await replays(oracle, { code: twin, spec }, result));
  });
}

for (const [, construct, example] of refusals) {
  test(`refused: ${construct}`, async () => {
    const { status, diagnostics } = await verify(`def f(x: int, xs: list[int]):\n    ${example}\n`, {}, options);
    assert.equal(status, "encoding_error");
    assert.equal(diagnostics[0].code, "unsupported");
  });
}
