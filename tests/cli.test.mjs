import assert from "node:assert/strict";
import { test } from "node:test";
import { CLAMP, FERMAT } from "./support/cases.mjs";
import { proviso, scratch } from "./support/cli.mjs";

const FLAGS = ["--requires", "lo <= hi", "--ensures", "lo <= result <= hi", "--timeout", "60000"];

test("the exit code is the verdict", async (t) => {
  const cwd = scratch(t, {
    "right.py": CLAMP.right,
    "wrong.py": CLAMP.wrong,
    "bad.py": "def (",
    "hard.py": FERMAT.code,
  });
  const right = await proviso(["verify", "right.py", ...FLAGS], { cwd });
  assert.deepEqual([right.code, right.stderr], [0, ""]);
  assert.match(right.stdout, /verified/);
  const wrong = await proviso(["verify", "wrong.py", ...FLAGS], { cwd });
  assert.equal(wrong.code, 1);
  assert.match(wrong.stdout, /lo <= result <= hi/);
  assert.ok(!wrong.stdout.includes("\u001b"), "a pipe gets no colour");
  const bad = await proviso(["verify", "bad.py"], { cwd });
  assert.equal(bad.code, 2);
  assert.match(bad.stdout, /bad\.py:1:5/);
  const { requires, ensures } = FERMAT.spec;
  const hard = await proviso(["verify", "hard.py", "--requires", requires, "--ensures", ensures, "--timeout", "100"], {
    cwd,
  });
  assert.equal(hard.code, 3);
});

test("code comes from standard input, the spec from a file, and flags add to the spec", async (t) => {
  const cwd = scratch(t, {
    "a.toml": 'requires = "lo <= hi"\nensures.low = "lo <= result"\n',
    "a.json": JSON.stringify(CLAMP.spec),
  });
  const answer = async (...flags) =>
    JSON.parse(
      (await proviso(["verify", "-", "--json", "--timeout", "60000", ...flags], { cwd, input: CLAMP.wrong })).stdout,
    );
  assert.equal((await answer("--spec", "a.json")).propertyViolated.name, "in_range");
  assert.equal((await answer("--spec", "a.toml")).status, "verified");
  assert.equal(
    (await answer("--spec", "a.toml", "--ensures", "result <= hi")).propertyViolated.formula,
    "result <= hi",
  );
});

test("bad usage exits with 2 and one message", async (t) => {
  const cwd = scratch(t, { "a.py": CLAMP.right, "a.toml": "ensures = result" });
  const mistakes = [
    [[], /Usage/],
    [["verfy"], /no command.*`verfy`/],
    [["verify", "missing.py"], /no such file.*missing\.py/],
    [["verify", "a.py", "--spec", "."], /cannot read \.: .*directory/],
    [["verify", "a.py", "--spec", "a.toml"], /not valid TOML/],
    [["verify", "a.py", "--timeout", "soon"], /above 0/],
    [["verify", "a.py", "--ensure", "True"], /Did you mean --ensures/],
  ];
  for (const [args, message] of mistakes) {
    const { code, stderr } = await proviso(args, { cwd });
    assert.equal(code, 2, args.join(" "));
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /\n\s+at /);
  }
});

test("every command has help with examples", async () => {
  const seen = [];
  async function visit(path) {
    const { code, stdout } = await proviso([...path, "--help"]);
    assert.equal(code, 0);
    assert.match(stdout, /Examples:\n {2}\$ .*proviso /, `proviso ${path.join(" ")}`);
    seen.push(path.join(" "));
    const listed = stdout.match(/^Commands:\n(.*?)\n\n/ms)?.[1] ?? "";
    for (const name of listed.match(/(?<=^ {2})[a-z][\w-]*/gm) ?? []) if (name !== "help") await visit([...path, name]);
  }
  await visit([]);
  assert.ok(seen.includes("verify") && seen.includes("mcp"), seen.join());
  assert.match((await proviso(["--version"])).stdout, /^\d+\.\d+\.\d+\n$/);
});
