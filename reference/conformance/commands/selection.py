"""The cases that the options of `run` select."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reference.conformance.cases import Case, make_image_cases
from reference.conformance.checkers.paper import is_determined_by_paper
from reference.conformance.documents import GOLDEN
from reference.conformance.generators import generate_seeded_cases
from reference.conformance.runner import matches_patterns
from reference.conformance.stages import STAGES
from reference.conformance.vectors import VectorFile, read_vectors
from reference.errors import InputError
from reference.image import read_image
from reference.support.progress import Progress
from reference.terminal.settings import parse_parameters


class Selection(NamedTuple):
    """The cases to run, and what was filtered out."""

    cases: list[Case]
    omitted_large: list[Case]
    """The headers of the vectors that only `--quick` excludes."""
    unmatched_known_failures: list[str]


def select_cases(options: Namespace, known_failures: list[str], progress: Progress) -> Selection:
    """Load or generate the cases, and filter them. Raise InputError if none remains."""
    stages = [stage for stage in options.stage or STAGES if stage not in options.own_stages]
    sources = _list_sources(options, stages, progress)
    unmatched = [p for p in known_failures if not any(matches_patterns(s, [p]) for s in sources)]

    sources = [source for source in sources if source.stage in stages]
    for pattern in options.name:
        if not any(matches_patterns(source, [pattern]) for source in sources):
            raise InputError(f"--name: no case is called {pattern!r}")
    sources = [source for source in sources if matches_patterns(source, options.name or ["*"])]
    headers = [source if isinstance(source, Case) else source.header for source in sources]
    for rule in options.rule:
        if not any(rule in header.requirements for header in headers):
            raise InputError(f"--rule: no selected vector tests {rule!r}")

    cases, omitted_large = [], []
    for source, header in zip(sources, headers, strict=True):
        if options.rule and set(options.rule).isdisjoint(header.requirements):
            continue
        if header.timeout and (options.quick or options.profile == "paper"):
            omitted_large.append(header)
        else:
            cases.append(source if isinstance(source, Case) else source.load_case())
    if options.profile == "paper":
        cases, omitted_large = list(filter(is_determined_by_paper, cases)), []
    if not cases:
        raise InputError(f"{options.vectors or 'the selection'}: there are no vectors to run")
    return Selection(cases, omitted_large, unmatched)


def _list_sources(
    options: Namespace, stages: list[str], progress: Progress
) -> Sequence[Case | VectorFile]:
    if options.image:
        image, parameters = read_image(options.image).grey, parse_parameters(options.set)
        return list(make_image_cases(image, options.image.stem, parameters, progress))
    if options.seed is not None:
        return [c for s in stages for c in generate_seeded_cases(s, options.cases, options.seed)]
    return read_vectors(options.vectors or GOLDEN)


def list_selector_options(options: Namespace, case: Case) -> list[str]:
    """Return the options of `run` that select only `case`."""
    profile = [f"--profile={options.profile}"] if options.profile == "paper" else []
    if options.image:
        settings = [f"--set={setting}" for setting in options.set]
        return [f"--image={options.image}", *settings, *profile, "--stage", case.stage]
    source = [f"--vectors={options.vectors}"] if options.vectors else []
    if options.seed is not None:
        source = [f"--seed={options.seed}", f"--cases={options.cases}", "--stage", case.stage]
    return [*source, *profile, "--name", case.name]


def read_known_failures(path: Path) -> list[str]:
    """Return the names or patterns in a file, one on each line. A # starts a comment."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeError:
        raise InputError(f"{path}: save it as UTF-8 text") from None
    return [pattern for line in lines if (pattern := line.partition("#")[0].strip())]
