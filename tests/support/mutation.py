"""Small automatic changes to a solution: an operator, a constant, a swapped name."""

import ast
import copy

OPERATORS = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.Pow: ast.Mult,
    ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE,
    ast.GtE: ast.Gt, ast.And: ast.Or, ast.Or: ast.And, ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd,
}  # fmt: skip
FUNCTIONS = {"max": "min", "min": "max", "mean": "sum", "argmin": "argmax", "argmax": "argmin"}


def mutants(source):
    """Yields (the changed line, the whole changed source)."""
    tree = ast.parse(source)
    original = ast.unparse(tree).splitlines()
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    parameters = [arg.arg for function in functions for arg in function.args.args]
    for index, node in enumerate(ast.walk(tree)):
        for field, value in _changes(node, parameters):
            changed = copy.deepcopy(tree)
            setattr(list(ast.walk(changed))[index], field, value)
            lines = ast.unparse(changed).splitlines()
            line = next(new for new, old in zip(lines, original, strict=True) if new != old)
            yield line.strip(), "\n".join(lines)


def _changes(node, parameters):
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in OPERATORS:
            yield "op", OPERATORS[type(op)]()
        case ast.Compare(ops=[op]) if type(op) in OPERATORS:
            yield "ops", [OPERATORS[type(op)]()]
        case ast.Constant(bool(value)):
            yield "value", not value
        case ast.Constant(int(value) | float(value)):
            yield "value", value + 1 if abs(value) <= 10 else value * 2
        case ast.Constant(str(value)) if len(value) == 1:
            yield "value", "B" if value == "A" else "A"
        case ast.Name(name, ast.Load()) if name in parameters and len(parameters) > 1:
            yield "id", parameters[(parameters.index(name) + 1) % len(parameters)]
        case ast.Name(name) if name in FUNCTIONS:
            yield "id", FUNCTIONS[name]
        case ast.Attribute(attr=name) if name in FUNCTIONS:
            yield "attr", FUNCTIONS[name]
