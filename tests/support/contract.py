"""What a contract means, on CPython. It runs the code that it is given, so it is for the project's own cases only."""

from __future__ import annotations

import ast
import builtins
import math
from collections.abc import Callable
from copy import deepcopy
from types import SimpleNamespace
from typing import Any


class Contract(ast.NodeTransformer):
    """A function and its clauses, compiled."""

    def __init__(self, code: str, spec: dict[str, Any]) -> None:
        self.module: dict[str, Any] = {"math": math}
        exec(code, self.module)
        defined = [node for node in ast.parse(code).body if isinstance(node, ast.FunctionDef)]
        self.definition = {node.name: node for node in defined}[spec.get("function", defined[-1].name)]
        self.function = self.module[self.definition.name]
        self.names = [argument.arg for argument in self.definition.args.args]
        self.is_method = self.names[:1] == ["self"]
        self.raises = tuple({**vars(builtins), **self.module}[name] for name in spec.get("raises", []))
        self.requires, self.ensures, self.invariant = (
            self.clauses(spec.get(key, [])) for key in ("requires", "ensures", "invariant")
        )

    def clauses(self, texts: str | list[str] | dict[str, str]) -> dict[str, Callable[..., object]]:
        listed = [texts] if isinstance(texts, str) else texts.values() if isinstance(texts, dict) else texts
        parameters = ", ".join([*self.names, "result=None", "_entry=None"])
        bodies = {text: ast.unparse(self.visit(ast.parse(text.strip()))) for text in listed}
        return {text: eval(f"lambda {parameters}: ({body})", self.module) for text, body in bodies.items()}

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        callee, parts = ast.unparse(node.func), [ast.unparse(part) for part in node.args]
        if callee == "old":
            return ast.parse(f"(lambda {', '.join(self.names)}: ({parts[0]}))(**_entry)", mode="eval").body
        if callee == "implies":
            return ast.parse("({1}) if ({0}) else True".format(*parts), mode="eval").body
        return node

    def arguments(self, inputs: dict[str, Any], state: dict[str, Any]) -> dict[str, Any]:
        return {"self": SimpleNamespace(**state), **inputs} if self.is_method else inputs

    def admits(self, arguments: dict[str, Any]) -> bool:
        assumed = self.requires | (self.invariant if self.is_method else {})
        try:
            return all(clause(**arguments) for clause in assumed.values())
        except Exception:
            return False

    def breach(self, arguments: dict[str, Any]) -> str | None:
        """Makes the call. Gives the name of the exception that it must not raise, or the first clause that fails."""
        entry, result, promised = deepcopy(arguments), None, self.ensures | self.invariant
        try:
            result = self.function(**arguments)
        except self.raises:
            promised = self.invariant if self.is_method else {}
        except Exception as error:
            return type(error).__name__
        for text, clause in promised.items():
            try:
                if not clause(**arguments, result=result, _entry=entry):
                    return text
            except Exception:
                return text
        return None
