"""Runs untrusted code under its contract, inside the sandbox. Each entry point takes JSON and gives JSON.

The code shares this interpreter and can forge any reply, so the host takes none of them for a proof.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import copy
import enum
import gc
import io
import itertools
import json
import math
import sys
import types
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

OLD = "_old_"
TEXT_LIMIT = 4000
ITEM_LIMIT = 10_000
SAFE_INTEGER = 2**53 - 1
# What these say is about the sandbox, not about the code.
ENVIRONMENTAL = (ImportError, OSError, EOFError, MemoryError)
SIGNS_OF_THE_PLATFORM = ("index-sized", "ssize_t", "C long", "C int", "maxsize", "new thread", "is too long")


class Unsure(BaseException):
    """The run says nothing about the code."""


class Sink(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def show(value: object) -> str:
    try:
        text = repr(value)
    except ValueError:
        text = hex(value) if isinstance(value, int) else "..."
    return text[:TEXT_LIMIT].encode(errors="backslashreplace").decode()


def to_json(value: object, depth: int = 10) -> object:
    match value:
        case enum.Enum():
            return str(value)
        case None | bool():
            return value
        case int() if abs(value) <= SAFE_INTEGER:
            return value
        case float() if math.isfinite(value):
            return value
        case str():
            return value[:ITEM_LIMIT].encode(errors="replace").decode()
        case list() | tuple() | set() | frozenset() if depth and len(value) < ITEM_LIMIT:
            return [to_json(item, depth - 1) for item in value]
        case dict() if depth and len(value) < ITEM_LIMIT:
            return {key if type(key) is str else show(key): to_json(item, depth - 1) for key, item in value.items()}
    return show(value)


def canonical(value: object) -> str:
    """The same text for values that Python calls equal."""
    match value:
        case enum.Enum():
            return str(value)
        case float() if value.is_integer():
            return hex(int(value))
        case int():
            return hex(value)
        case list() | tuple():
            return f"{isinstance(value, list)}{[canonical(item) for item in value]}"
        case set() | frozenset():
            return f"set{sorted(map(canonical, value))}"
        case dict():
            return f"dict{sorted(map(canonical, value.items()))}"
        case Iterator():
            return f"iterator{canonical(list(itertools.islice(value, ITEM_LIMIT)))}"
        case object(__dict__=dict(fields)):
            return f"object{canonical(fields)}"
    return ascii(value)


def digest(value: object) -> str:
    text = canonical(value)
    return f"{len(text)} {hash(text)} {ascii(text[:200])}"


def explain(error: BaseException) -> str:
    return f"{type(error).__name__}: {show(str(error))[1:-1]}".removesuffix(": ")


def blame(error: BaseException, *, is_clause: bool) -> None:
    """Raises Unsure unless the error is the code's own."""
    is_own = type(error).__module__ == "candidate"
    is_platform = isinstance(error, OverflowError | ValueError | RuntimeError) and any(
        sign in str(error) for sign in SIGNS_OF_THE_PLATFORM
    )
    if is_clause and isinstance(error, NameError | RecursionError):
        raise Unsure(f"the spec cannot be evaluated: {explain(error)}")
    if not is_own and (isinstance(error, ENVIRONMENTAL) or is_platform):
        raise Unsure(f"the sandbox cannot give the code what it needs: {explain(error)}")


def last_line(error: BaseException) -> int | None:
    line, link = None, error.__traceback__
    while link:
        line = link.tb_lineno if link.tb_frame.f_code.co_filename == "code" else line
        link = link.tb_next
    return line


class Coverage:
    """Notes each branch of the code's functions the first time that it is taken."""

    def __init__(self, module: types.CodeType) -> None:
        self.ids: dict[tuple[int, int], int] = {}
        self.lines: list[int] = []
        self.taken: list[int] = []
        monitoring, tool = sys.monitoring, sys.monitoring.COVERAGE_ID
        sides = (monitoring.events.BRANCH_LEFT, monitoring.events.BRANCH_RIGHT)
        monitoring.use_tool_id(tool, "proviso")
        for side, event in enumerate(sides):
            monitoring.register_callback(tool, event, lambda code, source, _, side=side: self.note(code, source, side))
        waiting = [module]
        while waiting:
            code = waiting.pop()
            waiting += [part for part in code.co_consts if isinstance(part, types.CodeType)]
            if code is not module and code.co_name != "__annotate__":
                monitoring.set_local_events(tool, code, sum(sides))
                positions = list(code.co_positions())
                for source, _, _ in code.co_branches():
                    self.ids[id(code), source] = len(self.lines)
                    self.lines += [positions[source // 2][0] or code.co_firstlineno] * 2

    def note(self, code: types.CodeType, source: int, side: int) -> object:
        if (id(code), source) in self.ids:
            self.taken.append(self.ids[id(code), source] + side)
        return sys.monitoring.DISABLE

    def news(self) -> Json:
        news = {"branches": self.taken, "branchLines": self.lines}
        self.taken = []
        return news if news["branches"] else {}


class Session:
    """One program, compiled for a batch of inputs."""

    def __init__(self, set_up: Json) -> None:
        self.program, self.is_detailed, self.is_test = set_up["program"], set_up["isDetailed"], set_up["isTest"]
        self.code = compile(self.program["code"], "code", "exec", dont_inherit=True)
        self.helpers = [compile(text, "helpers", "exec", dont_inherit=True) for text in self.program["helpers"]]
        for callee in self.program["callees"].values():
            callee["recalls"] = any(OLD in claim["source"] for claim in callee["requires"] + callee["ensures"])
            for claim in callee["requires"] + callee["ensures"]:
                claim["code"] = compile(claim["source"], "clause", "eval")
        self.coverage = Coverage(self.code) if self.is_test else None
        self.built_ins = {name: value for name, value in vars(builtins).items() if not name.startswith("__")}

    def run(self, trial: list[Json]) -> Json:
        # Each input gets the module afresh, so that a failure does not hang on the inputs before it.
        sys.modules["candidate"] = module = types.ModuleType("candidate")
        try:
            exec(self.code, vars(module))
        except BaseException as error:
            blame(error, is_clause=False)
            message = f"importing the code raises {explain(error)}"
            record = self.record({}, {}, None, error)
            return {"outcome": "violated", "message": message, "line": last_line(error), "record": record}
        # The code cannot change what a built-in or a helper means in a clause.
        scope = vars(module) | self.built_ins | {"math": math}
        for helper in self.helpers:
            exec(helper, scope)
        owner = self.program["owner"] and getattr(module, self.program["owner"])
        literals = vars(module) | self.built_ins | {"inf": math.inf, "nan": math.nan}
        instance: object = None
        for index, call in enumerate(trial):
            callee = self.program["callees"].get(call["method"])
            if callee is None or any(param["name"] not in call["inputs"] for param in callee["params"]):
                raise Unsure("the input does not fit the code's parameters")
            if index == 0 and callee["takesSelf"]:
                instance = object.__new__(owner) if owner else types.SimpleNamespace()
                for name, literal in call["state"].items():
                    object.__setattr__(instance, name, eval(literal, literals))
            values = {param["name"]: eval(call["inputs"][param["name"]], literals) for param in callee["params"]}
            values = {"self": instance, **values} if callee["takesSelf"] else values
            seen = self.call(getattr(owner or module, call["method"]), callee, values, scope, index)
            if seen["outcome"] != "passed" or (index == 0 and "exception" in seen):
                break
        return seen | (self.coverage.news() if self.coverage and seen["outcome"] == "passed" else {})

    def call(self, function: Any, callee: Json, values: Json, names: Json, index: int) -> Json:
        before = copy.deepcopy(values) if callee["recalls"] or self.is_detailed else {}
        scope = names | values | {OLD + name: value for name, value in before.items()}
        for claim in callee["requires"]:
            if self.breach(claim, scope):
                return {"outcome": "excluded", "message": f"the input does not meet `{claim['property']['formula']}`"}
        keywords = {param["name"]: values[param["name"]] for param in callee["params"] if param["isKeywordOnly"]}
        positional = [value for name, value in values.items() if name not in keywords]
        seen: Json = {"outcome": "passed", "message": "the contract holds on this input", "call": index}
        result = error = None
        try:
            result = function.__get__(*positional) if callee["isProperty"] else function(*positional, **keywords)
            if isinstance(result, types.CoroutineType):
                raise Unsure("an `async` function cannot be tested")
            scope["result"] = result
            seen["outputLiteral"] = show(result)
        except Unsure:
            raise
        except BaseException as raised:
            error, seen["exception"] = raised, type(raised).__name__
            if not any(kind.__name__ in callee["raises"] for kind in type(error).__mro__):
                blame(error, is_clause=False)
                seen |= {"outcome": "violated", "message": f"this raises {explain(error)}", "line": last_line(error)}
        if self.is_detailed:
            seen["record"] = self.record(before, values, result, error)
        for position, claim in enumerate(callee["ensures"]):
            is_promised = seen["outcome"] == "passed" and (error is None or claim["survivesExceptions"])
            if is_promised and (breach := self.breach(claim, scope)):
                message = f"`{claim['property']['name']}` {breach} after the call"
                seen |= {"outcome": "violated", "message": message, "property": position}
        if self.is_detailed and seen["outcome"] == "passed" and callee["mustReturn"] and result is error is None:
            seen |= {"outcome": "violated", "message": "this returns None, which its annotation rules out"}
        if not self.is_test:
            # How a whole class keeps its state is its own affair.
            state = None if self.program["isSequence"] else values.get("self")
            seen["digest"] = digest([index, seen.get("exception"), result, state])
            seen["arguments"] = digest([value for name, value in values.items() if name != "self"])
        return seen

    @staticmethod
    def breach(claim: Json, scope: Json) -> str | None:
        try:
            return None if eval(claim["code"], scope) else "is false"
        except Exception as error:
            blame(error, is_clause=True)
            return f"raises {type(error).__name__}"

    @staticmethod
    def record(before: Json, after: Json, result: object, error: BaseException | None) -> Json:
        pre_state, post_state = (to_json(getattr(own.get("self"), "__dict__", {})) for own in (before, after))
        inputs = {name: to_json(value) for name, value in before.items() if name != "self"}
        ending = {"outputLiteral": show(result)} if error is None else {"exception": type(error).__name__}
        states = {"preState": pre_state, "postState": post_state, "literals": {"inputs": {}, "state": {}}}
        return {"inputs": inputs, "output": to_json(result), **states, **ending}


session: Session | None = None


def prepare(text: str) -> str:
    """Imports the standard modules that a program names, and says whether any was new. None of the program runs."""
    program, known = json.loads(text)["program"], len(sys.modules)
    for node in (node for source in (program["code"], *program["helpers"]) for node in ast.walk(ast.parse(source))):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for name in [node.module or ""] if isinstance(node, ast.ImportFrom) else names:
            if name.partition(".")[0] in sys.stdlib_module_names and "__main__" not in name:
                with contextlib.suppress(ImportError):
                    __import__(name)
    return json.dumps(len(sys.modules) > known)


def load(text: str) -> str:
    global session
    # The code is meant for a 64-bit machine, where it has the whole recursion limit to itself.
    sys.maxsize = 2**63 - 1
    sys.setrecursionlimit(1020)
    session = Session(json.loads(text))
    return "null"


def run(text: str) -> str:
    try:
        return json.dumps(session.run(json.loads(text)))
    except Unsure as doubt:
        return json.dumps({"outcome": "unknown", "message": str(doubt)})
    except BaseException as error:
        return json.dumps({"outcome": "unknown", "message": f"the run could not be judged: {explain(error)}"})


sys.stdin, sys.stdout, sys.stderr = io.StringIO(), Sink(), Sink()
# Freeing a JavaScript object that start-up left behind would call out of the sandbox.
gc.collect()
gc.freeze()
