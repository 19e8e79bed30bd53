"""The command, as people use and misuse it."""

import json
import os
import shutil
import subprocess
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
import tifffile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

import reference
from reference.cli import main
from reference.cli.plan import make_unique_stems
from reference.output import FORMATS, View, render
from reference.terminal import console as terminal
from tests.commands import draw_squares, list_files, parse_rows, start_command, wait_for_exit

PARAMETERS = [field.name for field in fields(reference.Parameters)]


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Run the command in this process, in a directory that holds a.pgm, with three squares."""
    monkeypatch.chdir(tmp_path)
    draw_squares("a.pgm", 3)
    return lambda *arguments: (main(arguments), *capfd.readouterr())


def count_contours(path):
    return len(reference.find_contours(path).contours)


def test_the_table_lists_the_regions(run):
    status, out, err = run("a.pgm")
    assert (status, err) == (0, "")
    summary, _, _, *rows = out.splitlines()
    assert summary == f"a.pgm (120x40): 3 regions from {count_contours('a.pgm')} closed contours"
    assert sorted(row.split()[3] for row in rows) == ["18x18", "19x19", "20x20"]


def test_all_lists_every_contour(run):
    summary, _, headings, *rows = run("a.pgm", "--all")[1].splitlines()
    assert summary.startswith(f"a.pgm (120x40): {len(rows)} closed contours")
    assert (headings.split()[0], len(rows)) == ("rank", count_contours("a.pgm"))


def test_filters_and_the_pixel_size_reach_the_outputs(run):
    filters = "--min-area", "340", "--max-area", "380", "--min-score", "0.1", "--exclude-border"
    assert run("a.pgm", *filters, "--pixel-size", "2mm", "-o", "a.csv")[0] == 0
    (row,) = parse_rows(Path("a.csv").read_bytes())
    assert float(row["area_mm2"]) == pytest.approx(4 * 19**2, rel=0.03)


def test_every_output_is_what_the_library_gives(run):
    outputs = [word for suffix in FORMATS for word in ("-o", f"out{suffix}")]
    status, out, _ = run("--top", "2", "a.pgm", "--json", *outputs)
    result = reference.find_contours("a.pgm")
    assert status == 0
    assert out == Path("out.json").read_text()
    assert (json.loads(out)["count"], len(json.loads(out)["contours"])) == (
        count_contours("a.pgm"),
        2,
    )
    for suffix in FORMATS:
        assert Path(f"out{suffix}").read_bytes() == render(result, suffix, View(2, name="a.pgm"))


def test_panels_and_searches_reach_their_outputs(run):
    options = "--panels", "--search", "9", "-o", "p.svg", "-o", "p.html"
    assert run("a.pgm", "-q", *options) == (0, "", "")
    result, view = reference.find_contours("a.pgm"), View(None, True, "a.pgm", (9,))
    for suffix in (".svg", ".html"):
        assert Path(f"p{suffix}").read_bytes() == render(result, suffix, view)
        assert render(result, suffix, view) != render(result, suffix, View(name="a.pgm"))


def test_parameters_can_be_set(run):
    settings = ["m=3", "unit-rotation=False", "noise=2", "epsilon = 0.75", "noise=auto"]
    _, out, _ = run("a.pgm", "--json", *(f"--set={setting}" for setting in settings))
    expected = reference.Parameters(m=3, unit_rotation=False, epsilon=0.75)
    assert reference.Parameters(**json.loads(out)["parameters"]) == expected


def test_white_and_frame_options_reach_the_reader(run):
    mask = draw_squares(count=2).point(lambda level: 2 * (level > 100))
    Image.new("L", mask.size).save("b.tif", save_all=True, append_images=[mask])
    _, out, _ = run("b.tif", "--frame", "1", "--white", "2")
    assert out.startswith("b.tif (80x40, frame 1, white = 2): ")
    assert "20x20" in out
    assert "black = -1, white = 2" in run("b.tif", "--frame=1", "--white=2", "--black", "-1")[1]
    assert "try --white" in run("b.tif", "--frame", "1", "--set", "noise=5")[1]


def test_the_objects_method_reports_its_working_size(run):
    draw_squares().resize((200, 200)).save("b.png")
    status, out, _ = run("b.png", "--method", "objects", "--working-size", "100")
    assert status == 0
    assert out.startswith("b.png (200x200, working size 100x100): ")
    assert run("b.png", "--method", "objects")[1].startswith("b.png (200x200): ")


def test_an_edge_map_is_read_as_strokes(run):
    drawing = draw_squares()
    drawing.paste(50, (13, 13, 27, 27))
    drawing.save("b.png")
    (contour,) = json.loads(run("b.png", "--edge-map", "--json")[1])["contours"]
    assert contour["area"] == pytest.approx(17**2, rel=0.1)


def test_help_gives_settings_that_can_be_pasted(run):
    status, out, _ = run("--help")
    listed = [
        line.split()[0] for line in out.split("defaults:\n")[1].splitlines() if line[2] != " "
    ]
    assert status == 0
    assert all(suffix in out for suffix in FORMATS if suffix != ".tiff")
    assert [setting.split("=")[0] for setting in listed] == PARAMETERS
    assert run("a.pgm", "--json", *(f"--set={s}" for s in listed)) == run("a.pgm", "--json")


def test_version(run):
    assert run("--version")[1].startswith(f"contour-closure {reference.__version__} (spec ")


def test_a_name_may_start_with_a_dash(run):
    shutil.copy("a.pgm", "-o.pgm")
    assert run("--json", "--", "-o.pgm") == run("--json", "a.pgm")


def test_standard_input_gives_the_same_bytes_under_any_hash_seed(run):
    process = start_command(
        "-", "--json", stdin=subprocess.PIPE, environment={"PYTHONHASHSEED": "7"}
    )
    assert wait_for_exit(process, Path("a.pgm").read_bytes()) == run("a.pgm", "--json")


def test_bad_standard_input_is_named():
    message = "contour-closure: standard input: the file is empty\n"
    assert wait_for_exit(start_command("-", stdin=subprocess.PIPE), b"") == (2, "", message)


def test_help_prints_on_an_ascii_terminal():
    status, out, _ = wait_for_exit(
        start_command("--help", environment={"PYTHONIOENCODING": "ascii"})
    )
    assert status == 0
    assert out.isascii()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "name an image"),
        ("none.pgm", "none.pgm: No such file"),
        ("a.pgm --frame 1", "a.pgm: there is no frame 1"),
        ("a.pgm --tip 3", "unrecognized arguments: --tip"),
        ("a.pgm --top 0", "--top: must be an integer of at least 1, not '0'"),
        ("a.pgm --jobs many", "--jobs: must be an integer"),
        ("a.pgm --white nan", "--white: must be a finite number"),
        ("a.pgm --white 0", "--white: must be above --black"),
        ("a.pgm --frame some", "--frame: must be an integer"),
        ("a.pgm --recursive", "--recursive needs a directory"),
        ("a.pgm --frame all -o a.png", "each image needs its own file"),
        ("a.pgm --min-area -1", "--min-area must be a number of at least 0"),
        ("a.pgm --min-score 2", "--min-score must be a number from 0 to 1"),
        ("a.pgm --min-area 9 --max-area 3", "--max-area must not be less than --min-area"),
        ("a.pgm --min-area 9 --top 3", "--min-area filters regions, but --top shows contours"),
        ("a.pgm --exclude-border --all", "--exclude-border filters regions, but --all shows"),
        ("a.pgm --serve --json", "--json has no effect with --serve"),
        (". --serve", "--serve shows one image"),
        ("none.pgm --serve", "none.pgm: No such file"),
        ("a.pgm --box 1,2,3", "--box: needs 4 comma-separated numbers"),
        ("a.pgm --point 1,1 --top 2", "--box and --point choose among regions"),
        ("a.pgm --point 1,x", "--point: must be a finite number, not 'x'"),
        ("a.pgm --box 9,9,3,20", "box 9,9,3,20 is empty"),
        ("a.pgm --point -4,9", "point -4,9 is outside the 120x40 image"),
        ("a.pgm --top 3 --all", "give --top or --all, not both"),
        ("a.pgm --pixel-size 0.3", "--pixel-size: a pixel size is a positive length"),
        (". --method objects --set m=4", "m has no effect with the objects method"),
        (
            ". --edge-map --set scales=2",
            "scales has no effect with the paper's method on an edge map",
        ),
        ("a.pgm --method best", "--method: invalid choice"),
        ("a.pgm --set m", "--set: expected NAME=VALUE"),
        ("a.pgm --set epsilom=1", "did you mean epsilon?"),
        ("a.pgm --set m=2.5", "--set: m must be a"),
        ("a.pgm --set epsilon=1,5", "--set: epsilon must be a number"),
        ("a.pgm --panels", "--panels needs"),
        ("a.pgm --search 1", "--search needs"),
        ("a.pgm --working-size 100", "--working-size needs"),
        ("a.pgm --edge-map --method objects --working-size 100", "--working-size is for"),
        ("a.pgm -o a.jpg", "a.jpg: the name must end in"),
        ("a.pgm -o none/a.png", "-o none/a.png: cannot write there: no such directory"),
        ("a.pgm -o a.pgm/a.png", "-o a.pgm/a.png: cannot write there"),
        ("a.pgm -o a.png -o {name}.png", "two outputs"),
        (f"a.pgm -o {'x' * 300}.png", "cannot write there: File name too long"),
        (f"a.pgm -o {{name}}{'x' * 300}.png", "cannot write there: File name too long"),
        ("a.pgm -", "must stand alone"),
        (". -o a.png", "-o 'out/{name}.png'"),
    ],
)
def test_an_invalid_argument_gets_one_line_and_changes_nothing(run, arguments, message):
    status, out, err = run(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert list_files() == ["a.pgm"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_damaged_tiff_gets_one_line(run, jobs):
    draw_squares().save("b.tif", compression="tiff_adobe_deflate")
    with Path("b.tif").open("r+b") as file:
        file.seek(8)
        file.write(bytes(20))
    status, _, err = wait_for_exit(start_command("b.tif", "a.pgm", "-j", jobs))
    assert (status, err.count("\n")) == (2, 1)
    assert err.startswith("contour-closure: b.tif: the image is damaged")


@pytest.mark.parametrize("output", ["b.png", "./b.png", "soft.png", "hard.png", "{name}.png"])
def test_an_input_is_never_overwritten(run, output):
    draw_squares("b.png")
    before = Path("b.png").read_bytes()
    Path("soft.png").symlink_to("b.png")
    os.link("b.png", "hard.png")
    status, _, err = run("b.png", "-o", output)
    assert (status, Path("b.png").read_bytes()) == (2, before)
    assert "is an input" in err


def test_redirected_input_is_never_overwritten(run):
    draw_squares("b.png")
    with Path("b.png").open("rb") as file:
        assert wait_for_exit(start_command("-", "-o", "b.png", stdin=file))[0] == 2


def test_an_output_that_cannot_be_rendered_does_not_block_the_others(run):
    status, _, err = run("a.pgm", "--search", "999", "-o", "a.html", "-o", "a.json")
    assert (status, list_files()) == (2, ["a.json", "a.pgm"])
    assert err.startswith("contour-closure: a.html: ")


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_many_images(run, jobs):
    for name, count in [("p/x.png", 1), ("p/y.PNG", 2), ("q/x.png", 3), ("q/.hidden.png", 1)]:
        draw_squares(name, count)
    Path("p/notes.txt").write_text("not an image")
    Path("p/bad.png").write_text("not an image")
    outputs = "-o", "out/{name}.json", "-o", "all.csv", "-o", "all.coco.json"
    status, out, err = run("p", "-j", jobs, "q", "--json", *outputs)

    assert (status, err.count("\n")) == (2, 1)
    assert err.startswith("contour-closure: p/bad.png: not an image")
    counts = [(name, count_contours(name)) for name in ("p/x.png", "p/y.PNG", "q/x.png")]
    assert [(d["image"], d["count"]) for d in map(json.loads, out.splitlines())] == counts
    written = {path.stem: json.loads(path.read_text())["count"] for path in Path("out").iterdir()}
    assert written == dict(zip(["p-x", "y", "q-x"], [n for _, n in counts], strict=True))
    rows = parse_rows(Path("all.csv").read_bytes())
    assert [row["image"] for row in rows] == ["p/x.png", *["p/y.PNG"] * 2, *["q/x.png"] * 3]
    coco = json.loads(Path("all.coco.json").read_text())
    assert [image["file_name"] for image in coco["images"]] == [name for name, _ in counts]
    assert {annotation["image_id"] for annotation in coco["annotations"]} == {1, 2, 3}


def test_a_directory_of_one_image_is_still_a_batch(run):
    assert run(".") == (0, run("a.pgm")[1].splitlines(keepends=True)[0], "")


def test_colliding_names_are_extended_only_as_needed():
    names = ["a/x.png", "b/X.png", "y.png", "y.jpg", "a/z.png"]
    assert make_unique_stems(names) == ["a-x", "b-X", "y-png", "y-jpg", "z"]


@given(st.lists(st.from_regex(r"(a/)?(a-)?[xX](-png|-2)?\.(png|PNG|jpg)", fullmatch=True)))
def test_no_two_images_get_one_name(names):
    assert len({stem.casefold() for stem in make_unique_stems(names)}) == len(names)


def test_progress_shows_only_on_a_terminal_and_is_erased(run, monkeypatch):
    monkeypatch.setattr(terminal, "PROGRESS_DELAY_SECONDS", 0)
    monkeypatch.setattr(terminal, "PROGRESS_INTERVAL_SECONDS", 0)
    assert run("a.pgm")[2] == ""
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert run("a.pgm", "-q")[2] == ""
    *_, last, wipe, rest = (err := run("a.pgm")[2]).split("\r")
    assert "cycles [" in err
    assert (wipe, rest) == (" " * len(last), "")
    assert "images [########################] 1/1" in run(".")[2]


VALUES = st.one_of(
    st.sampled_from(
        [
            "0",
            "1",
            "-1",
            "1e999",
            "nan",
            "9" * 400,
            "true",
            "none",
            "",
            "objects",
            "all",
            "1um",
            "9,9",
            "0,0,1,1",
        ]
    ),
    st.floats(0, 3).map(str),
    st.text(st.characters(exclude_characters="/\\\0"), max_size=5),
)
OPTIONS = [
    "--top",
    "--white",
    "--frame",
    "--jobs",
    "--method",
    "--working-size",
    "--search",
    "--set",
    "--black",
    "--box",
    "--point",
    "--min-area",
    "--max-area",
    "--min-score",
    "--pixel-size",
]
WORDS = st.one_of(
    st.tuples(st.sampled_from(OPTIONS), VALUES),
    st.tuples(st.sampled_from(PARAMETERS), VALUES).map(lambda pair: ("--set", "=".join(pair))),
    st.tuples(VALUES, st.sampled_from(list(FORMATS))).map(lambda pair: ("-o", "o" + "".join(pair))),
    st.sampled_from(["--json", "--all", "--panels", "--edge-map", "-q", "--", "", "x\n"]).map(
        lambda w: (w,)
    ),
)


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(st.lists(WORDS, max_size=3))
def test_any_arguments_give_a_result_or_a_refusal(run, words):
    status, _, err = run("a.pgm", *(word for group in words for word in group))
    assert status in (0, 2)
    assert bool(err) == bool(status)
    assert all(line.startswith("contour-closure: ") for line in err.splitlines())


def test_an_exhausted_budget_is_reported(run):
    assert "budget" not in run("a.pgm")[1]
    summary = run("a.pgm", "--set", "budget=1")[1]
    assert "the budget ran out for 12 of 12 tangents, leaving 12 without a cycle" in summary
    document = json.loads(run("a.pgm", "--set", "budget=1", "--json")[1])
    assert (document["unproven"], document["unclosed"]) == (12, 12)


def test_two_spellings_of_a_path_are_one_image(run):
    assert len(run("a.pgm", "./a.pgm")[1].splitlines()) == 1


def test_a_bare_suffix_is_not_a_file_name(run):
    status, _, err = run("a.pgm", "-o", "json")
    assert (status, list_files()) == (2, ["a.pgm"])
    assert "must end in" in err


def test_an_output_that_is_a_loop_of_links_is_refused(run):
    Path("loop.csv").symlink_to("loop.csv")
    status, _, err = run("a.pgm", "-o", "loop.csv")
    assert (status, Path("loop.csv").is_symlink()) == (2, True)
    assert "Too many levels of symbolic links" in err


@pytest.mark.parametrize("name", ["b.tif", "b.png", "b.labels.png"])
def test_an_unmarked_image_is_replaced_only_with_force(run, name):
    draw_squares(name)
    before = Path(name).read_bytes()
    status, _, err = run("-o", name, "a.pgm")  # as the shell expands `-o *.tif`
    assert (status, Path(name).read_bytes()) == (2, before)
    assert "--force" in err
    assert run("-o", name, "a.pgm", "--force")[0] == 0
    assert Path(name).read_bytes() != before
    assert run("-o", name, "a.pgm")[0] == 0


def test_an_image_that_cannot_be_read_is_protected_but_an_empty_file_is_not(run):
    tifffile.imwrite("b.tif", np.zeros((2, 2)))
    Path("c.tif").touch()
    assert (run("a.pgm", "-o", "b.tif")[0], run("a.pgm", "-o", "c.tif")[0]) == (2, 0)


def test_a_rerun_on_a_directory_skips_its_outputs(run):
    arguments = ".", "-o", "{name}.png", "-o", "{name}.tif"
    assert run(*arguments) == run(*arguments)
    assert list_files() == ["a.pgm", "a.png", "a.tif"]


def test_recursive_descends_into_visible_directories(run):
    for name in "p/q/b.png", ".cache/c.png":
        draw_squares(name)
    Path("p/loop").symlink_to("..")
    assert len(run(".")[1].splitlines()) == 1
    assert [line.split()[0] for line in run(".", "-r")[1].splitlines()] == ["a.pgm", "p/q/b.png"]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_every_frame_of_a_stack_gets_a_result(run, jobs):
    frames = [draw_squares(count=1 + index % 2) for index in range(11)]
    frames[0].save("s.tif", save_all=True, append_images=frames[1:])
    outputs = "-o", "all.csv", "-o", "all.coco.json", "-o", "out/{name}.mask.png"
    status, out, _ = run("s.tif", "--frame", "all", "--json", "-j", jobs, *outputs)
    assert status == 0
    assert [document["frame"] for document in map(json.loads, out.splitlines())] == [*range(11)]
    rows = parse_rows(Path("all.csv").read_bytes())
    assert [int(row["frame"]) for row in rows] == sorted([*range(11), *range(1, 11, 2)])
    images = json.loads(Path("all.coco.json").read_text())["images"]
    assert [(image["file_name"], image["frame"]) for image in images[:1]] == [("s.tif", 0)]
    assert list_files()[3:-1] == [f"out/s-{index:02}.mask.png" for index in range(11)]


def test_a_bad_frame_is_named_and_stops_no_other(run):
    Path("s.pgm").write_bytes((Path("a.pgm").read_bytes() * 2)[:-9])
    status, out, err = run("s.pgm", "--frame", "all")
    assert (status, out.count("\n")) == (2, 1)
    assert err.startswith("contour-closure: s.pgm: frame 1: the image is damaged")


@pytest.mark.parametrize("method", ["paper", "objects"])
def test_prompts_select_their_objects(run, method):
    prompts = "--point", "20,20", "--box", "87,7,110,30"
    regions = json.loads(run("a.pgm", "--method", method, *prompts, "--json")[1])["regions"]
    assert [region["centroid"][0] for region in regions] == pytest.approx([98.5, 19.5], abs=0.5)
