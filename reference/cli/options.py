"""The command's arguments and its help."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import fields
from functools import partial
from typing import cast
lazy from textwrap import fill

from reference.arguments import METHODS, InputKind, validate_arguments
from reference.errors import InputError
from reference.output import View, get_format
from reference.output.view import FILTERS
from reference.parameters import Parameters
from reference.terminal.console import PROGRAM, Terminal
from reference.terminal.settings import parse_parameters, parse_value
from reference.version import SPEC_VERSION, __version__

DESCRIPTION = "Outline, count and measure the objects in an image, after Elder and Zucker (1996)."

EPILOG = f"""
formats, chosen by the suffix of the name given to -o:
  .png .svg             the outlines over the image
  .csv                  a row of measurements for each region
  .labels.png .tif      a 16-bit label image
  .mask.png             white inside the regions, black outside
  .cutout.png           the regions on a transparent background
  .geojson              polygons for QuPath and GIS tools
  .coco.json            a COCO data set
  .json                 the regions and all contours, as --json prints them
  .html                 a page that walks through every stage

examples:
  {PROGRAM} coins.pgm -o coins.png -o coins.csv
  {PROGRAM} nuclei.tif --min-area 30 --exclude-border --pixel-size 0.325um
  {PROGRAM} horse.jpg --method objects --box 40,25,610,420 -o horse.cutout.png
  {PROGRAM} photos/ --jobs 4 -o 'out/{{name}}.svg' -o all.csv

parameters for --set, with their defaults:
"""


def parse_options(arguments: Sequence[str], terminal: Terminal) -> argparse.Namespace | None:
    """Return the options, with their `parameters` and `view`, or None after --help or --version.

    Raises InputError if an argument is invalid, or has no effect in combination with the others.
    """
    parser = _build_parser()
    try:
        options = parser.parse_intermixed_args(arguments)
    except argparse.ArgumentError as error:
        raise InputError(str(error).removeprefix("argument ")) from None
    if options.help:
        terminal.write(parser.format_help() + EPILOG + _format_parameter_help())
        return None
    if options.version:
        terminal.write(f"{PROGRAM} {__version__} (spec {SPEC_VERSION})\n")
        return None
    if not options.images:
        raise InputError("name an image or a directory, or - for standard input; see --help")
    if "" in options.images or "" in options.output:
        raise InputError("a file name is empty")
    options.parameters = parse_parameters(options.set)
    options.searches = tuple(options.searches)
    options.view = View(**{name: getattr(options, name) for name in View._fields if name != "name"})
    _check_combinations(options)
    return options


def _check_combinations(options: argparse.Namespace) -> None:
    formats = set(map(get_format, options.output))
    if options.panels and not formats & {".png", ".svg"}:
        raise InputError("--panels needs an image to draw: add -o FILE.png or -o FILE.svg")
    if options.searches and ".html" not in formats and not options.serve:
        raise InputError("--search needs a page to show it: add -o FILE.html or --serve")
    if options.serve:
        for name in ("output", "json", "all_contours", "pixel_size", *FILTERS):
            if (value := getattr(options, name)) is not None and value is not False and value != []:
                raise InputError(f"{_format_option(name)} has no effect with --serve")
    if options.working_size and options.edge_map:
        raise InputError("--working-size is for photographs: an edge map is traced at full size")
    if options.working_size and options.method != "objects":
        raise InputError("--working-size needs --method objects: the paper's runs at full size")
    if options.plain and options.method != "paper":
        raise InputError("--plain is for the paper's method: the objects method has no plain form")
    if options.white is not None and options.white <= (options.black or 0):
        raise InputError(f"--white: must be above --black, which is {options.black or 0}")
    options.view.validate(_format_option)
    is_prompted = options.boxes or options.points
    if (
        is_prompted
        and options.view.shows_contours
        and (options.method == "paper" or options.edge_map)
    ):
        raise InputError(
            "--box and --point choose among regions, but --all and --top show contours"
        )
    input_kind: InputKind = "edge map" if options.edge_map else "image"
    validate_arguments(options.method, input_kind, options.parameters)


def _format_option(field_name: str) -> str:
    """Return the option that sets an attribute of the options, or a field of `View`."""
    return "--all" if field_name == "all_contours" else "--" + field_name.replace("_", "-")


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        PROGRAM,
        "%(prog)s [options] IMAGE ...",
        DESCRIPTION,
        add_help=False,
        allow_abbrev=False,
        exit_on_error=False,
        color=False,
    )
    parse_index, parse_count = partial(_parse_integer, 0), partial(_parse_integer, 1)
    # fmt: off
    add = parser.add_argument_group("input").add_argument
    add("images", nargs="*", metavar="IMAGE",
        help="an image file, a directory of them, or - for standard input")
    add("-r", "--recursive", action="store_true",
        help="descend into subdirectories")
    add("--frame", type=_parse_frame, metavar="N",
        help="the frame or page to read, counting from 0, or all")
    add("--white", type=_parse_number, metavar="LEVEL",
        help="the value in the file that is white, such as 4095")
    add("--black", type=_parse_number, metavar="LEVEL",
        help="the value in the file that is black")
    add("--edge-map", action="store_true",
        help="the image is a line drawing or another detector's edges: follow its strokes")

    add = parser.add_argument_group("method").add_argument
    add("--method", choices=METHODS, default="paper", metavar="NAME",
        help="paper (the default): the best cycle of each tangent; objects: whole objects")
    add("--box", type=partial(_parse_coordinates, 4), action="append", default=[], dest="boxes",
        metavar="LEFT,TOP,RIGHT,BOTTOM",
        help="find only the object in this box of inclusive pixel indices; may be repeated")
    add("--point", type=partial(_parse_coordinates, 2), action="append", default=[], dest="points",
        metavar="X,Y", help="find only the object at this point; may be repeated")
    add("--working-size", type=parse_count, metavar="N",
        help="for --method objects: search on a copy whose longer side is N pixels")
    add("--plain", action="store_true",
        help="run the paper's method through the plain modules: the same result, far slower")
    add("--set", action="append", default=[], metavar="NAME=VALUE",
        help="set one of the parameters below; may be repeated")

    add = parser.add_argument_group("regions").add_argument
    add("--min-area", type=_parse_number, metavar="PIXELS",
        help="drop smaller regions")
    add("--max-area", type=_parse_number, metavar="PIXELS",
        help="drop larger regions")
    add("--min-score", type=_parse_number, metavar="P",
        help="drop regions with a lower score, from 0 to 1")
    add("--exclude-border", action="store_true",
        help="drop regions that touch the border of the image")
    add("--pixel-size", metavar="LENGTH",
        help="add measurements in physical units, given a length such as 0.325um")

    add = parser.add_argument_group("contours, instead of regions").add_argument
    add("--all", action="store_true", dest="all_contours",
        help="show all contours, which may overlap")
    add("--top", type=parse_count, metavar="N",
        help="show the first N contours")
    add("--panels", action="store_true",
        help="draw .png and .svg as the paper's Figs. 6 and 8")

    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", action="append", default=[], metavar="FILE",
        help="write a file; may be repeated; {name} stands for each image's name")
    add("--force", action="store_true",
        help="let -o replace an image that is not marked as this program's output")
    add("--json", action="store_true",
        help="print JSON, a line for each image, instead of the table")
    add("--serve", action="store_true",
        help="serve the walkthrough on a local address, with controls for the parameters")
    add("--search", type=parse_index, action="append", default=[], dest="searches",
        metavar="TANGENT", help="let .html replay this tangent's search too; may be repeated")
    add("-q", "--quiet", action="store_true",
        help="print no table and no progress")

    add = parser.add_argument_group("other").add_argument
    add("-j", "--jobs", type=parse_count, default=1, metavar="N",
        help="use N processes")
    add("-h", "--help", action="store_true", help="show this help")
    add("--version", action="store_true", help="show the version")
    # fmt: on
    return parser


def _parse_integer(minimum: int, text: str) -> int:
    value = parse_value(text)
    if type(value) is not int or value < minimum:
        raise argparse.ArgumentTypeError(f"must be an integer of at least {minimum}, not {text!r}")
    return value


def _parse_frame(text: str) -> int | str:
    return text if text == "all" else _parse_integer(0, text)


def _parse_coordinates(count: int, text: str) -> tuple[float, ...]:
    if len(parts := text.split(",")) != count:
        raise argparse.ArgumentTypeError(f"needs {count} comma-separated numbers, not {text!r}")
    return tuple(map(_parse_number, parts))


def _parse_number(text: str) -> float:
    value = parse_value(text)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if not (is_number and abs(cast(float, value)) <= sys.float_info.max):
        raise argparse.ArgumentTypeError(f"must be a finite number, not {text!r}")
    return cast(float, value)


def _format_parameter_help() -> str:
    lines = []
    for parameter in fields(Parameters):
        default = "auto" if parameter.default is None else str(parameter.default).lower()
        prefix = f"  {parameter.name}={default.removesuffix('.0')} ".ljust(32)
        text = parameter.metadata["help"]
        lines.append(fill(text, 80, initial_indent=prefix, subsequent_indent=" " * 32) + "\n")
    return "".join(lines)
