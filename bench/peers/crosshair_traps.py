"""Runs CrossHair on a JSON list of {code, spec} from standard input, and prints {answer, ms} for each.

The answer is `proved` (confirmed over all paths), `refuted` or `undecided`. Only CrossHair's analysis is timed.
"""

from __future__ import annotations

import ast
import json
import multiprocessing
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from time import perf_counter
from typing import Any

from crosshair.core_and_libs import MessageType, analyze_function, run_checkables
from crosshair.options import AnalysisOptionSet

sys.path.append(str(Path(__file__).parents[2] / "tests" / "support"))
from contract import Contract

BUDGET_SECONDS = 3
# CrossHair can overrun its budget, so each case has a process that can be ended.
KILL_SECONDS = 15
REFUTATIONS = {MessageType.POST_FAIL, MessageType.POST_ERR, MessageType.EXEC_ERR}

SUBJECT = '''
from math import isfinite
from typing import *
from contract import Contract

CONTRACT = Contract({code!r}, {spec!r})

def meets_contract({signature}) -> bool:
    """
    pre: all(map(isfinite, [{floats}]))
    pre: CONTRACT.admits({arguments})
    post: __return__
    """
    return CONTRACT.breach({arguments}) is None
'''


def subject(code: str, spec: dict[str, Any]) -> str:
    """A module whose one function takes the inputs and the fields of `self`, and says whether the contract held."""
    declared = Contract(code, spec).definition.args.args
    inputs = {each.arg: ast.unparse(each.annotation) for each in declared if each.annotation} | spec.get("params", {})
    fields = spec.get("state", {})
    types = inputs | {f"field_{name}": kind for name, kind in fields.items()}
    tables = [
        "{" + ", ".join(f"{name!r}: {prefix}{name}" for name in names) + "}"
        for prefix, names in (("", inputs), ("field_", fields))
    ]
    return SUBJECT.format(
        code=code,
        spec=spec,
        signature=", ".join(f"{name}: {kind}" for name, kind in types.items()),
        floats=", ".join(name for name, kind in types.items() if kind == "float"),
        arguments=f"CONTRACT.arguments({', '.join(tables)})",
    )


def analyse(case: dict[str, Any], folder: str) -> dict[str, Any]:
    Path(folder, "subject.py").write_text(subject(case["code"], case["spec"]), encoding="utf-8")
    sys.path.append(folder)
    options = AnalysisOptionSet(per_condition_timeout=BUDGET_SECONDS, report_all=True)
    checks = analyze_function(import_module("subject").meets_contract, options)
    began = perf_counter()
    states = {message.state for message in run_checkables(checks)}
    answer = "refuted" if states & REFUTATIONS else "proved" if states == {MessageType.CONFIRMED} else "undecided"
    return {"answer": answer, "ms": 1000 * (perf_counter() - began)}


def isolated(case: dict[str, Any]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder, multiprocessing.Pool(1) as pool:
        try:
            return pool.apply_async(analyse, (case, folder)).get(KILL_SECONDS)
        except multiprocessing.TimeoutError:
            return {"answer": "undecided", "ms": 1000 * KILL_SECONDS}


if __name__ == "__main__":
    json.dump([isolated(case) for case in json.load(sys.stdin)], sys.stdout)
