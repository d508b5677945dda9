"""Compiles a module so that it reports each value that it reads or computes, each call and each exception.

Python's own hooks show only lines and variables, and would miss the call in `out.write(struct.pack("l", n))`.
diagnosis/lines/python_values/events.py describes the fields of a site.
"""

from __future__ import annotations

import ast
import warnings
from itertools import count
from types import CodeType
from typing import Any

from xrepro_describe import FORMAT
from xrepro_log import ENTER, RAISED, VALUE

_READS = (ast.Name, ast.Attribute, ast.Subscript)
_OPERATIONS = (ast.Call, ast.BinOp, ast.UnaryOp, ast.Compare, ast.JoinedStr, ast.Await, ast.List, ast.Tuple, ast.Set)
_COLLECTIONS = (ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_UNTOUCHED = ("annotation", "returns", "pattern", "type_params", "format_spec")
_BRANCHES = ("test", "ifs", "iter", "guard", "subject")


def rewritten(source: bytes, path: str, key: str) -> CodeType:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a run from cached bytecode has none either
        module = ast.parse(source, path)
        module.body = _Rewriter(key).as_call(module.body, [], _at(1))
        return compile(module, path, "exec", dont_inherit=True)


def _at(line: int | None) -> dict[str, Any]:
    return {"lineno": line, "end_lineno": line, "col_offset": 0, "end_col_offset": 0}


def _names(target: Any) -> list[str]:
    if isinstance(target, (ast.Tuple, ast.List)):
        return [name for each in target.elts for name in _names(each)]
    if isinstance(target, (ast.Starred, ast.Subscript)):
        return _names(target.value)
    return [getattr(target, "id", None) or getattr(target, "attr", "")]


class _Rewriter:
    def __init__(self, key: str) -> None:
        self._key, self._numbers, self._function = key, count(1), "<module>"
        self._imported: set[str] = set()
        self._class = 0  # the site of the class whose body this is

    def as_call(self, body: list[Any], parameters: list[str], at: dict[str, Any]) -> list[Any]:
        """The docstring and the imports from `__future__` must stay first."""
        first = 0
        for each in body:
            is_text = isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant)
            if not (is_text or getattr(each, "module", "") == "__future__"):
                break
            first += 1
        enter = ast.Expr(self._report(ENTER, at, "", binds=parameters), **at)
        rest = [*self._block(body[first:]), self._leaving(_at(body[-1].end_lineno) if body else at)]
        return [*body[:first], enter, self._guarded(rest, at)]

    def _report(
        self, hook: str, at: dict[str, Any], marks: str, *values: Any, site: int = 0, user: int = 0, name: str = "",
        binds: list[str] | None = None,
    ) -> ast.Call:  # fmt: skip
        fields = self._key, site or next(self._numbers), at["lineno"], marks, user, name, " ".join(binds or ())
        text = ast.Constant("\t".join(map(str, (*fields, self._function))), **at)
        return ast.Call(ast.Name(hook, ast.Load(), **at), [text, *values], [], **at)

    def _leaving(self, at: dict[str, Any]) -> ast.Expr:
        return ast.Expr(self._report(VALUE, at, "h", ast.Constant(None, **at)), **at)

    def _guarded(self, body: list[Any], at: dict[str, Any], marks: str = "") -> ast.Try:
        report = ast.Expr(self._report(RAISED, at, marks), **at)
        return ast.Try(body, [ast.ExceptHandler(None, None, [report, ast.Raise(None, None, **at)], **at)], [], [], **at)

    def _block(self, statements: list[Any]) -> list[Any]:
        return [each for statement in statements for each in self._statement(statement)]

    def _statement(self, node: Any) -> list[Any]:
        at = _at(node.lineno)
        if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            return self._definition(node, at)
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            self._imported.update((each.asname or each.name).partition(".")[0] for each in node.names)
        elif isinstance(node, ast.Return):
            if not node.value:
                return [self._leaving(at), node]
            node.value = self._value(node.value, 0, "h")
        elif isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
            self._assignment(node)
        elif type(node).__name__ != "TypeAlias" and not isinstance(getattr(node, "value", None), ast.Constant):
            self._parts(node, 0)
            if hasattr(node, "handlers") or isinstance(node, (ast.With, ast.AsyncWith)):
                node.body = [self._guarded(node.body, at, "c")]
        return [node]

    def _definition(self, node: Any, at: dict[str, Any]) -> list[Any]:
        outer, site = (self._function, self._class), next(self._numbers)
        if isinstance(node, ast.ClassDef):
            self._class = site
            node.body = self._block(node.body)
        else:
            self._parts(node.args, 0)
            self._function, self._class = node.name, 0
            parameters = [each.arg for each in ast.iter_child_nodes(node.args) if isinstance(each, ast.arg)]
            node.body = self.as_call(node.body, parameters, at)
        self._function, self._class = outer
        if self._class:
            return [node]
        defined = self._report(VALUE, at, "", ast.Name(node.name, ast.Load(), **at), site=site, binds=[node.name])
        return [node, ast.Expr(defined, **at)]

    def _assignment(self, node: Any) -> None:
        """The value goes to the object whose item or attribute is set, or for `_fields_` to the class."""
        targets, adds = getattr(node, "targets", None) or [node.target], isinstance(node, ast.AugAssign)
        if not node.value:
            return
        binds = [name for target in targets for name in _names(target)]
        user = self._class if "_fields_" in binds else 0
        for target in targets:
            if isinstance(target, (ast.Attribute, ast.Subscript)) and not adds:
                user, at = next(self._numbers), _at(target.lineno)
                target.value = self._report(VALUE, at, "s", self._value(target.value, user), site=user)
        adds |= any(isinstance(target, ast.Subscript) for target in targets)
        node.value = self._value(node.value, user, "a" if adds else "=", binds)

    def _parts(self, node: Any, user: int) -> None:
        target = getattr(node, "target", None) or getattr(node, "optional_vars", None)
        for field, part in ast.iter_fields(node):
            if field in _UNTOUCHED or not isinstance(part, (list, ast.AST)):
                continue
            if isinstance(part, list) and part and isinstance(part[0], ast.stmt):
                setattr(node, field, self._block(part))
                continue
            binds = _names(target) if target and field in ("iter", "value", "context_expr") else None
            marks = "b" * (field in _BRANCHES)
            marks += "h" * (field in ("body", "elt") or isinstance(node, (ast.Yield, ast.YieldFrom)))
            done = [self._value(each, user, marks, binds) for each in (part if isinstance(part, list) else [part])]
            setattr(node, field, done if isinstance(part, list) else done[0])

    def _value(self, node: Any, user: int, marks: str = "", binds: list[str] | None = None) -> Any:
        """`and`, `or` and `if` stay as they are, or Python would ask an object for its truth twice."""
        if isinstance(node, ast.BoolOp):
            *first, last = node.values
            node.values = [self._value(each, user, marks + "b", binds) for each in first]
            node.values.append(self._value(last, user, marks, binds))
        elif isinstance(node, ast.IfExp):
            node.test = self._value(node.test, 0, "b")
            node.body, node.orelse = (self._value(each, user, marks + "=", binds) for each in (node.body, node.orelse))
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not) and "b" in marks:
            node.operand = self._value(node.operand, user, marks, binds)
        elif isinstance(node, ast.Constant):
            is_format = isinstance(node.value, str) and len(node.value) < 64 and FORMAT.fullmatch(node.value)
            if is_format or marks.strip("b"):
                return self._report(VALUE, _at(node.lineno), marks, node, user=user, binds=binds)
        elif isinstance(node, (*_READS, *_OPERATIONS, *_COLLECTIONS)):
            if isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)):
                return node
            return self._operation(node, user, marks, binds)
        elif isinstance(node, ast.AST):
            self._parts(node, 0 if isinstance(node, (ast.Lambda, ast.Yield)) else user)
        return node

    def _operation(self, node: Any, user: int, marks: str, binds: list[str] | None) -> ast.Call:
        site, is_call = next(self._numbers), isinstance(node, ast.Call)
        named = base = node.func if is_call else node
        while isinstance(base, ast.Attribute):
            base = base.value
        marks += "c" * is_call + "r" * isinstance(node, _READS) + "i" * (getattr(base, "id", "") in self._imported)
        marks += "v" * isinstance(node, ast.Name)
        name = getattr(named, "id", None) or getattr(named, "attr", "")
        at = _at(named.end_lineno if name else node.lineno)  # in a chain of calls, the line of this one
        if is_call and isinstance(named, ast.Attribute):  # the object says more than its bound method
            node.func = None
            named.value = self._value(named.value, site)
            self._parts(node, site)
            node.func = named
        elif isinstance(node, ast.JoinedStr):
            for each in node.values:
                self._parts(each, site)
        else:
            self._parts(node, site)
        return self._report(VALUE, at, marks, node, site=site, user=user, name=name, binds=binds)
