"""Hypothesis strategies for the inputs of the stages."""

import math
import random
from dataclasses import fields

from hypothesis import strategies as st

from reference import Graph, Link, Parameters, Tangent
from tests.pictures import make_disc, paint_image

RANDOM_GENERATORS = st.integers(0, 2**32).map(random.Random)
ROTATION_PARAMETERS = st.builds(
    Parameters, unit_rotation=st.booleans(), max_turns=st.sampled_from([1, 1.3, 2.4])
)


@st.composite
def generate_scenes(draw):
    """A few discs, sharp or soft, under noise: so nothing in them ties."""
    rng = draw(RANDOM_GENERATORS)
    width, height = rng.randint(16, 44), rng.randint(16, 44)
    discs = [
        (
            make_disc(rng.uniform(4, width - 4), rng.uniform(4, height - 4), rng.uniform(3, 12)),
            rng.choice([-1, 1]) * rng.uniform(30, 70),
        )
        for _ in range(rng.randint(1, 4))
    ]
    return paint_image(
        width, height, lambda x, y: rng.gauss(128, 3) + sum(c * f(x, y) for f, c in discs)
    )


@st.composite
def generate_segments(draw, most):
    """Clustered or scattered, long or short, with grey levels or without; often on a grid."""
    rng = draw(RANDOM_GENERATORS)
    spread, snap = rng.choice([8, 30, 300]), rng.choice([float, round])
    has_sides, found = rng.random() < 0.8, []
    for _ in range(draw(st.integers(0, most))):
        x, y, angle = rng.uniform(0, spread), rng.uniform(0, spread), rng.uniform(0, 7)
        length = 2 + rng.expovariate(1) ** 3 * 4
        ends = x, y, x + length * math.cos(angle), y + length * math.sin(angle)
        greys = sorted(rng.choice([0, 255, 60, 200, rng.uniform(0, 255)]) for _ in "ab")
        found.append(Tangent(*map(snap, ends), *(greys[::-1] if has_sides else ())))
    return tuple(found)


@st.composite
def generate_graphs(draw):
    """Any links between a few tangents, most with their reverse, at costs that often tie.

    In an arbitrary graph, opposite nodes head any way, and a reverse may cost or turn otherwise.
    """
    rng = draw(RANDOM_GENERATORS)
    count, is_arbitrary = rng.randint(2, 8), rng.random() < 0.3
    headings = [rng.uniform(-math.pi, 0) for _ in range(count)]
    headings = [each for heading in headings for each in (heading, heading + math.pi)]
    if is_arbitrary:
        headings = [rng.uniform(-math.pi, math.pi) for _ in headings]
    spread = [10 ** rng.uniform(-9, 3) for _ in range(9)]
    costs = rng.choice([[0, 1, 2], [0.1, 0.2, 0.3], spread, [rng.random() for _ in range(999)]])

    def choose_turn(a, b):
        return (headings[b] - headings[a]) % math.tau - rng.choice([0, math.tau])

    links = [{} for _ in headings]
    for _ in range(rng.randint(count, 4 * count)):
        a, b = (2 * tangent + rng.randint(0, 1) for tangent in rng.sample(range(count), 2))
        _, cost, turn = links[a][b] = Link(b, rng.choice(costs), choose_turn(a, b))
        if rng.random() < 0.7:
            back = rng.choice([cost, rng.choice(costs)]), choose_turn(b ^ 1, a ^ 1)
            links[b ^ 1][a ^ 1] = Link(a ^ 1, *(back if is_arbitrary else (cost, -turn)))
    return Graph(tuple(headings), tuple(tuple(out.values()) for out in links))


@st.composite
def generate_extreme_parameters(draw):
    """The defaults, with a few constants at an end of their ranges."""
    changes = {}
    for constant in draw(st.lists(st.sampled_from(fields(Parameters)), max_size=5)):
        if constant.name.startswith("p_"):
            changes |= {"p_curvature": 0, "p_interruption": 0, "p_corner": 0, constant.name: 1}
        elif constant.default is True:
            changes[constant.name] = False
        elif constant.name == "budget":  # its high end asks for no limit on time
            changes["budget"] = draw(st.sampled_from([1, 30, 600]))
        else:
            changes[constant.name] = constant.metadata[draw(st.sampled_from(["low", "high"]))]
    return Parameters(**changes)
