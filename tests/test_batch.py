"""Many images through the library, on each kind of executor."""

import multiprocessing
import weakref
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext

import numpy as np
import pytest
from PIL import Image, ImageSequence

from reference import InputError, Parameters, find_contours, read_image
from reference.batch import find_many
from tests.commands import draw_squares


@contextmanager
def start_dask_cluster():
    from dask.distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as c:
        yield c.get_executor(pure=False)


EXECUTORS = {
    "none": nullcontext,
    "threads": lambda: ThreadPoolExecutor(2),
    "processes": lambda: ProcessPoolExecutor(2, multiprocessing.get_context("spawn")),
    "dask": start_dask_cluster,
}


@pytest.mark.parametrize("kind", EXECUTORS)
def test_outcomes_come_in_order_and_a_bad_image_stops_no_other(tmp_path, kind):
    for name, count in [("a.png", 9), ("c.png", 1), ("d.pgm", 2)]:
        draw_squares(tmp_path / name, count)
    (tmp_path / "b.png").touch()
    parameters, steps = Parameters(m=4), []
    with EXECUTORS[kind]() as executor:
        options = {"executor": executor, "progress": lambda *step: steps.append(step)}
        a, b, c, d = find_many(tmp_path, parameters, white=250, **options)
    assert [outcome.image.name for outcome in (a, b, c, d)] == ["a.png", "b.png", "c.png", "d.pgm"]
    assert (b.result, type(b.error)) == (None, InputError)
    for image, result, error in (a, c, d):
        assert (result.parameters, result.white, error) == (parameters, 250, None)
        expected = find_contours(image, parameters, white=250)
        assert (result.contours, result.regions) == (expected.contours, expected.regions)
    assert steps == [("images", done, 4) for done in range(5)]


def test_the_large_stages_are_kept_only_on_request():
    (slim,), (full,) = find_many([draw_squares()]), find_many([draw_squares()], stages=True)
    assert (slim.result.edges, slim.result.graph) == ((), None)
    assert full.result == find_contours(draw_squares())


def test_a_directory_without_images_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no images"):
        list(find_many(tmp_path))


def test_pending_work_is_cancelled_when_the_consumer_stops():
    futures = []

    class FirstCallExecutor(Executor):
        def submit(self, function, /, *args, **kwargs):
            futures.append(Future())
            if len(futures) == 1:
                futures[0].set_result(function(*args, **kwargs))
            return futures[-1]

    outcomes = find_many([draw_squares()] * 50, executor=FirstCallExecutor(), buffer_size=4)
    assert next(outcomes).result.contours
    outcomes.close()
    assert [future.cancelled() for future in futures] == [False, True, True, True]


@pytest.mark.parametrize("kind", ["none", "threads"])
def test_only_a_buffer_of_images_and_results_is_held(kind):
    references, peak = [], 0

    def generate_images():
        for _ in range(40):
            references.append(weakref.ref(image := np.zeros((4, 4), "u1")))
            yield image

    with EXECUTORS[kind]() as executor:
        for outcome in find_many(generate_images(), executor=executor, buffer_size=3):
            references.append(weakref.ref(outcome.result))
            peak = max(peak, sum(reference() is not None for reference in references))
    assert len(references) == 80
    assert peak <= 8


@pytest.fixture
def stack(tmp_path):
    """A TIFF whose frames have one, two and three squares."""
    frames = [draw_squares(count=count).crop((0, 0, 120, 40)) for count in (1, 2, 3)]
    for count, frame in enumerate(frames, 1):
        frame.paste(50, (40 * count, 0, 120, 40))
    frames[0].save(tmp_path / "s.tif", save_all=True, append_images=frames[1:])
    return tmp_path / "s.tif"


@pytest.mark.parametrize("kind", ["none", "threads"])
def test_an_iterator_that_reuses_its_image_gives_each_frame_its_own_result(stack, kind):
    with Image.open(stack) as image, EXECUTORS[kind]() as executor:
        outcomes = list(find_many(ImageSequence.Iterator(image), executor=executor, white=250))
    assert [(len(o.result.regions), o.result.white) for o in outcomes] == [
        (n, 250) for n in (1, 2, 3)
    ]


def test_every_frame_below_a_directory_gets_an_outcome(stack):
    draw_squares(stack.parent / "t/a.png")
    steps = []
    options = {"recursive": True, "frame": "all", "progress": lambda *step: steps.append(step)}
    found = [
        (image.name, result.frame, len(result.regions))
        for image, result, _ in find_many(stack.parent, **options)
    ]
    assert found == [("s.tif", 0, 1), ("s.tif", 1, 2), ("s.tif", 2, 3), ("a.png", 0, 1)]
    assert steps == [("images", done, 4) for done in range(5)]


CONVERTERS = {
    "Pillow": lambda image: image,
    "Grey": lambda image: read_image(image).grey,
    "array": np.asarray,
    "colour array": lambda image: np.asarray(image.convert("RGBA")),
    "stack of one": lambda image: np.asarray(image)[None],
}


@pytest.mark.parametrize("container", CONVERTERS)
def test_one_image_is_a_batch_of_one(container):
    (outcome,) = find_many(CONVERTERS[container](draw_squares()))
    assert outcome.result.contours == find_contours(draw_squares()).contours


@pytest.mark.parametrize("open_stack", [Image.open, lambda path: path.open("rb")])
def test_every_frame_of_an_open_file_gets_an_outcome(stack, open_stack):
    with open_stack(stack) as source:
        outcomes = list(find_many(source, frame="all"))
    assert [len(outcome.result.regions) for outcome in outcomes] == [1, 2, 3]


def test_prompts_from_an_iterator_apply_to_every_image():
    image = draw_squares(count=3)
    points = iter([find_contours(image).regions[0].centroid])
    outcomes = find_many([image, image], points=points)
    assert [len(outcome.result.regions) for outcome in outcomes] == [1, 1]


def test_nested_lists_and_bytes_are_single_sources():
    (outcome,) = find_many(np.asarray(draw_squares(count=2)).tolist())
    assert len(outcome.result.regions) == 2
    (outcome,) = find_many(b"P5 1 1 255 x")
    assert "not bytes" in str(outcome.error)
