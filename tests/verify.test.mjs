// What `verify` answers, and how it reads code and specs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { encodeMethod, formatResult, parseSpec, verify } from "proviso";
import { peerPython } from "../scripts/lib/peers.mjs";
import { CLAMP, TRAPS } from "./support/cases.mjs";

const check = (code, spec, options) => verify(code, spec, { timeoutMs: 60_000, ...options });
const IDENTITY = "def f(x: int) -> int:\n    return x\n";
const WITHDRAW = "def withdraw(self, amount: int) -> bool:\n    self.balance -= amount\n    return True\n";
const ACCOUNT = { state: { balance: "int" }, requires: "amount > 0", invariant: { solvent: "self.balance >= 0" } };

test("a proof names its function, properties and assumptions", async () => {
  const result = await check(CLAMP.right, CLAMP.spec);
  assert.equal(result.status, "verified");
  assert.equal(result.function, "clamp");
  assert.deepEqual(
    result.properties.map(({ name, status }) => [name, status]),
    [["in_range", "proved"]],
  );
  assert.deepEqual([result.counterexample, result.propertyViolated, result.diagnostics], [undefined, undefined, []]);
  assert.ok(result.timeMs >= 0);
  const floats = await check("def f(x: float) -> float:\n    return x\n", { ensures: "result == x" });
  assert.match(floats.assumptions.join(), /finite/);
});

test("a counterexample has the smallest inputs, both states and the broken property", async () => {
  const { status, propertyViolated, counterexample } = await check(WITHDRAW, ACCOUNT);
  assert.equal(status, "counterexample");
  assert.deepEqual([propertyViolated.name, propertyViolated.formula], ["solvent", "self.balance >= 0"]);
  const { inputs, preState, postState, output, exception, literals } = counterexample;
  assert.deepEqual([inputs, preState, postState], [{ amount: 1 }, { balance: 0 }, { balance: -1 }]);
  assert.deepEqual([output, exception], [true, undefined]);
  assert.deepEqual(literals, { inputs: { amount: "1" }, state: { balance: "0" } });
});

test("an integer that JavaScript cannot hold comes back whole", async () => {
  const { counterexample } = await check(IDENTITY, { ensures: "result != 3 ** 50 + 1" });
  assert.equal(counterexample.inputs.x, String(3n ** 50n + 1n));
  assert.equal(counterexample.literals.inputs.x, counterexample.inputs.x);
});

test("the first broken property in the spec's order is reported, and allProperties decides each", async () => {
  const spec = { ensures: { same: "result == x", positive: "result > x", negative: "result < x" } };
  assert.equal((await check(IDENTITY, spec)).propertyViolated.name, "positive");
  const { properties } = await check(IDENTITY, spec, { allProperties: true });
  assert.deepEqual(
    properties.map(({ status }) => status),
    ["proved", "broken", "broken"],
  );
});

test("every implicit failure is found, unless the contract rules it out or allows it", async () => {
  const failures = [
    ["ZeroDivisionError", "x: int", "return 1 // x", "x != 0"],
    ["UnboundLocalError", "x: int", "if x > 3:\n        y = 1\n    return y", "x > 3"],
    ["TypeError", "x: int | None", "return x + 1", "x is not None"],
    ["OverflowError", "x: int", "return int(x * 1.0)", "0 <= x < 100"],
    ["AssertionError", "x: int", "assert x != 77777\n    return x", "x < 0"],
    ["IndexError", "x: list[int]", "return x[0]", "len(x) > 0"],
  ];
  for (const [exception, parameter, body, requires] of failures) {
    const code = `def f(${parameter}) -> int:\n    ${body}\n`;
    assert.equal((await check(code, {})).counterexample?.exception, exception);
    assert.equal((await check(code, { requires })).status, "verified", exception);
    // An operation on the wrong type is refuted, but the prover does not follow it into a permitted TypeError.
    const allowed = exception === "TypeError" ? /verified|unknown/ : /verified/;
    assert.match(
      (await check(code, { raises: [exception.replace("UnboundLocal", "Name")] })).status,
      allowed,
      exception,
    );
  }
  assert.equal((await check("def f(x: int) -> int:\n    if x:\n        return x\n", {})).status, "counterexample");
});

test("a precondition that nothing meets is an error", async () => {
  for (const requires of ["False", "x > 1 and x < 2", ["x > 1000000", "x < 1000"], "x * 2 == 7", "1 // (x - x) > 0"]) {
    const { status, diagnostics } = await check(IDENTITY, { requires, ensures: "result == 1" });
    assert.equal(status, "encoding_error", String(requires));
    assert.match(diagnostics[0].message, /precondition/);
  }
  assert.equal(
    (await check(IDENTITY, { requires: "x * 3 + 1 == 987654322", ensures: "result > 5" })).status,
    "verified",
  );
});

test("a faulty spec is an error that names the fault, never a proof", async () => {
  const faults = [
    [{ ensure: "result > x" }, /did you mean `ensures`/],
    [{ ensures: "reslt > x" }, /did you mean `result`/],
    [{ requires: "result > 0" }, /result/],
    [{ ensures: "result >" }, /ensures/],
    [{ ensures: 5 }, /`ensures` is malformed/],
    [{ ensures: (result) => result > 0 }, /ensures/],
    [{ ensures: { positive: (result) => result > 0 } }, /positive/],
    [{ function: "g" }, /`g`/],
    [{ params: { y: "int" } }, /`y`/],
    [{ params: { x: "integer" } }, /integer/],
    [{ raises: ["ValuError"] }, /ValueError/],
    ["result > x", /a spec is an object/],
  ];
  for (const [spec, message] of faults) {
    const result = await check(IDENTITY, spec);
    assert.match(result.status, /_error$/, String(message));
    assert.match(formatResult(result), message);
  }
  await assert.rejects(verify(undefined, {}), TypeError);
});

test("clauses in a Map or a Set are not lost", async () => {
  for (const ensures of [new Map([["grows", "result > x"]]), new Set(["result > x"])])
    assert.equal((await check(IDENTITY, { ensures })).status, "counterexample");
});

test("bad Python is a parse error, and Python outside the subset is named with its line and a way out", async () => {
  const broken = await check("def f(x: int) -> int:\n    return x +\n");
  assert.deepEqual(
    [broken.status, broken.diagnostics[0].code, broken.diagnostics[0].span.line],
    ["parse_error", "syntax", 2],
  );
  const outside = await check("def f(x: int) -> int:\n    y = x\n    yield y\n");
  const [{ code, message, span, help }] = outside.diagnostics;
  assert.deepEqual([outside.status, code, span.line, span.column], ["encoding_error", "unsupported", 3, 5]);
  assert.match(message, /yield|generator/);
  assert.ok(help);
  assert.match(formatResult(outside, { file: "f.py" }), /error\[unsupported\].*--> f\.py:3:5.*\^\^\^.*help: /s);
  for (const empty of ["", "x = 1\n", "Sorry, I cannot help with that."])
    assert.match((await check(empty)).status, /_error$/);
});

test("columns count UTF-16 units, and colour is asked for", async () => {
  const line = '    y = len("😀"); return y // x';
  const result = await check(`def f(x: int) -> int:\n${line}\n`);
  assert.equal(result.diagnostics[0].span.column, line.indexOf("y // x") + 1);
  assert.deepEqual(
    [false, true].map((colour) => formatResult(result, { colour }).includes("\u001b[")),
    [false, true],
  );
});

test("code is read as editors and LLMs give it", async () => {
  const layouts = {
    crlf: (code) => code.replaceAll("\n", "\r\n"),
    cr: (code) => code.replaceAll("\n", "\r"),
    bom: (code) => `\ufeff${code}`,
    tabs: (code) => code.replaceAll("    ", "\t"),
    indented: (code) => code.replace(/^/gm, "    "),
    unterminated: (code) => code.trimEnd(),
    fenced: (code) => `\`\`\`python\n${code}\`\`\``,
    reply: (code) => `Here it is:\n\n\`\`\`Python\n${code}\`\`\`\n\nUse it so:\n\n\`\`\`\nclamp(1, 2, 3)\n\`\`\`\n`,
  };
  const { literals } = (await check(CLAMP.wrong, CLAMP.spec)).counterexample;
  for (const [name, layOut] of Object.entries(layouts)) {
    assert.equal((await check(layOut(CLAMP.right), CLAMP.spec)).status, "verified", name);
    assert.deepEqual((await check(layOut(CLAMP.wrong), CLAMP.spec)).counterexample?.literals, literals, name);
  }
});

test("a spec file is TOML or JSON, however it was saved", () => {
  const toml = 'requires = "lo <= hi"\n\n[ensures]\nin_range = "lo <= result <= hi"\n';
  for (const text of [toml, JSON.stringify(CLAMP.spec, null, "\t")])
    for (const saved of [text, `\ufeff${text}`, `\r\n${text.replaceAll("\n", "\r\n")}`])
      assert.deepEqual(parseSpec(saved), CLAMP.spec);
  for (const empty of ["", "# to do\n"]) assert.throws(() => parseSpec(empty), /the spec is empty/);
  assert.throws(() => parseSpec("ensures = result"), /not valid TOML.*line 1/s);
  assert.throws(() => parseSpec('{ "ensures": }'), /not valid JSON.*line 1/s);
});

test("stock Z3 accepts encodeMethod's script, and agrees about the scalar traps", async () => {
  const z3 = join(dirname(peerPython()), "z3");
  for (const { id, code, spec, truth } of TRAPS.filter((trap) => trap.tier === "scalar")) {
    const reply = execFileSync(z3, ["-in"], {
      input: await encodeMethod(code, spec, { timeoutMs: 60_000 }),
      encoding: "utf8",
    });
    assert.match(reply, truth === "holds" ? /^unsat\s*$/ : /^sat\s*$/, id);
  }
  await assert.rejects(encodeMethod("def (", {}), /error\[syntax\]/);
});
