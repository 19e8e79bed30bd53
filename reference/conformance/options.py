"""The arguments of `python -m reference.conformance`."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn, override

from reference.conformance.checkers import LEVELS, PROFILES
from reference.conformance.documents import GOLDEN, SPEC
from reference.conformance.stages import CHAIN, STAGES
from reference.errors import InputError
from reference.version import SPEC_VERSION, __version__

LANGUAGES = ("python", "javascript")
DEFAULT_SEEDED_CASES = 30

_EPILOG = f"""\
exit status: 0 conforming, 1 not conforming, 2 usage error
the specification: {SPEC}
the vectors:       {GOLDEN}"""


class _Parser(argparse.ArgumentParser):
    @override
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    """Return the options, with the arguments after `--` as `command`, or raise InputError."""
    separator = arguments.index("--") if "--" in arguments else len(arguments)
    parser = _build_parser()
    options, extra = parser.parse_known_args(arguments[:separator])
    options.command = list(arguments[separator + 1 :])
    if (options.action in ("run", "fuzz")) != bool(options.command):
        problem = "takes no command" if options.command else "needs `-- COMMAND…`, the port to test"
        parser.error(f"{options.action} {problem}")
    if extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    if options.action == "run":
        if options.set and not options.image:
            parser.error("--set needs --image, as each vector has its own parameters")
        if options.rule and (options.image or options.seed is not None):
            parser.error("--rule selects vectors, so it cannot be used with --image or --seed")
        if options.points and (options.name or options.rule or options.profile == "paper"):
            parser.error("--points marks whole stages, so it cannot be used with a filter on cases")
        if options.cases and options.seed is None:
            parser.error("--cases needs --seed")
        if options.profile == "paper" and (options.own_stages or options.level):
            parser.error("--profile paper has its own level, and checks no edges or tangents")
        options.cases = options.cases or DEFAULT_SEEDED_CASES
    return options


def _build_parser() -> _Parser:
    parser = _Parser(
        prog="python -m reference.conformance",
        description="Check a port of the method, in any language, against the specification.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    version = f"contour-closure {__version__}, spec {SPEC_VERSION}"
    parser.add_argument("--version", action="version", version=version)
    actions = parser.add_subparsers(dest="action", required=True)

    def add_action(name: str, text: str, usage: str | None = None) -> _Parser:
        return actions.add_parser(name, help=text, description=text, usage=usage)

    usage = "%(prog)s [options] -- COMMAND…"
    run = add_action("run", "test a port on the golden vectors, an image or seeded cases", usage)
    fuzz = add_action("fuzz", "test a port on random inputs, and shrink its failures", usage)
    check = add_action("check", "verify the cycles in a saved result file")
    init = add_action("init", "write a starter port, the assignment and the specification")
    serve = add_action("serve", "run the reference as a port, on standard input and output")
    _add_port_options(run)
    _add_run_options(run)
    _add_port_options(fuzz)
    add = fuzz.add_argument
    add("--cases", type=_make_positive(int), default=100, metavar="N", help="for each stage (100)")
    add("--seed", type=int, default=0, metavar="N", help="the same seed gives the same cases (0)")
    add("--save", type=Path, default=Path("found"), metavar="DIR", help="for failures (found)")
    check.add_argument("file", type=Path, metavar="FILE", help="a JSON result file")
    check.add_argument("-v", "--verbose", action="store_true", help="explain every error")
    init.add_argument("--language", choices=LANGUAGES, default="python", help="(python)")
    init.add_argument("directory", type=Path, metavar="DIRECTORY", help="a new or empty directory")
    serve.add_argument("--plain", action="store_true", help="use the plain, unoptimized modules")
    return parser


def _add_port_options(parser: _Parser) -> None:
    add = parser.add_argument
    text = f"only this stage, which the port must then have; repeatable ({', '.join(STAGES)})"
    add("--stage", action="append", default=[], choices=STAGES, metavar="STAGE", help=text)
    add("--level", choices=LEVELS, help="the level for cycles (the port's, or else exact)")
    text = "for each reply (10; 300 for an image; a large vector states its own)"
    add("--timeout", type=_make_positive(float), metavar="SECONDS", help=text)
    add("--pictures", type=Path, metavar="DIR", help="for drawings of failures (a temporary one)")
    own = parser.add_mutually_exclusive_group()
    for count, stage in enumerate(CHAIN[:2], 1):
        text = f"accept the port's own {stage}, and check the later stages on them"
        own.add_argument(
            f"--own-{stage}",
            action="store_const",
            dest="own_stages",
            const=CHAIN[:count],
            default=(),
            help=text,
        )


def _add_run_options(parser: _Parser) -> None:
    add, add_source = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    text = "only cases of this name, with * and ? as in a shell; repeatable"
    add("--name", action="append", default=[], metavar="PATTERN", help=text)
    text = "only vectors that test this rule, such as LINK-3; repeatable"
    add("--rule", action="append", default=[], type=str.upper, metavar="ID", help=text)
    add("--quick", action="store_true", help="skip the large vectors")
    add("--profile", choices=PROFILES, default="full", help="paper: only what the paper defines")
    add_source("--vectors", type=Path, metavar="PATH", help="a vector or a directory of them")
    add_source("--image", type=Path, metavar="FILE", help="compare every stage on this image")
    add_source("--seed", type=int, metavar="N", help="generate fresh cases from this seed")
    text = f"for each stage, with --seed ({DEFAULT_SEEDED_CASES})"
    add("--cases", type=_make_positive(int), metavar="N", help=text)
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="a parameter, for --image")
    add("--known-failures", type=Path, metavar="FILE", help="cases that may fail, one on each line")
    add("--points", action="store_true", help="show each stage's points, for the assignment")
    add("--junit", type=Path, metavar="FILE", help="also write the outcomes as JUnit XML")
    add("--json", type=Path, metavar="FILE", help="also write the outcomes as JSON")
    add("-v", "--verbose", action="store_true", help="explain every failure")


def _make_positive(number_type: Callable[[str], float]) -> Callable[[str], float]:
    """Return an argparse type that accepts a `number_type` above 0 and at most a million."""

    def parse_positive(text: str) -> float:
        if not 0 < number_type(text) <= 1e6:
            raise argparse.ArgumentTypeError(f"must be above 0 and at most a million, not {text}")
        return number_type(text)

    parse_positive.__name__ = "integer" if number_type is int else "number"
    return parse_positive
