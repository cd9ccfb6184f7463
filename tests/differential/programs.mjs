// Random, mostly well-typed programs over the whole subset, from the templates of grammar.txt.
import { readFileSync } from "node:fs";
import { THEMES, TYPES } from "./values.mjs";

const HOLE = /<([\w$*/%&^+~=|(.!":-][^<>]*?(?<! )|\|[^<>]*)>/g;
const WORDS = { order: ["<", "<=", ">", ">=", "==", "!="], shift: ["<<", ">>"] };
const PARAM_LIMIT = 4;

/** Definitions that a program gets if it names them. */
const LIBRARY = {
  "math.": "import math",
  "copy.deepcopy": "import copy",
  Tone: "from enum import Enum\nclass Tone(Enum):\n    LOW = 0\n    MID = 1\n    HIGH = 3",
  Box: `from dataclasses import dataclass, field
@dataclass
class Box:
    size: int
    items: list[int] = field(default_factory=list)
    LIMIT = 3
    def put(self, value):
        if len(self.items) < self.LIMIT:
            self.items.append(value)
            self.size += 1
        return self.size
    @property
    def double(self):
        return 2 * self.size
    def __len__(self):
        return len(self.items)`,
  "helper(": "def helper(a, b=2):\n    if a > b:\n        return a // b\n    a += 1\n    return a - b",
  "descend(": "def descend(n, total):\n    return total if n <= 0 else descend(n - 1, total + n) - 1",
  "grow(": "def grow(items, value):\n    items.append(value)\n    return len(items)",
  "turn(": "def turn(rows):\n    rows.reverse()\n    return 0",
};

function readGrammar() {
  const lines = readFileSync(new URL("grammar.txt", import.meta.url), "utf8").split(/\r?\n/);
  const rules = {};
  let section = [];
  for (const line of lines.filter((line) => line && !line.startsWith("#"))) {
    const name = /^\[(\w+)\]$/.exec(line)?.[1];
    if (name) section = rules[name] = [];
    else section.push(...line.replaceAll("\\n", "\n").split(" ;; "));
  }
  return rules;
}

const GRAMMAR = readGrammar();
const typesIn = (template) => [...template.matchAll(HOLE)].map(([, hole]) => hole.replace(/^(\$|\w:)/, ""));

/** For each theme, the templates that keep to its types. */
const RULES = THEMES.map((theme) => {
  const fits = (template) => typesIn(template).every((type) => !TYPES[type] || theme.includes(type));
  const isThemed = (template) => typesIn(template).some((type) => theme.slice(2).includes(type));
  const weighted = (templates) => [...templates, ...templates.filter(isThemed)];
  return Object.fromEntries(Object.entries(GRAMMAR).map(([name, all]) => [name, weighted(all.filter(fits))]));
});

const indent = (text) => text.replace(/^/gm, "    ");

/** Writes one function. A variable becomes a parameter, a field or a local when it is first named. */
class Writer {
  params = [];
  #locals = [];
  #counters = 0;

  constructor(random, theme, fields = []) {
    Object.assign(this, { random, fields, types: THEMES[theme], rules: RULES[theme] });
    this.result = random.pick(["int", ...this.types, ...this.types.slice(2)].filter((type) => TYPES[type].annotation));
  }

  variable(type) {
    const { random } = this;
    const fields = this.fields.filter((field) => field.type === type);
    if (fields.length > 0 && random.chance(70)) return random.pick(fields).name;
    const { names, annotation, literal } = TYPES[type];
    const name = names[Math.min(random.below(names.length), random.below(names.length + 1))];
    if (![...this.params, ...this.#locals].some((known) => known.name === name)) {
      if (annotation && this.params.length < PARAM_LIMIT && random.chance(75)) this.params.push({ name, type });
      else this.#locals.push({ name, value: literal(random) });
    }
    return name;
  }

  /** `at` has the depth left, the comprehension variables in scope and whether a loop encloses this place. */
  expression(type, at) {
    const { random } = this;
    if (at.depth > 0 && random.chance(at.isOutermost ? 85 : 60)) {
      return `(${this.rule(type, { ...at, depth: at.depth - 1, isOutermost: false })})`;
    }
    if (at.bound[type] && random.chance(65)) return at.bound[type];
    return random.chance(75) ? this.variable(type) : `(${TYPES[type].literal(random)})`.replace(/^\((\[.*\])\)$/, "$1");
  }

  rule(name, at) {
    const template = this.random.pick(this.rules[name]);
    const counter = template.includes("<counter>") ? `count${this.#counters++}` : "";
    // Python has no `:=` in the iterable of a comprehension, and in a lambda it means something else.
    const inner = { ...at, counter, isNested: at.isNested || /\S.* for |lambda/.test(template) };
    return template.replace(HOLE, (_, hole) => this.fill(hole, inner));
  }

  fill(hole, at) {
    const { random } = this;
    const type = random.pick([...this.types, ...this.types.slice(2)]);
    const [, letter, inner] = /^([vw]):(\w+)$/.exec(hole) ?? [];
    if (hole.includes("|")) return random.pick(hole.split("|"));
    if (WORDS[hole]) return random.pick(WORDS[hole]);
    if (TYPES[hole]) return this.expression(hole, at);
    if (hole.startsWith("$")) return this.variable(hole.slice(1));
    if (letter) {
      const bound = { ...at.bound, [letter === "v" ? "int" : "str"]: letter };
      return this.expression(inner, { ...at, bound, depth: Math.max(at.depth, 1), isOutermost: true });
    }
    switch (hole) {
      case "any":
        return this.expression(type, at);
      case "result":
        return this.expression(this.result, at);
      case "counter":
        return at.counter;
      case "assign":
        return `${this.variable(type)} = ${this.expression(type, { ...at, isOutermost: true })}`;
      case "walrus": {
        const name = this.variable("int");
        return at.isNested || name.includes(".") ? name : `${name} := ${this.expression("int", at)}`;
      }
      case "body":
      case "loop":
        return `\n${indent(this.block(1, 2, { ...at, nesting: at.nesting - 1, inLoop: at.inLoop || hole === "loop" }))}`;
      default:
        return this.rule(hole, at);
    }
  }

  block(fewest, most, at) {
    const { random } = this;
    const statement = () => {
      const here = { ...at, depth: random.pick([0, 1, 1, 2]), bound: {}, isNested: false };
      if (at.inLoop && random.chance(15))
        return `if ${this.expression("bool", here)}:\n    ${random.pick(["break", "continue"])}`;
      return this.rule(at.nesting > 0 && random.chance(40) ? "compound" : "simple", here);
    };
    return random.some(fewest, most, statement).join("\n");
  }

  definition(name, fewest, most) {
    const body = this.block(fewest, most, { nesting: 2 });
    const depth = body ? this.random.below(2) : 1 + this.random.below(2);
    const last = `return ${this.expression(this.result, { depth, bound: {}, isOutermost: true })}`;
    const lines = [...this.#locals.map(({ name, value }) => `${name} = ${value}`), body, last].filter(Boolean);
    const params = this.params.map(({ name, type }) => `${name}: ${TYPES[type].annotation}`);
    const self = this.fields.length > 0 ? ["self"] : [];
    return `def ${name}(${[...self, ...params].join(", ")}):\n${indent(lines.join("\n"))}`;
  }
}

function withLibrary(code) {
  const needed = Object.keys(LIBRARY).filter((name) => code.includes(name));
  return `${[...needed.map((name) => LIBRARY[name]), code].join("\n")}\n`;
}

/** A function `f`, its parameters and the type of its result. */
export function makeFunction(random) {
  const writer = new Writer(random, random.below(THEMES.length));
  const code = withLibrary(
    writer.definition(
      "f",
      ...random.pick([
        [0, 0],
        [1, 2],
        [1, 4],
      ]),
    ),
  );
  return { code, subject: "f", methods: [{ method: "f", params: writer.params }], result: writer.result };
}

/** A class `Machine`, its fields and its methods, the constructor first. */
export function makeClass(random) {
  const theme = random.below(THEMES.length);
  const types = ["int", "int", ...THEMES[theme].slice(2).filter((type) => TYPES[type].annotation)];
  const fields = types.map((type, index) => ({ name: `self.${type}${index}`, type }));
  const start = fields.map(({ name, type }) => `${name} = ${TYPES[type].literal(random)}`).join("\n");
  const methods = random.some(1, 3, (index) => {
    const writer = new Writer(random, theme, fields);
    return { method: `step${index}`, text: writer.definition(`step${index}`, 1, 2), params: writer.params };
  });
  const body = [`def __init__(self):\n${indent(start)}`, ...methods.map(({ text }) => text)].join("\n");
  const code = withLibrary(`class Machine:\n${indent(body)}`);
  return { code, subject: "Machine", methods: [{ method: "__init__", params: [] }, ...methods], fields };
}

/** One call of a function, or a few on an instance. */
export function makeRun(random, { methods }) {
  const later = methods.length > 1 ? random.some(0, 4, () => 1 + random.below(methods.length - 1)) : [];
  return [0, ...later].map((entry) => {
    const { method, params } = methods[entry];
    const inputs = Object.fromEntries(params.map(({ name, type }) => [name, TYPES[type].literal(random)]));
    return { entry, method, inputs, args: Object.values(inputs) };
  });
}
