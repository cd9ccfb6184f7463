// The examples of the Verify view. The page opens on the first, which must fail without Z3.

/**
 * @typedef {object} Example Either `code` and `contract`, or `policy` and `facts`.
 * @property {string} title
 * @property {string} expect The status that the tests hold it to.
 * @property {string} [note]
 * @property {string} [intent]
 * @property {string} [code]
 * @property {string} [contract]
 * @property {string} [policy]
 * @property {string} [facts]
 */

/** @type {Example[]} */
export const EXAMPLES = [
  {
    title: "Withdrawal with a fee",
    expect: "counterexample",
    code: `def withdraw(self, amount: int) -> bool:
    """Pay out the amount and a 2% fee, if funds allow."""
    fee = max(1, amount // 50)
    if amount > self.balance:
        return False
    self.balance -= amount + fee
    return True
`,
    contract: `state = { balance = "int" }
requires = "amount > 0"

[invariant]
never_overdrawn = "self.balance >= 0"

[ensures]
pays = "implies(result, self.balance < old(self.balance) - amount)"
refuses = "implies(not result, self.balance == old(self.balance))"
serves = "implies(old(self.balance) >= 2 * amount, result)"
`,
  },
  {
    title: "A needle that tests miss",
    expect: "counterexample",
    code: `def shard(user: int, region: int) -> int:
    slot = (user * 7919 + region * 104729) % 1000003
    if slot == 424242 and user > region > 0:
        return 16
    return slot % 16
`,
    contract: `[ensures]
in_range = "0 <= result < 16"
`,
  },
  {
    title: "Pages, rounded up",
    expect: "verified",
    code: `def pages(items: int, size: int) -> int:
    return (items + size - 1) // size
`,
    contract: `requires = ["items >= 0", "size > 0"]

[ensures]
all_fit = "result * size >= items"
none_empty = "(result - 1) * size < items"
`,
  },
  {
    title: "Token bucket, in floats",
    expect: "counterexample",
    code: `def refill(self, earned: float) -> None:
    room = self.capacity - self.tokens
    self.tokens += min(earned, room)
`,
    contract: `state = { tokens = "float", capacity = "float" }
requires = ["0 <= earned <= 1e6", "self.capacity <= 1e6"]

[invariant]
within_capacity = "0 <= self.tokens <= self.capacity"
`,
  },
  {
    title: "Largest item of a list",
    expect: "verified",
    code: `def largest(items: list[int]) -> int:
    best = items[0]
    for item in items:
        if item > best:
            best = item
    return best
`,
    contract: `requires = "len(items) > 0"

[ensures]
is_an_item = "result in items"
none_larger = "all(item <= result for item in items)"
`,
  },
  {
    title: "Binary search",
    expect: "counterexample",
    code: `def find(items: list[int], target: int) -> int:
    low, high = 0, len(items) - 1
    while low < high:
        middle = (low + high) // 2
        if items[middle] == target:
            return middle
        if items[middle] < target:
            low = middle + 1
        else:
            high = middle - 1
    return -1
`,
    contract: `requires = "items == sorted(items)"

[ensures]
found = "implies(result >= 0, items[result] == target)"
absent = "implies(result < 0, target not in items)"
`,
  },
  {
    title: "Stripping a prefix",
    expect: "counterexample",
    code: `def token_of(header: str) -> str:
    return header.lstrip("Bearer ")
`,
    contract: `requires = "header.startswith('Bearer ')"

[ensures]
keeps_the_token = "'Bearer ' + result == header"
`,
  },
];
