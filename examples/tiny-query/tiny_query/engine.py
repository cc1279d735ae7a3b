"""Runs a query."""

from __future__ import annotations

from typing import Optional

from .parser import Condition, parse

Row = dict[str, Optional[int]]


def query(sql: str, rows: list[Row]) -> list[tuple[int | None, ...]]:
    """The selected columns of the rows for which the condition is true, in their order."""
    columns, condition = parse(sql)
    kept = [row for row in rows if condition is None or _truth(condition, row) is True]
    return [tuple(row[column] for column in columns) for row in kept]


def _truth(condition: Condition, row: Row) -> bool | None:
    """SQL has three truth values, and None stands for unknown."""
    kind: str = condition[0]
    if kind == "NOT":
        inner = _truth(condition[1], row)
        return None if inner is None else not inner
    if kind in ("AND", "OR"):
        sides = [_truth(side, row) for side in condition[1:]]
        decisive = kind == "OR"
        if decisive in sides:
            return decisive
        return None if None in sides else not decisive
    return _compare(kind, row[condition[1]], condition[2])


def _compare(operator: str, value: int | None, number: int) -> bool | None:
    if value is None:
        # NULL matches nothing.
        return False
    return {"=": value == number, "<>": value != number, "<": value < number, ">": value > number}[operator]
