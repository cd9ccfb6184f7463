"""Reads the catalogue of rotalabs-verity (Rotalabs) from its installed package, and times its verifier.

    verity.py cases       a JSON list of {id, problem, code, spec, holds}
    verity.py time ROUNDS a JSON list of rounds, each a list of {ms, status} in the order of the cases
    verity.py check ID    one verdict, as a whole process would give it
"""

from __future__ import annotations

import json
import sys
from time import perf_counter
from typing import Any

import z3
from rotalabs_verity import problems, verify

COMPARISONS = {z3.Z3_OP_LE: "<=", z3.Z3_OP_GE: ">=", z3.Z3_OP_EQ: "=="}


def clause(formula: z3.ExprRef, spelling: dict[str, str]) -> str:
    """One of Verity's Z3 formulas as a Python clause. An operator that is not known here raises."""
    if z3.is_const(formula):
        is_variable = formula.decl().kind() == z3.Z3_OP_UNINTERPRETED
        return spelling[str(formula)] if is_variable else str(formula)
    parts = [clause(part, spelling) for part in formula.children()]
    if z3.is_implies(formula):
        return "implies({}, {})".format(*parts)
    word = "and" if z3.is_and(formula) else COMPARISONS[formula.decl().kind()]
    return "(" + f" {word} ".join(parts) + ")"


def spec_of(problem: Any) -> dict[str, Any]:
    """The same ranges and properties that Verity checks."""
    spec: dict[str, Any] = {"state": {}, "requires": [], "ensures": {}}
    spelling = {"output": "result"}
    ranged = []
    for argument in problem.input_variables:
        spelling[argument.name] = argument.name
        ranged.append((argument.name, argument.bounds))
    for field in problem.state_variables:
        place = f"self.{field.name}"
        spec["state"][field.name] = field.var_type.replace("real", "float")
        spelling[f"{field.name}_pre"], spelling[f"{field.name}_post"] = f"old({place})", place
        ranged.append((place, field.bounds))
    for place, ends in ranged:
        for relation, end in zip((">=", "<="), ends or ()):
            if end is not None:
                spec["requires"].append(f"{place} {relation} {end}")
    variables = problem.create_z3_variables()
    for wanted in problem.properties:
        spec["ensures"][wanted.name] = clause(wanted.encode(*variables), spelling)
    return spec


def cases() -> list[dict[str, Any]]:
    found = []
    for name in problems.list_problems():
        problem = problems.get_problem(name)
        for label, code in (("right", problem.correct_code), ("buggy", problem.buggy_code)):
            about = {"id": f"{name}-{label}", "problem": name, "holds": label == "right"}
            found.append({**about, "code": code, "spec": spec_of(problem)})
    return found


def timed(code: str, problem: Any) -> dict[str, Any]:
    began = perf_counter()
    status = verify(code, problem).status
    return {"ms": 1000 * (perf_counter() - began), "status": status.value}


def main(command: str, argument: str = "") -> Any:
    if command == "cases":
        return cases()
    if command == "time":
        work = [(case["code"], problems.get_problem(case["problem"])) for case in cases()]
        return [[timed(*pair) for pair in work] for _ in range(int(argument))]
    name, _, label = argument.rpartition("-")
    problem = problems.get_problem(name)
    return timed(problem.correct_code if label == "right" else problem.buggy_code, problem)


if __name__ == "__main__":
    json.dump(main(*sys.argv[1:]), sys.stdout)
