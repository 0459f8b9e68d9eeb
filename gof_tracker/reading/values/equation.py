"""Predictions from an equation. It is parsed and checked against a fixed grammar, and never run as code."""

import ast
import re
import warnings
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from gof_tracker.common import limits
from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Floats

Term = Callable[[Mapping[str, Floats]], Any]

_OPERATORS = {ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide, ast.Pow: np.power}
_SIGNS = {ast.USub: np.negative, ast.UAdd: np.positive}
_FUNCTIONS = {
    "log10": np.log10,
    "ln": np.log,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sin": np.sin,
    "cos": np.cos,
}
_EXTREMES = {"min": np.minimum, "max": np.maximum}
_GRAMMAR = (
    "Use numbers, columns (odd names in `backquotes`), pi, day_of_year, + - * / **"
    f" and {' '.join(_FUNCTIONS | _EXTREMES)}."
)
_ROWS_AT_ONCE = 65_536  # bounds the memory of intermediate results


class Equation:
    def __init__(self, text: str) -> None:
        self.text = limits.checked_text(text.strip(), "equation", limits.EQUATION_LENGTH)
        self.columns: list[str] = []
        pieces = self.text.split("`")
        self._quoted = {f"__quoted{position}__": name for position, name in enumerate(pieces[1::2])}
        pieces[1::2] = [f" {placeholder} " for placeholder in self._quoted]
        source = " ".join("".join(pieces).replace("^", "**").replace("\u2212", "-").split())
        try:
            if len(pieces) % 2 == 0 or re.search(r"[#'\"]", source):
                raise SyntaxError("it has a stray quote or #")
            with warnings.catch_warnings(action="ignore"):
                self._term = self._compile(ast.parse(source, mode="eval").body)
        except (SyntaxError, OverflowError, RecursionError, MemoryError) as error:
            cause = error.msg if isinstance(error, SyntaxError) else "it is too large"
            raise GofError(f"--equation {self.text[:200]!r} cannot be read: {cause}. {_GRAMMAR}") from None

    def evaluate(self, columns: Mapping[str, Floats], n: int) -> Floats:
        """NaN where an input is missing or the result is not finite."""
        result = np.empty(n)
        with np.errstate(all="ignore"):
            for start in range(0, n, _ROWS_AT_ONCE):
                rows = slice(start, start + _ROWS_AT_ONCE)
                result[rows] = self._term({name: values[rows] for name, values in columns.items()})
        result[reduce(np.logical_or, map(np.isnan, columns.values()), np.isinf(result))] = np.nan
        return result

    def _compile(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
                constant = np.float64(number)
                return lambda _: constant
            case ast.Name(id=written):
                name = self._quoted.get(written, written)
                if name not in self.columns:
                    self.columns.append(name)
                return lambda columns: columns[name]
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return self._applied(_OPERATORS[type(operator)], [left, right])
            case ast.UnaryOp(sign, operand) if type(sign) in _SIGNS:
                return self._applied(_SIGNS[type(sign)], [operand])
            case ast.Call(ast.Name(id=function), [argument], []) if function.lower() in _FUNCTIONS:
                return self._applied(_FUNCTIONS[function.lower()], [argument])
            case ast.Call(ast.Name(id=function), [_, _, *_] as arguments, []) if function.lower() in _EXTREMES:
                return self._applied(lambda *values: reduce(_EXTREMES[function.lower()], values), arguments)
            case ast.Call(ast.Name(id="log")):
                raise SyntaxError("log could be log10 or ln")
        raise SyntaxError(f"{ast.unparse(node)[:60]} is not allowed")

    def _applied(self, function: Callable[..., Any], operands: list[ast.expr]) -> Term:
        terms = [self._compile(operand) for operand in operands]
        return lambda columns: function(*[term(columns) for term in terms])
