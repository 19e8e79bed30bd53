"""Small images, and ways to run the command on them."""

import csv
import io
import os
import subprocess
import sys
from pathlib import Path

from PIL import Image, ImageDraw

ROOT = Path(__file__).parent.parent


def draw_squares(path=None, count=1):
    """Draw a row of bright squares, the first over pixels 10 to 29, each smaller than the last."""
    image = Image.new("L", (40 * count, 40), 50)
    for k in range(count):
        ImageDraw.Draw(image).rectangle((40 * k + 10, 10, 40 * k + 29 - k, 29 - k), 200)
    if path:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        image.save(path)
    return image


def start_command(*arguments, environment=(), **options):
    """Start the command in its own process group, as a shell does."""
    return subprocess.Popen(
        [sys.executable, "-m", "reference", *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": str(ROOT), **dict(environment)},
        start_new_session=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
    )


def wait_for_exit(process, data=None):
    """Return the exit status, standard output and standard error."""
    try:
        out, err = process.communicate(data, timeout=120)
    finally:
        process.kill()
    return process.returncode, (out or b"").decode(), (err or b"").decode()


def list_files():
    return sorted(path.as_posix() for path in Path().rglob("*") if not path.is_dir())


def parse_rows(content):
    """Parse the bytes of a CSV file into a dictionary for each row."""
    return list(csv.DictReader(io.StringIO(content.decode(), newline="")))
