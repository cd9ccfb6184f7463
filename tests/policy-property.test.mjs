// Random policies are written twice, with the builders and directly in SMT-LIB, and stock Z3 is the referee.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import * as p from "proviso";
import { init, killThreads } from "z3-solver";
import { seeded } from "./support/policies.mjs";

const POLICIES = Number(process.env.PROVISO_POLICIES ?? 150);
const NUMBERS = ["0", "1", "2", "-3", "0.1", "0.2", "0.3", "-0.5", "1.1", "19.99", "100"];
const AWKWARD = [
  "0.30000000000000004",
  "0.0000001",
  "9007199254740993",
  "0.1000000000000000000001",
  "999999999.999999",
];
const TIERS = ["basic", "gold plus", "and"];
// Names that SMT-LIB or the rule language would otherwise take as its own.
const TYPES = { x: "real", "a.b": "real", abs: "int", rule: "bool", "is|ok": "bool", tier: TIERS };
const [NAMES, SYMBOLS] = [Object.keys(TYPES), ["x", "a.b", "abs_", "rule", "is_ok", "tier"]];

const { Z3, em } = await init();
after(() => killThreads(em));
const context = Z3.mk_context(Z3.mk_config());
const z3 = (script) => em.ccall("Z3_eval_smtlib2_string", "string", ["number", "string"], [context, script]);

const real = (text) => (text[0] === "-" ? `(- ${real(text.slice(1))})` : text.includes(".") ? text : `${text}.0`);

/** Makers of `[expression, the same in SMT-LIB]`. */
function generator(random) {
  const any = (choices) => choices[random(choices.length)];
  const decimal = () => any(random(6) ? NUMBERS : AWKWARD);
  const fact = (place) => [
    p.variable(NAMES[place], TYPES[NAMES[place]]),
    place === 2 ? "(to_real abs_)" : SYMBOLS[place],
  ];
  const constant = (text) => [p.lit(text.length > 15 ? text : Number(text)), real(text)];
  const apply = (build, head, ...parts) => [
    build(...parts.map(([e]) => e)),
    `(${head} ${parts.map(([, s]) => s).join(" ")})`,
  ];
  const tier = (place = random(3)) => [p.lit(TIERS[place]), String(place)];
  const number = (depth) => {
    const next = () => number(depth - 1);
    if (depth <= 0) return random(3) ? fact(random(3)) : constant(decimal());
    return any([
      next,
      () => apply(p.add, "+", next(), next()),
      () => apply(p.sub, "-", next(), next()),
      () => apply(p.neg, "-", next()),
      () => apply(p.mul, "*", constant(decimal()), next()),
      () => apply(p.mul, "*", next(), next()),
      () => apply(p.div, "/", next(), constant(any(NUMBERS.slice(1)))),
      () => apply(p.ite, "ite", condition(depth - 1), next(), next()),
      () =>
        apply(
          ...any([
            [p.min, "least"],
            [p.max, "most"],
          ]),
          next(),
          next(),
        ),
      () => apply(p.abs, "abs", next()),
    ])();
  };
  const comparisons = [
    [p.eq, "="],
    [p.ne, "distinct"],
    [p.lt, "<"],
    [p.le, "<="],
    [p.gt, ">"],
    [p.ge, ">="],
  ];
  const condition = (depth) => {
    const next = () => condition(depth - 1);
    const compare = () => apply(...any(comparisons), number(random(depth + 1)), number(random(depth + 1)));
    if (depth <= 0)
      return any([compare, () => fact(3 + random(2)), () => apply(p.oneOf, "either", fact(5), tier(), tier())])();
    return any([
      compare,
      compare,
      () => apply(p.not, "not", next()),
      () =>
        apply(
          ...any([
            [p.and, "and"],
            [p.or, "or"],
            [p.implies, "=>"],
            [p.iff, "="],
            [p.ne, "xor"],
          ]),
          next(),
          next(),
        ),
      () => apply(p.ite, "ite", next(), next(), next()),
      () => apply(p.whole, "is_int", number(depth - 1)),
    ])();
  };
  /** Each `[value, the same in SMT-LIB]`. */
  const facts = () => {
    const spelt = (text) => [String(Number(text)) === text && random(4) ? Number(text) : text, real(text)];
    const [integer, choice] = [any(["0", "1", "2", "3", "100", "9007199254740993"]), random(3)];
    const flags = [random(2), random(2)].map((bit) => [bit === 1, String(bit === 1)]);
    const whole = integer.length > 15 ? BigInt(integer) : Number(integer);
    return [spelt(decimal()), spelt(decimal()), [whole, integer], ...flags, [TIERS[choice], String(choice)]];
  };
  return { condition, facts, variables: NAMES.map((_, place) => fact(place)[0]) };
}

const HELPERS = `(define-fun least ((a Real) (b Real)) Real (ite (< a b) a b))
  (define-fun most ((a Real) (b Real)) Real (ite (< a b) b a))
  (define-fun either ((a Int) (b Int) (c Int)) Bool (or (= a b) (= a c)))`;

function* samples() {
  for (let seed = 1; seed <= POLICIES; seed++) {
    const random = seeded(seed * 7919);
    const { condition, facts, variables } = generator(random);
    const rules = Array.from({ length: 5 }, () => condition(random(4)));
    const constraints = rules.map(([expression], place) => new p.Constraint(`r${place}`, expression, 'a "b"\n)'));
    const policy = new p.CompliancePolicy(constraints, { variables });
    yield { policy, terms: rules.map(([, term]) => term), rows: Array.from({ length: 8 }, facts), random };
  }
}

const objectOf = (row) => Object.fromEntries(row.map(([value], place) => [NAMES[place], value]));

test("every verdict agrees with Z3, and with the exported script", () => {
  z3(`(set-option :produce-unsat-cores true)${HELPERS}`);
  const seen = new Set();
  for (const { policy, terms, rows } of samples()) {
    const engine = new p.ComplianceEngine(policy);
    for (const [index, row] of rows.entries()) {
      const bindings = row.map(([, value], place) => `(${SYMBOLS[place]} ${value})`);
      const truths = z3(terms.map((term) => `(simplify (let (${bindings.join("")}) ${term}))`).join(""));
      assert.match(truths, /^((true|false)\n){5}$/);
      const broken = truths.split("\n").flatMap((truth, place) => (truth === "false" ? [`r${place}`] : []));
      const verdict = engine.check(objectOf(row));
      assert.deepEqual(
        verdict.violations.map(({ name }) => name),
        broken,
        `${policy}${bindings}`,
      );
      assert.equal(verdict.status, broken.length > 0 ? "violated" : "compliant");
      seen.add(verdict.status);
      if (index > 0 && !verdict.compliant) continue;
      const pins = bindings.map((binding) => `(assert (= ${binding.slice(1)})`).join("");
      const script = policy
        .toSmtLib()
        .replace(/\(set-option.*/, "")
        .replace("(check-sat)", `${pins}$&`);
      assert.equal(z3(`(push)${script}(pop)`), verdict.compliant ? "sat\n" : "unsat\n", script);
    }
  }
  assert.equal(seen.size, 2);
});

test("a rule that is decided without a fact is decided the same way with it", () => {
  for (const { policy, rows, random } of samples()) {
    const engine = new p.ComplianceEngine(policy);
    for (const facts of rows.map(objectOf)) {
      const absent = NAMES[random(NAMES.length)];
      const [whole, partial] = [engine.check(facts), engine.check({ ...facts, [absent]: null })];
      const decided = ({ violations }) =>
        violations.map(({ name }) => name).filter((n) => !partial.undetermined.includes(n));
      assert.deepEqual(decided(partial), decided(whole));
      assert.deepEqual(partial.missing, partial.undetermined.length > 0 ? [absent] : []);
    }
  }
});

test("each format round-trips", () => {
  for (const { policy } of samples()) {
    for (const text of [String(policy), JSON.stringify(policy), p.CompliancePolicy.format(String(policy))]) {
      const again = p.CompliancePolicy.parse(text);
      assert.deepEqual(again.toJSON(), policy.toJSON());
      assert.equal(again.toSmtLib(), policy.toSmtLib());
    }
  }
});
