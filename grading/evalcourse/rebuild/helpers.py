"""Lets an answer use a helper or an import from further down.

Cells can be run in any order, so such a notebook worked for the student who wrote it.
"""

import builtins

from evalcourse import python_code
from evalcourse.rebuild.notebook import Step


def bring_helpers_forward(steps: list[Step], repairs: list[str]) -> list[Step]:
    result: list[Step] = []
    known = set(vars(builtins))
    for position, step in enumerate(steps):
        if step.answers and step.runs:
            later = steps[position + 1 :]
            next_test = next((i for i, each in enumerate(later) if each.role == "test"), 0)
            in_time = {name for each in later[:next_test] for name in _bound(each)}
            for name in sorted(python_code.names(step.source).needed - known - in_time):
                if helpers := _helpers(name, later[next_test:], known):
                    result += [Step("own", "code", source) for source in helpers]
                    repairs.append(f"{step.answers}: `{name}` is defined further down; run first.")
        known |= _bound(step)
        result.append(step)
    return result


def _bound(step: Step) -> frozenset[str]:
    return python_code.names(step.source).bound if step.runs else frozenset()


def _helpers(name: str, later: list[Step], known: set[str]) -> list[str]:
    """The code that defines `name`, after whatever that code needs in turn."""
    holder = next((s for s in later if s.role != "test" and name in _bound(s)), None)
    if holder is None or name in known:
        return []
    known.add(name)
    definitions = python_code.definitions(holder.source)
    whole_cell = holder.source if holder.is_students else ""
    source = "\n".join(d for d in definitions if name in python_code.names(d).bound) or whole_cell
    needed = sorted(python_code.names(source).needed)
    return [*(s for each in needed for s in _helpers(each, later, known)), source] if source else []
