"""Turns the text of a query into its columns and a tree of conditions."""

from __future__ import annotations

import re
from typing import Any

# ("OR", left, right), ("AND", left, right), ("NOT", inner) or (operator, column, number)
Condition = tuple[Any, ...]

TOKEN = re.compile(r"-?\w+|<>|\S")


def parse(sql: str) -> tuple[list[str], Condition | None]:
    """The selected columns, and the WHERE condition if there is one. A malformed query raises ValueError."""
    tokens = TOKEN.findall(sql)
    if not _skip(tokens, "SELECT"):
        raise ValueError("a query starts with SELECT")
    columns = [_take(tokens)]
    while _skip(tokens, ","):
        columns.append(_take(tokens))
    condition = _condition(tokens, "OR") if _skip(tokens, "WHERE") else None
    if tokens:
        raise ValueError(f"unexpected {tokens[0]}")
    return columns, condition


def _condition(tokens: list[str], joint: str) -> Condition:
    """Operands joined by OR, or by AND, which binds more tightly."""
    left = _condition(tokens, "AND") if joint == "OR" else _operand(tokens)
    return (joint, left, _condition(tokens, joint)) if _skip(tokens, joint) else left


def _operand(tokens: list[str]) -> Condition:
    if _skip(tokens, "NOT"):
        return ("NOT", _operand(tokens))
    if _skip(tokens, "("):
        inner = _condition(tokens, "OR")
        if not _skip(tokens, ")"):
            raise ValueError("a parenthesis is not closed")
        return inner
    column, operator = _take(tokens), _take(tokens)
    if operator not in ("=", "<>", "<", ">"):
        raise ValueError(f"{operator} is no comparison")
    return (operator, column, int(_take(tokens)))


def _skip(tokens: list[str], word: str) -> bool:
    if tokens[:1] != [word]:
        return False
    del tokens[0]
    return True


def _take(tokens: list[str]) -> str:
    if not tokens:
        raise ValueError("the query ends too soon")
    return tokens.pop(0)
