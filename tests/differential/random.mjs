/** A seeded source of choices: a counter, scrambled. */
export class Random {
  constructor(seed) {
    this.state = Math.imul(seed + 1, 0x85ebca6b) ^ (seed >>> 7);
  }

  below(limit) {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) % limit;
  }

  chance(percent) {
    return this.below(100) < percent;
  }

  pick(options) {
    return options[this.below(options.length)];
  }

  /** From `fewest` to `most` results of `make`. */
  some(fewest, most, make) {
    return Array.from({ length: fewest + this.below(most - fewest + 1) }, (_, index) => make(index));
  }
}
