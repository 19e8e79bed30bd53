"""`init`: write a course kit with a starter port, the assignment and the specification."""

import shlex
import shutil
import sys
import textwrap
from argparse import Namespace
from pathlib import Path
from string import Template
from typing import NamedTuple

from reference.conformance.documents import ASSIGNMENT, SPEC, list_stage_rules, load_requirements
from reference.conformance.reports.failures import join_lines
from reference.conformance.schema import Schema, load_schema
from reference.errors import InputError
from reference.terminal.console import Terminal
from reference.version import SPEC_VERSION

STAGES_BY_DIFFICULTY = ("links", "graph", "tangents", "contours", "edges", "cycles", "pipeline")
_TEMPLATES = Path(__file__).parents[1] / "starters"


class _Language(NamedTuple):
    file_name: str
    interpreter: str
    function_template: str
    comment_prefix: str


_LANGUAGES = {
    "python": _Language(
        "port.py",
        "python",
        'def solve_$stage(data, parameters):\n    """$contract\n    """\n'
        '    raise NotImplementedError("solve_$stage is not written yet")\n\n',
        "    ",
    ),
    "javascript": _Language(
        "port.mjs",
        "node",
        "/**\n * $contract\n */\nfunction solve$Stage(data, parameters) {\n"
        '  throw new Error("solve$Stage is not written yet");\n}\n',
        " * ",
    ),
}


def run_command(options: Namespace, terminal: Terminal) -> bool:
    """Write the kit. Raise InputError if `options.directory` exists and is not empty."""
    directory, language = options.directory, _LANGUAGES[options.language]
    directory.mkdir(parents=True, exist_ok=True)
    if any(directory.iterdir()):
        raise InputError(f"{directory}: the directory is not empty")
    port_command = f"{language.interpreter} {language.file_name}"
    assignment = ASSIGNMENT.read_text(encoding="utf-8").replace("](../spec/", "](spec/")
    assignment = assignment.replace("python port.py", port_command)
    assignment = assignment.replace("port.py", language.file_name)
    (directory / "README.md").write_text(assignment, encoding="utf-8")
    (directory / language.file_name).write_text(_render_port(language), encoding="utf-8")
    shutil.copytree(SPEC, directory / "spec", copy_function=shutil.copyfile)
    run_arguments = "-m reference.conformance run --quick --points"
    commands = [
        f"cd {shlex.quote(str(directory))}",
        f"{shlex.quote(sys.executable)} {run_arguments} -- {port_command}",
    ]
    heading = f"Wrote {language.file_name}, README.md and spec/. Read README.md, and start with:"
    terminal.write(join_lines([heading, *(f"  {command}" for command in commands)]))
    return True


def _render_port(language: _Language) -> str:
    functions = []
    for stage in STAGES_BY_DIFFICULTY:
        first, *rest = _describe_contract(stage)
        contract = "\n".join([first, *((language.comment_prefix + line).rstrip() for line in rest)])
        template = Template(language.function_template)
        functions.append(template.substitute(stage=stage, Stage=stage.title(), contract=contract))
    source = (_TEMPLATES / f"{language.file_name}.template").read_text(encoding="utf-8")
    return Template(source).substitute(version=SPEC_VERSION, functions="\n".join(functions))


def _describe_contract(stage: str) -> list[str]:
    """Return the lines of a stage's documentation comment, derived from the specification."""
    schemas = load_schema("parameters")["properties"]
    names = [name for name, schema in schemas.items() if stage in schema["x-stages"]]
    if stage == "pipeline":
        names.append("those of every stage")
    rules = [load_requirements()[rule] for rule in list_stage_rules(stage) if rule != "PIPE-2"]
    fields = {
        "data": _describe_schema(load_schema(stage, "input")),
        "parameters": ", ".join(names),
        "returns": _describe_schema(
            load_schema(stage, "output"), max_depth=1 if stage == "pipeline" else 9
        ),
    }
    lines = [f"Compute the stage `{stage}`, as spec/{stage}.md defines it.", ""]
    for label, text in fields.items():
        lines += textwrap.wrap(f"{label + ':':<12}{text}", 92, subsequent_indent=" " * 12)
    return [*lines, "", *(f"{rule.id:<12}{rule.title}" for rule in rules)]


def _describe_schema(schema: Schema, max_depth: int = 9) -> str:
    """Return the required members in a notation like `{width, pairs: [{t1, t2}]}`, or ""."""
    if max_depth and "properties" in schema:
        members = (
            (name, _describe_schema(schema["properties"][name], max_depth - 1))
            for name in schema["required"]
        )
        text = ", ".join(f"{name}: {inner}" if inner else name for name, inner in members)
        return f"{{{text}}}{' or null' * ('null' in schema['type'])}"
    if max_depth and "items" in schema:
        return f"[{_describe_schema(schema['items'], max_depth) or schema['items']['type']}]"
    return ""
