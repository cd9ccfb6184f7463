"""Reads a JSON list of {code, spec, literals}, and prints for each how CPython sees it fail, or why it does not."""

from __future__ import annotations

import json
import signal
import sys
from typing import Any

from contract import Contract

PATIENCE_SECONDS = 1


class Endless(BaseException):
    """Not an Exception, so that the code under test cannot catch it."""


def give_up(*_: object) -> None:
    raise Endless


def replay(code: str, spec: dict[str, Any], literals: dict[str, dict[str, str]]) -> dict[str, Any]:
    contract = Contract(code, spec)
    values = {part: {name: eval(text, contract.module) for name, text in literals[part].items()} for part in literals}
    arguments = contract.arguments(**values)
    if not contract.admits(arguments):
        return {"admitted": False, "breach": None}
    signal.setitimer(signal.ITIMER_PROF, PATIENCE_SECONDS)
    try:
        return {"admitted": True, "breach": contract.breach(arguments)}
    except Endless:
        return {"admitted": True, "breach": "endless"}
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


if __name__ == "__main__":
    signal.signal(signal.SIGPROF, give_up)
    json.dump([replay(**case) for case in json.load(sys.stdin)], sys.stdout)
