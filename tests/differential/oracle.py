"""What CPython really does. Answers each line of JSON on stdin with one on stdout."""

import ast
import copy
import io
import json
import math
import resource
import signal
import sys
import warnings

CPU_SECONDS = 0.05
MEMORY_BYTES = 1 << 29
SIZE_LIMIT = 200
LITERALS = {"inf": math.inf, "nan": math.nan}


class OutOfBudget(BaseException):
    """The run was too long, or its values too large, to judge."""


def expire(*_):
    raise OutOfBudget


def attempt(function, *args):
    """The result and None, or None and the exception."""
    # The timer repeats, since a `finally` can swallow the first alarm.
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS, CPU_SECONDS)
    try:
        return function(*args), None
    except MemoryError:
        raise OutOfBudget from None
    except Exception as error:
        if "integer string conversion" in str(error):
            raise OutOfBudget from None
        return None, error
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def load(*sources):
    scope = {"__name__": "__main__"}
    for source in sources:
        exec(source, scope)
    return scope


def parts(value):
    return [part for pair in value.items() for part in pair] if isinstance(value, dict) else list(value)


def tree(value, depth=0):
    """The value with all its types spelt out."""
    if depth > 8 or isinstance(value, int) and value.bit_length() > 4000:
        raise OutOfBudget
    if not isinstance(value, (str, list, tuple, set, dict)):
        return [type(value).__name__, repr(value)]
    if len(value) > SIZE_LIMIT:
        raise OutOfBudget
    return [type(value).__name__, value if isinstance(value, str) else [tree(part, depth + 1) for part in parts(value)]]


def facts(name, value):
    """Clauses that together say that `name` is just `value`."""
    if value is None:
        yield f"{name} is None"
        return
    yield f"type({name}) is {type(value).__name__}"
    if isinstance(value, (list, tuple, dict)):
        yield f"len({name}) == {len(value)}"
        if isinstance(value, dict):
            yield f"list({name}) == {list(value)!r}"
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from facts(f"{name}[{key!r}]", value[key])
    elif isinstance(value, float) and not math.isfinite(value):
        yield f"math.isnan({name})" if math.isnan(value) else f"{name} == {'-' * (value < 0)}math.inf"
    else:
        yield f"{name} == {value!r}"


def run(code, names, inputs):
    """For each input of `f`, what it gives and what it leaves in its arguments."""

    def one(literals):
        args = [eval(literal) for literal in literals]
        result, error = attempt(function, *args)
        after = [tree(arg) for arg in args]
        if error:
            return {"outcome": {"raised": type(error).__name__, "after": after}, "truth": "True"}
        outcome = {"result": tree(result), "after": after}
        changed = [(name, arg) for name, arg in zip(names, args) if isinstance(arg, (list, set, dict))]
        truth = " and ".join(fact for name, value in [("result", result), *changed] for fact in facts(name, value))
        return {"outcome": outcome, "truth": truth}

    function = load(code)["f"]
    return [within_budget(one, literals) for literals in inputs]


class Contract(ast.NodeTransformer):
    """Gives `old` and `implies` their meaning."""

    def __init__(self, names):
        self.names = names

    def visit_Call(self, node):
        self.generic_visit(node)
        name, args = ast.unparse(node.func), [ast.unparse(arg) for arg in node.args]
        if name == "old":
            bound = ", ".join(f"{own}=_old[{own!r}]" for own in self.names)
            return ast.parse(f"(lambda {bound}: {args[0]})()", mode="eval").body
        return ast.parse(f"(not ({args[0]}) or ({args[1]}))", mode="eval").body if name == "implies" else node


def judge(code, subject, runs, clauses, requires=(), raises=(), helpers=()):
    """For each run, the exception that `raises` forbids and the clauses that break. A run is one call of a function,
    or the calls on an instance of a class, whose clauses are invariants. One that `requires` excludes breaks nothing."""
    (scope, error), compiled = attempt(load, code), {}
    if error:
        return [{"crash": type(error).__name__, "broken": [], "returned": False} for _ in runs]
    visible = {**scope, "math": math}
    for helper in helpers:
        exec(helper, visible)
    target, allowed = scope[subject], tuple(eval(name, scope) for name in raises)

    def holds(clause, variables):
        if clause not in compiled:
            parsed = Contract(list(variables["_old"])).visit(ast.parse(clause, mode="eval"))
            compiled[clause] = compile(ast.unparse(parsed), "<clause>", "eval")
        return attempt(lambda: bool(eval(compiled[clause], {**visible, **variables})))[0]

    def one(calls):
        broken, instance = set(), None
        for call in calls:
            args = {name: eval(literal, {**scope, **LITERALS}) for name, literal in call["inputs"].items()}
            variables = {**args, "_old": copy.deepcopy(args)}
            if instance is None and not all(holds(clause, variables) for clause in requires):
                return {"crash": None, "broken": [], "returned": False}
            result, error = attempt(target if instance is None else getattr(instance, call["method"]), *args.values())
            if error and not isinstance(error, allowed):
                return {"crash": type(error).__name__, "broken": sorted(broken), "returned": False}
            if error and instance is None:
                return {"crash": None, "broken": [], "returned": False}
            if isinstance(target, type):
                instance = result if instance is None else instance
                variables = {"self": instance, "_old": {}}
            variables["result"] = result
            broken.update(index for index, clause in enumerate(clauses) if not holds(clause, variables))
        return {"crash": None, "broken": sorted(broken), "returned": True}

    return [within_budget(one, calls) for calls in runs]


def within_budget(work, argument):
    try:
        return work(argument)
    except (OutOfBudget, MemoryError):
        return None


def main():
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGVTALRM, expire)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    replies = sys.stdout
    for line in sys.stdin:
        sys.stdout = io.StringIO()
        job, request = json.loads(line)
        print(json.dumps({"run": run, "judge": judge}[job](**request)), file=replies, flush=True)


main()
