// The types of generated programs, and Python source for values of each.
const words = (text) => text.split(" ");

const WIDE = words("7 10 16 -8 48 65 97 100 255 256 1000 -1000 65536 2147483648 9007199254740993 -9223372036854775809");
const PLAIN_FLOATS = words("0.0 -0.0 1.0 -1.0 0.5 -0.5 1.5 2.5 -2.5 2.0 3.0 0.1 0.2 0.3 -0.7 2.675 10.0 100.25");
const WIDE_FLOATS = words("1e16 9007199254740992.0 1e-7 1e308 -1.7976931348623157e308 5e-324 1e-200 1e200 709.9 1e22");
const ODD_CHARS = [..."0179_-+.,zZ\t\n\x1c'\\éßİ²\u2003一😀"];

const int = (random) => (random.chance(88) ? String(random.below(9) - 3) : random.pick(WIDE));
const float = (random) => random.pick(random.chance(80) ? PLAIN_FLOATS : WIDE_FLOATS);
const char = (random) => random.pick(random.chance(80) ? [..."aaabbA 1"] : ODD_CHARS);
const str = (random) => JSON.stringify(random.some(0, random.pick([1, 2, 4]), () => char(random)).join(""));
const items = (random, item, most = 4) => random.some(0, most, () => item(random)).join(", ");
const listOf = (item, most) => (random) => `[${items(random, item, most)}]`;
const dictOf = (key, value) => (random) => `{${items(random, () => `${key(random)}: ${value(random)}`, 3)}}`;

/** A type with no annotation is never a parameter, nor returned. */
export const TYPES = {
  int: { annotation: "int", names: words("a b c"), literal: int },
  bool: { annotation: "bool", names: ["flag"], literal: (random) => random.pick(["True", "False"]) },
  opt: { annotation: "int | None", names: ["maybe"], literal: (random) => (random.chance(35) ? "None" : int(random)) },
  pair: { annotation: "tuple[int, int]", names: ["pair"], literal: (random) => `(${int(random)}, ${int(random)})` },
  float: { annotation: "float", names: words("x y"), literal: float },
  str: { annotation: "str", names: words("s t"), literal: str },
  ints: { annotation: "list[int]", names: words("xs ys"), literal: listOf(int) },
  row: { annotation: "tuple[int, ...]", names: ["row"], literal: (random) => `tuple(${listOf(int)(random)})` },
  floats: { annotation: "list[float]", names: ["fs"], literal: listOf(float) },
  strs: { annotation: "list[str]", names: ["words"], literal: listOf(str, 3) },
  grid: { annotation: "list[list[int]]", names: words("m n"), literal: listOf(listOf(int, 2), 3) },
  set: { annotation: "set[int]", names: words("seen more"), literal: (random) => `set(${listOf(int)(random)})` },
  dict: { annotation: "dict[int, int]", names: words("d e"), literal: dictOf(int, int) },
  names: { annotation: "dict[str, int]", names: ["tally"], literal: dictOf(str, int) },
  groups: { annotation: "dict[int, list[int]]", names: ["groups"], literal: dictOf(int, listOf(int, 2)) },
  box: { names: words("box crate"), literal: (random) => `Box(${int(random)}, ${listOf(int, 2)(random)})` },
  tone: { names: ["tone"], literal: (random) => random.pick(["Tone.LOW", "Tone.MID", "Tone.HIGH"]) },
};

/** The types that one program uses together, besides `int` and `bool`. */
export const THEMES = [
  "opt",
  "pair opt",
  "float",
  "float opt",
  "float floats",
  "float str",
  "str",
  "str ints",
  "str strs",
  "str names",
  "ints",
  "ints",
  "ints row pair",
  "ints grid",
  "ints grid",
  "ints set",
  "ints dict opt",
  "ints groups",
  "ints box",
  "tone str",
].map((theme) => ["int", "bool", ...words(theme)]);
