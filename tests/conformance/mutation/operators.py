"""The mutation operators, on the syntax tree of a module."""

import ast
import copy
from typing import NamedTuple

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.LShift: [ast.RShift],
    ast.RShift: [ast.LShift],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.BitXor: [ast.BitOr],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
}
NAME_PAIRS = (
    "min max, any all, x y, dx dy, gx gy, nx ny, x0 x1, y0 y1, ax bx, ay by, t1 t2, l1 l2,"
    "theta_a theta_b, bright dark, row column, width height, first last, before after, ceil floor"
)
SWAPPED_NAMES = {
    a: b for pair in NAME_PAIRS.split(",") for a, b in (pair.split(), pair.split()[::-1])
}
OPTIONAL_CALLS = {"abs", "sorted", "reversed", "round", "int"}
IGNORED_FIELDS = {"annotation", "returns", "decorator_list", "type_params", "bases"}


class Mutant(NamedTuple):
    function: str
    """The qualified name of the enclosing function, or "" at module level."""
    lines: range
    description: str
    tree: ast.Module
    """Valid only until the next mutant is generated."""


def iterate_mutants(tree):
    """Yield each first-order mutant of `tree`, which is modified in place and then restored."""

    def visit(parent, scope):
        for field, value in ast.iter_fields(parent):
            children = value if isinstance(value, list) else [value]
            for index, node in enumerate(children):
                if field in IGNORED_FIELDS or not isinstance(node, ast.AST) or is_ignored(node):
                    continue
                for replacement in iterate_replacements(node):
                    ast.fix_missing_locations(ast.copy_location(replacement, node))
                    context = (
                        parent
                        if isinstance(node, ast.Constant | ast.Name | ast.Attribute)
                        else node
                    )
                    before = summarize_node(context)
                    set_child(parent, field, index, replacement)
                    after = summarize_node(parent if context is parent else replacement)
                    lines = range(
                        context.lineno if hasattr(context, "lineno") else node.lineno,
                        node.end_lineno + 1,
                    )
                    yield Mutant(".".join(scope), lines, f"{before} → {after}", tree)
                    set_child(parent, field, index, node)
                is_scope = isinstance(node, ast.FunctionDef | ast.ClassDef)
                yield from visit(node, [*scope, node.name] if is_scope else scope)

    return visit(tree, [])


def set_child(parent, field, index, node):
    if isinstance(children := getattr(parent, field), list):
        children[index] = node
    else:
        setattr(parent, field, node)


def summarize_node(node):
    return ast.unparse(node).splitlines()[0]


def is_ignored(node):
    """Return whether `node` handles invalid input or progress, which no vector observes."""
    if isinstance(node, ast.If):
        return isinstance(node.body[0], ast.Raise) or ast.unparse(node.test) == "progress"
    if isinstance(node, ast.keyword):
        return node.arg == "strict"
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or isinstance(node, ast.Raise | ast.TypeAlias)


def replace_fields(node, **fields):
    replacement = copy.copy(node)
    vars(replacement).update(fields)
    return replacement


def iterate_replacements(node):
    match node:
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            for operator in OPERATORS.get(type(node.op), ()):
                yield replace_fields(node, op=operator())
            if isinstance(node, ast.BoolOp):
                for index in range(len(node.values)):
                    rest = node.values[:index] + node.values[index + 1 :]
                    yield replace_fields(node, values=rest) if len(rest) > 1 else copy.copy(rest[0])
        case ast.Compare():
            for index, original in enumerate(node.ops):
                for operator in OPERATORS[type(original)]:
                    yield replace_fields(
                        node, ops=[*node.ops[:index], operator(), *node.ops[index + 1 :]]
                    )
        case ast.UnaryOp():
            yield copy.copy(node.operand)
        case ast.Constant(value=bool()):
            yield ast.Constant(not node.value)
        case ast.Constant(value=int() | float()):
            yield from (ast.Constant(node.value + step) for step in (1, -1))
        case ast.Name(ctx=ast.Load()) if node.id in SWAPPED_NAMES:
            yield replace_fields(node, id=SWAPPED_NAMES[node.id])
        case ast.Attribute(ctx=ast.Load()) if node.attr in SWAPPED_NAMES:
            yield replace_fields(node, attr=SWAPPED_NAMES[node.attr])
        case ast.Call(func=ast.Name(id=name), args=[argument]) if name in OPTIONAL_CALLS:
            yield copy.copy(argument)
        case ast.IfExp():
            yield from (copy.copy(node.body), copy.copy(node.orelse))
        case ast.Expr(value=ast.Call()) | ast.Continue() | ast.Break():
            yield ast.Pass()
