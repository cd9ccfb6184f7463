// Contracts in the source. The expected exceptions are those that icontract 2.7 and deal 4.24 raise.
import assert from "node:assert/strict";
import { test } from "node:test";
import { verify } from "proviso";

const check = (code, spec = {}) => verify(code, spec, { timeoutMs: 60_000 });
const why = (result) => JSON.stringify(result.diagnostics);

/** Each is proved; with `«right|wrong»` read the other way, it breaks this property or raises this exception. */
const TWINS = {
  "icontract on a function": [
    "ensures",
    `import icontract
@icontract.require(lambda hi, lo: lo <= hi, "ordered")
@icontract.ensure(lambda result, lo, hi: lo <= result <= hi)
def clamp(x: int, lo: int, hi: int) -> int:
    return «max(lo, min(x, hi))|min(x, hi)»`,
  ],
  "icontract under other names, with an error of its own": [
    "ValueError",
    `from icontract import require as pre, ensure
@pre(condition=lambda n: n > 0, error=lambda n: ValueError(f"{n}"))
def share(total: int, *, n: int = 2) -> int:
    return total // n
@ensure(lambda result: result >= 0)
def split(k: int) -> int:
    return share(10, n=«abs(k) + 1|abs(k)») + share(4)`,
  ],
  "a snapshot of a copy": [
    "ensures",
    `import icontract
@icontract.snapshot(lambda items: items[:])
@icontract.ensure(lambda OLD, items, x: items == OLD.items + [x])
def push(items: list[int], x: int) -> None:
    items.append(«x|x + 1»)`,
  ],
  "a snapshot that raises though no condition reads it": [
    "ensures",
    `import icontract
@icontract.snapshot(lambda items: «len(items)|items[0]», name="first")
@icontract.ensure(lambda result: result >= 0)
def size(items: list[int]) -> int:
    return len(items)`,
  ],
  "a class under icontract, which may break its invariant between its own calls": [
    "invariant",
    `import icontract
@icontract.invariant(lambda self: self.level >= 0)
class Tank(icontract.DBC):
    def __init__(self):
        self.balance = 0
    @property
    def level(self) -> int:
        return self.balance
    @icontract.require(lambda amount: amount > 0)
    @icontract.snapshot(lambda self: self.balance, name="balance")
    @icontract.ensure(lambda self, amount, OLD: self.balance == OLD.balance + amount)
    def fill(self, amount: int) -> None:
        self.balance += amount
    @icontract.require(lambda self, amount: 0 < amount <= self.balance«| + 1»)
    def drain(self, amount: int) -> None:
        self.balance -= amount + 5
        self.fill(5)`,
  ],
  "an instance whose invariant its user breaks": [
    "ViolationError",
    `import icontract
@icontract.invariant(lambda self: self.n >= 0)
class Count:
    @icontract.require(lambda n: n >= 0)
    def __init__(self, n: int):
        self.n = n
    def get(self) -> int:
        return self.n
@icontract.ensure(lambda result: True)
def use(k: int) -> int:
    count = Count(1)
    count.n = «abs(k)|k»
    return count.get()`,
  ],
  "deal, in its long and short forms": [
    "ensures[1]",
    `import deal
@deal.pre(lambda a, b: b > 0 or "b must be positive")
@deal.post(lambda r: r >= 0, message="no negatives")
@deal.ensure(lambda _: _.result < _.b)
@deal.pure
def rest(a: int, b: int) -> int:
    return a % «b|(b + 1)»`,
  ],
  "a string from deal's condition is a failure": [
    "ensures",
    `import deal
@deal.post(lambda result: True if result >= 0 else "negative")
def size(x: int) -> int:
    return «abs(x)|x»`,
  ],
  "a call that breaks deal's precondition": [
    "PreContractError",
    `import deal
@deal.pre(lambda x: x >= 0)
def same(x: int) -> int:
    return x
@deal.safe
def use(x: int) -> int:
    return same(«x * x|x»)`,
  ],
  "deal's lambda has no default of its own": [
    "TypeError",
    `import deal
@deal.pre(lambda x«=1|»: x >= 0)
def same(x: int = 1) -> int:
    return x
@deal.safe
def use() -> int:
    return same()`,
  ],
  "deal's list of exceptions": [
    "ZeroDivisionError",
    `import deal
@deal.raises(«ZeroDivisionError|ValueError»)
def ratio(a: int, b: int) -> int:
    return a // b`,
  ],
  "deal's invariant, which is checked at every store": [
    "InvContractError",
    `import deal
@deal.inv(lambda box: box.n >= 0)
class Box:
    def __init__(self):
        self.n = 0
    def touch(self) -> None:
        self.n «+=|-=» 1
        self.n «-=|+=» 1`,
  ],
  "a docstring, with sections and old values": [
    "ensures[1]",
    `def take(items: list[int]) -> int:
    """Removes the last item.

    pre:
        # Nothing to take otherwise.
        len(items) > 0
    post: __return__ == __old__.items[-1]
    post: len(items) == len(__old__.items) - 1
    """
    return «items.pop()|items[-1]»`,
  ],
  "a docstring's exceptions": [
    "IndexError",
    `def first(items: list[int]) -> int:
    """post: _ == items[0]
    :raises «IndexError|KeyError»: if there is none
    """
    return items[0]`,
  ],
  "a docstring that says what may change": [
    "ensures[1]",
    `def move(a: list[int], b: list[int]) -> None:
    """
    post[a]: len(a) > 0
    """
    a.append(1)
    «pass|b.append(1)»`,
  ],
  "a class's docstring": [
    "invariant",
    `class Slots:
    """
    inv: 0 <= self.used <= 3
    """
    def __init__(self):
        self.used = 0
    def take(self) -> None:
        """ pre: self.used «<|<=» 3 """
        self.used += 1`,
  ],
  "a loop under a docstring": [
    "ensures",
    `def double(n: int) -> int:
    """
    pre: n >= 0
    post: _ == 2 * n
    """
    total = 0
    for _ in range(«n|1, n»):
        total += 2
    return total`,
  ],
  "recursion under deal": [
    "PreContractError",
    `import deal
@deal.pre(lambda n: 0 <= n <= 200)
@deal.ensure(lambda n, result: result == 2 * n)
def double(n: int) -> int:
    return 0 if n == 0 else «double(n - 1) + 2|double(n - 2) + 4»`,
  ],
  "recursion under icontract, whose wrappers use up the stack": [
    "RecursionError",
    `import icontract
@icontract.require(lambda n: 0 <= n <= «300|800»)
@icontract.ensure(lambda n, result: result == n)
def count(n: int) -> int:
    return 0 if n == 0 else count(n - 1) + 1`,
  ],
  "the first of several functions": [
    "ensures",
    `LIMIT = 3
def low(x: int) -> int:
    """ post: _ <= LIMIT """
    return «min|max»(x, LIMIT)
def high(x: int) -> int:
    """ post: _ >= LIMIT """
    return max(x, LIMIT)
def unclaimed(x: int) -> int:
    return 1 // x`,
  ],
  "a static and a private method": [
    "ensures",
    `class Tools:
    @staticmethod
    def twice(x: int) -> int:
        """ post: _ == x + x """
        return 2 * x
    def _next(self, x: int) -> int:
        """ post: _ > x """
        return x «+|-» 1`,
  ],
  "a sort whose key reads other variables": [
    "IndexError",
    `def order() -> list[int]:
    """ post: _ == [1, 0] """
    items, weights = [0, 1], [5, 3]
    items.sort(key=lambda at: «weights|items»[at])
    return items`,
  ],
  "a table that another statement changes on import": [
    "ensures",
    `TABLE = [1]
def size() -> int:
    """ post: _ == 1 """
    return len(TABLE)
LAST = TABLE.«count(1)|pop()»`,
  ],
  "a generator that feeds the list it reads": [
    "ensures",
    `def unique(a: int) -> list[int]:
    """ post: len(_) == «1|2» and 1 in (1 // y for y in [1, 0]) """
    out = []
    out.extend(x for x in [a, a] if x not in out)
    return out`,
  ],
};

for (const [name, [broken, code]] of Object.entries(TWINS)) {
  test(name, async () => {
    const [right, wrong] = await Promise.all(["$1", "$2"].map((side) => check(code.replace(/«(.*?)\|(.*?)»/g, side))));
    assert.equal(right.status, "verified", why(right));
    assert.equal(wrong.status, "counterexample", why(wrong));
    assert.equal(wrong.counterexample.exception ?? wrong.propertyViolated.name, broken);
  });
}

const FINE = 'def fine(x: int) -> int:\n    """ post: _ == x """\n    return x\n';
const BODY = "def f(x: int) -> int:\n    return x\n";

/** Each has a contract that cannot be modelled, which must keep the whole code from being verified. */
const REFUSED = {
  "a condition that is not a lambda": `@icontract.require(bool)\n${BODY}`,
  "a contract that may be switched off": `@icontract.require(lambda x: x > 0, enabled=False)\n${BODY}`,
  "a name that is no parameter": `@icontract.require(lambda y: y > 0)\n${BODY}`,
  "an unknown decorator of deal": `@deal.example(lambda: f(1) == 2)\n${BODY}`,
  "a stored decorator": `positive = deal.post(lambda r: r > 0)\n@positive\n${BODY}`,
  "a base class in deal's list": "@deal.raises(LookupError)\ndef f(x: list[int]) -> int:\n    return x[0]\n",
  "printing in a pure function": "@deal.pure\ndef f(x: int) -> None:\n    print(x)\n",
  "a condition that calls its function": `@icontract.ensure(lambda result: f(result) == result)\n${BODY}`,
  "a nested contract": 'def outer():\n    def inner(x: int):\n        """ post: False """\n',
  "an inherited contract": 'class A:\n    """ inv: True """\nclass B(A):\n    pass\n',
  "a clause in the wrong docstring": 'def f(x: int):\n    """ inv: x > 0 """\n',
  "a clause that is not Python": 'def f(x: int):\n    """ post: x is greater than 0 """\n',
  "an import that raises": "BROKEN = 1 // 0\n",
  "a statement that could change anything": "_ = exec('def fine(x): pass')\n",
  "a snapshot that is not a copy": `@icontract.snapshot(lambda xs: xs)
@icontract.ensure(lambda xs, OLD: len(xs) == len(OLD.xs) + 1)
def f(xs: list[int]) -> None:\n    xs.append(1)\n`,
};

for (const [name, code] of Object.entries(REFUSED)) {
  test(`${name} is neither ignored nor guessed at`, async () => {
    const result = await verify(`import icontract, deal\n${code}${FINE}`, {}, { timeoutMs: 3000 });
    assert.match(result.status, /error|unknown/, why(result));
    assert.ok(result.diagnostics.length > 0);
  });
}

test("a broken clause is shown where it stands, in the language of specs", async () => {
  const result = await check(
    'def f(x: int) -> int:\n    """\n    post: __return__ > __old__.x\n    """\n    return x\n',
  );
  assert.equal(result.propertyViolated.formula, "result > old(x)");
  const { source, line, column } = result.diagnostics[0].span;
  assert.deepEqual([source, line, column], ["code", 3, 11]);
});

test("a decorator cannot narrow a spec's promise", async () => {
  const code = `import icontract\n@icontract.require(lambda x: x > 0)\n${BODY}`;
  assert.equal((await check(code, { ensures: "result > 0" })).counterexample.exception, "ViolationError");
  assert.equal((await check(code, { requires: "x > 5", ensures: "result > 0" })).status, "verified");
});

test("a docstring is not enforced on callers", async () => {
  const code = 'def g(x: int) -> int:\n    """ pre: x > 0 """\n    return x\n';
  assert.equal(
    (await check(`${code}def f(x: int) -> int:\n    """ post: _ == x """\n    return g(x)\n`)).status,
    "verified",
  );
});

test("what a function does not use is left unread, and the result says so", async () => {
  const result = await check(`import numpy as np\nlog = np.logger()\nclass Net(np.Module):\n    pass\n${FINE}`);
  assert.equal(result.status, "verified", why(result));
  assert.match(result.assumptions.join(), /were not read/);
  assert.doesNotMatch((await check(FINE)).assumptions.join(), /were not read/);
});

test("with no contract only crashes are checked, and the result says so", async () => {
  assert.match((await check(BODY)).assumptions.join(), /only crashes/);
  assert.equal((await check(BODY.replace("return x", "return 1 // x"))).counterexample.exception, "ZeroDivisionError");
});

test("line ends, a byte order mark, tabs and fences change nothing", async () => {
  const code = `${FINE}def f(x: int) -> int:\n    """\n    post:\n        _ > x\n    """\n    return x\n`;
  const fenced = `\`\`\`python\n${code}\`\`\``;
  for (const text of [
    `\ufeff${code.replaceAll("\n", "\r\n")}`,
    code.replaceAll("    ", "\t"),
    code.replace(/^/gm, "  "),
    fenced,
  ]) {
    assert.equal((await check(text)).propertyViolated?.formula, "result > x");
  }
});
