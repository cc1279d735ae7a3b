"""Runs a generated function, and says which of the prover's claims about it the runs belie.

Each line of the file is: source, postcondition, proved places, then one field for each exact refutation.
"""

import itertools
import sys
from pathlib import Path
from typing import Any

FAULTS = {ZeroDivisionError: "DivisionByZero", IndexError: "IndexRange", TypeError: "NullUse"}


def failure(source: str, ensures: str, given: dict[str, Any]) -> str:
    """The kind and line of the obligation that this input breaks, or nothing."""
    scope: dict[str, Any] = {}
    exec(source.replace("return ", "return sys._getframe().f_lineno, "), {"sys": sys}, scope)
    try:
        line, result = scope["f"](given["a"], given["b"], given["o"], list(given["xs"]))
    except (ZeroDivisionError, IndexError, TypeError) as error:
        assert error.__traceback__ and error.__traceback__.tb_next
        return f"{FAULTS[type(error)]}@{error.__traceback__.tb_next.tb_lineno}"
    return "" if eval(ensures, {"result": result, **given}) else f"Postcondition@{line}"


def main() -> None:
    for row in Path(sys.argv[1]).read_text().splitlines():
        text, ensures, proved, *refutations = row.split("\t")
        source = text.replace("¶", "\n")
        for a, b, o, xs in itertools.product((-3, -1, 0, 2), (-2, 0, 1, 3), (None, 2), ([], [-2, 0, 1])):
            given: dict[str, Any] = {"a": a, "b": b, "o": o, "xs": xs}
            if failure(source, ensures, given) in proved.split():
                sys.exit(f"wrongly proved: {given} breaks {ensures} or faults in\n{source}")
        for refutation in refutations:
            place, *pairs = refutation.split(" ")
            values = {name: None if it == "null" else int(it) for name, it in (pair.split("=") for pair in pairs)}
            items = [values.get(f"xs[{at}]", 0) for at in range(values["len(xs)"] or 0)]
            if failure(source, ensures, {"a": values["a"], "b": values["b"], "o": values["o"], "xs": items}) != place:
                sys.exit(f"wrongly refuted: {refutation} with {ensures} in\n{source}")


main()
