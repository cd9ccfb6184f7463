import type { ComplianceStatus, FactGaps, PolicyCore } from "../generated/core.js";
import { fastPicker, fastReader, type Pick, pick, type Read, reader } from "./access.js";
import { type CompliancePolicy, coreOf } from "./policy.js";
import { ComplianceVerdict, type Facts, type Violation } from "./verdict.js";

/** As `Given` and `ComplianceStatus` number them in Rust. */
const [MISSING, NUMBER, BOOL, INVALID] = [0, 1, 2, 3];
const STATUSES: readonly ComplianceStatus[] = ["compliant", "undetermined", "violated", "invalid_input"];

const NONE = Object.freeze([]) as never[];
const NO_GAPS: FactGaps = { missing: NONE, invalid: NONE, undetermined: NONE };
/** Generating accessors pays only after this many checks. */
const WARM_UP = 500;

interface Rule {
  name: string;
  places: number[];
  pick: Pick | undefined;
}

/** Hands facts to the Rust evaluator through its memory, with no copy and one call. */
export class Checker {
  readonly #core: PolicyCore;
  readonly #names: string[];
  readonly #rules: Rule[];
  #read: Read;
  #coldChecks = WARM_UP;
  #canGenerate = false;
  #tags = new Uint8Array();
  #doubles = new Float64Array();
  #violated = new Uint32Array();

  constructor(policy: CompliancePolicy) {
    this.#core = coreOf(policy);
    const { variables, rules } = policy.toJSON();
    this.#names = variables.map(({ name }) => name);
    this.#rules = this.#core.mentions().map((places, rule) => ({ name: rules[rule].name, places, pick: undefined }));
    this.#read = reader(this.#names);
  }

  /** A value for each variable. */
  read(facts: Facts): unknown[] {
    return this.#read(facts);
  }

  check(facts: Facts): ComplianceVerdict {
    if (typeof facts !== "object" || facts === null || Array.isArray(facts)) {
      const invalid = [{ name: "facts", expected: "an object" }];
      return new ComplianceVerdict("invalid_input", [], { ...NO_GAPS, invalid }, 0);
    }
    if (this.#coldChecks > 0 && --this.#coldChecks === 0) this.#warmUp();
    // All are read before any is written, since a getter could run another check.
    const values = this.#read(facts);
    const isComplete = this.#write(values);
    const outcome = this.#core.check();
    const gaps = outcome & 4 ? this.#core.gaps() : NO_GAPS;
    if (gaps !== NO_GAPS) for (const { name } of gaps.invalid) values[this.#names.indexOf(name)] = undefined;
    const violations = this.#violations(outcome >> 3, values, isComplete && gaps === NO_GAPS);
    return new ComplianceVerdict(STATUSES[outcome & 3], violations, gaps, this.#rules.length);
  }

  #warmUp(): void {
    const read = fastReader(this.#names);
    this.#canGenerate = read !== undefined;
    this.#read = read ?? this.#read;
  }

  /** Views are emptied whenever the wasm memory grows. */
  #renewViews(): void {
    const [tags, doubles, violated] = this.#core.addresses();
    const { buffer } = this.#core.memory();
    this.#tags = new Uint8Array(buffer, tags, this.#names.length);
    this.#doubles = new Float64Array(buffer, doubles, this.#names.length);
    this.#violated = new Uint32Array(buffer, violated, this.#rules.length);
  }

  /** Says whether no fact was absent. */
  #write(values: readonly unknown[]): boolean {
    if (this.#tags.length === 0) this.#renewViews();
    const tags = this.#tags;
    const doubles = this.#doubles;
    let isComplete = true;
    let hasText = false;
    for (let place = 0; place < values.length; place++) {
      const value = values[place];
      if (typeof value === "number") {
        tags[place] = NUMBER;
        doubles[place] = value;
      } else if (typeof value === "boolean") {
        tags[place] = BOOL;
        doubles[place] = value ? 1 : 0;
      } else if (value === undefined || value === null) {
        tags[place] = MISSING;
        isComplete = false;
      } else {
        tags[place] = INVALID;
        hasText = true;
      }
    }
    if (hasText) this.#writeTexts(values);
    return isComplete;
  }

  /** Last, since passing a string may grow the memory. */
  #writeTexts(values: readonly unknown[]): void {
    for (let place = 0; place < values.length; place++) {
      const value = values[place];
      if (typeof value === "string" || typeof value === "bigint") this.#core.setText(place, String(value));
    }
  }

  #violations(count: number, values: readonly unknown[], isComplete: boolean): Violation[] {
    if (count === 0) return [];
    if (this.#violated.length === 0) this.#renewViews();
    const violations = new Array<Violation>(count);
    for (let index = 0; index < count; index++) {
      const rule = this.#rules[this.#violated[index]];
      if (this.#canGenerate) rule.pick ??= fastPicker(this.#names, rule.places);
      const counterexample = isComplete && rule.pick ? rule.pick(values) : pick(this.#names, rule.places, values);
      violations[index] = { name: rule.name, counterexample };
    }
    return violations;
  }
}
