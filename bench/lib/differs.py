"""Reads a JSON list of {problem, code}, and prints for each whether CPython can tell the code from the solution."""

from __future__ import annotations

import json
import random
import re
import sys
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parents[2] / "tests" / "support"))
from contract import Contract  # noqa: E402

DRAWS = 40_000


def admitted(problem: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Calls that meet the precondition, drawn from small numbers and those near the problem's own."""
    contract, chance, example = Contract(problem["solution"], problem), random.Random(0), problem["examples"][0]
    numbers = {int(digits) for digits in re.findall(r"\d+", problem["description"])}
    ints = sorted({number + step for number in numbers | {0, 2, 5} for step in range(-2, 3)} | {-50})
    values = {"bool": [False, True], "int": ints + [0, 1] * 4, "float": [n + part for n in ints for part in (0.0, 0.5)]}
    constants = {name: value for name, value in example["preState"].items() if name not in example["postState"]}
    for _ in range(DRAWS):
        inputs, state = (
            {name: chance.choice(values[kind]) for name, kind in problem.get(part, {}).items()}
            for part in ("params", "state")
        )
        state |= {name: type(state[name])(value) for name, value in constants.items()}
        if contract.admits(arguments := contract.arguments(inputs, state)):
            yield arguments


def outcome(contract: Contract, arguments: dict[str, Any]) -> object:
    own = deepcopy(arguments)
    try:
        return contract.function(**own), own
    except Exception as error:
        return type(error)


def differs(problem: dict[str, Any], code: str) -> bool:
    solution, other = Contract(problem["solution"], problem), Contract(code, problem)
    return any(outcome(solution, call) != outcome(other, call) for call in admitted(problem))


if __name__ == "__main__":
    json.dump([differs(**case) for case in json.load(sys.stdin)], sys.stdout)
