"""The plain method stays short enough to read in an hour."""

import ast
import tokenize

from tests.commands import ROOT

MAX_CODE_LINES = 850


def collect_imported_paths(module, paths):
    path = ROOT.joinpath(*module.split(".")).with_suffix(".py")
    if path not in paths:
        paths.add(path)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("reference"):
                collect_imported_paths(node.module, paths)
    return paths


def count_code_lines(path):
    """Count the lines that are not blank, comments or docstrings."""
    with path.open("rb") as file:
        tokens = [t for t in tokenize.tokenize(file.readline) if t.type != tokenize.COMMENT]
    lines = {token.start[0] for token in tokens[1:] if token.string.strip()}
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            lines -= set(range(node.lineno, node.end_lineno + 1))
    return len(lines)


def test_plain_method_fits_its_line_limit():
    paths = collect_imported_paths("reference.cycles", set())
    assert ROOT / "reference" / "edges.py" in paths
    assert sum(map(count_code_lines, paths)) <= MAX_CODE_LINES
