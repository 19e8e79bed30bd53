"""The grey levels read from each kind of file. Contours would not show, say, an inversion."""

import io
import os
import struct
import zlib

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from reference import detect_edges, find_contours
from reference.errors import InputError
from reference.grey import Grey
from reference.image import MAX_PIXELS, PixelSize, count_frames, files, read_image
from reference.image.calibration import parse_pixel_size
from tests.commands import draw_squares

# Every grey level, in an image that no flip or turn leaves unchanged.
LEVELS = np.arange(256, dtype="u1").reshape(8, 32)
GREY = Grey(32, 8, LEVELS.tobytes())
PICTURE = Image.fromarray(LEVELS)
OPAQUE = np.full_like(LEVELS, 255)


def scale_levels(white, dtype="u2"):
    return np.round(LEVELS / 255 * white).astype(dtype)


def merge_channels(*bands):
    return np.dstack(bands)


def encode_image(image, kind, **options):
    file = io.BytesIO()
    image.copy().save(file, kind, **options)
    return file.getvalue()


def encode_tiff(values, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, values, **options)
    return file.getvalue()


def encode_png16(values, extra=()):
    """Encode a 16-bit PNG of one to four channels, which Pillow cannot write."""
    values = np.atleast_3d(values).astype(">u2")
    height, width, depth = values.shape
    header = struct.pack(">IIBBBBB", width, height, 16, [0, 4, 2, 6][depth - 1], 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row.tobytes() for row in values))
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in [(b"IHDR", header), *extra, (b"IDAT", pixels), (b"IEND", b"")]
    )


def encode_plain_pgm(white, newline="\n"):
    rows = [" ".join(map(str, row)) for row in scale_levels(white)]
    return newline.join(["P2", "# a comment", "32 8", str(white), *rows, ""]).encode()


def read(data, **options):
    return read_image(io.BytesIO(data), **options)


def get_levels(picture):
    return np.frombuffer(picture.grey.pixels, "u1").reshape(-1, picture.grey.width).astype(int)


RGB12 = merge_channels(*[scale_levels(4095)] * 3)
BLUE_RAMP = np.outer([0, 0, 256], np.arange(256)).astype("u2")
FILES = {
    "pgm": (encode_image(PICTURE, "PPM"), 255),
    "plain pgm": (encode_plain_pgm(255), 255),
    "plain pgm with CRLF": (encode_plain_pgm(255, "\r\n"), 255),
    "plain 10-bit pgm": (encode_plain_pgm(1023), 1023),
    "12-bit pgm": (b"P5 32 8 4095\n" + scale_levels(4095, ">u2").tobytes(), 4095),
    "16-bit pgm": (b"P5 32 8 65535\n" + scale_levels(65535, ">u2").tobytes(), 65535),
    "ppm": (encode_image(PICTURE.convert("RGB"), "PPM"), 255),
    "12-bit ppm": (b"P6 32 8 4095\n" + RGB12.astype(">u2").tobytes(), 4095),
    **{
        f"{m} png": (encode_image(PICTURE.convert(m), "PNG"), 255)
        for m in ["L", "LA", "P", "RGB", "RGBA"]
    },
    "16-bit png": (encode_png16(scale_levels(65535)), 65535),
    "10 bits in a 16-bit png": (encode_png16(scale_levels(1023)), 1023),
    "8 bits in a 16-bit png": (encode_png16(LEVELS), 255),
    "12 bits in an RGB png": (encode_png16(RGB12), 4095),
    "12 bits in an RGBA png": (encode_png16(merge_channels(RGB12, OPAQUE * 257.0)), 4095),
    "12 bits in an LA png": (
        encode_png16(merge_channels(scale_levels(4095), OPAQUE * 257.0)),
        4095,
    ),
    "bmp": (encode_image(PICTURE, "BMP"), 255),
    "gif": (encode_image(PICTURE, "GIF"), 255),
    "webp": (encode_image(PICTURE, "WEBP", lossless=True), 255),
    "lzw tiff": (encode_image(PICTURE, "TIFF", compression="tiff_lzw"), 255),
    "cmyk tiff": (encode_image(PICTURE.convert("CMYK"), "TIFF"), 255),
    "14-bit tiff": (encode_tiff(scale_levels(16383)), 16383),
    "big-endian tiff": (encode_tiff(scale_levels(65535), byteorder=">"), 65535),
    "big-endian zip tiff": (
        encode_tiff(scale_levels(4095), byteorder=">", compression="zlib"),
        4095,
    ),
    "big-endian signed zip tiff": (
        encode_tiff(scale_levels(4095, "i2"), byteorder=">", compression="zlib"),
        4095,
    ),
    "big-endian float zip tiff": (
        encode_tiff(LEVELS.astype("f4"), byteorder=">", compression="zlib"),
        255,
    ),
    "10 bits in a 16-bit pgm": (b"P5 32 8 65535\n" + scale_levels(1023, ">u2").tobytes(), 1023),
    "12 bits in a 16-bit ppm": (b"P6 32 8 65535\n" + RGB12.astype(">u2").tobytes(), 4095),
    "plain 12-bit ppm": (b"P3 32 8 4095\n" + " ".join(map(str, RGB12.flat)).encode(), 4095),
    "16-bit cmyk tiff": (
        encode_tiff(
            merge_channels(*[65535 - scale_levels(65535)] * 3, 0 * LEVELS), photometric="separated"
        ),
        65535,
    ),
    "16-bit jpeg 2000": (encode_image(Image.fromarray(scale_levels(4095)), "JPEG2000"), 4095),
    "tiff with a blue lookup table": (encode_tiff(LEVELS, colormap=BLUE_RAMP), 255),
    "signed tiff": (encode_tiff(scale_levels(4095, "i2")), 4095),
    "32-bit tiff": (encode_tiff(scale_levels(2**20 - 1, "u4")), 2**20 - 1),
    "float tiff to 1": (encode_tiff((LEVELS / 255).astype("f4")), 1),
    "float tiff to 255": (encode_tiff(LEVELS.astype("f4"), byteorder=">"), 255),
    "white-is-zero tiff": (encode_tiff(255 - LEVELS, photometric="miniswhite"), 255),
    "16-bit white-is-zero tiff": (
        encode_tiff(65535 - scale_levels(65535), photometric="miniswhite"),
        65535,
    ),
    "12 bits in an RGB tiff": (encode_tiff(RGB12, rowsperstrip=3), 4095),
    "12 bits in a big-endian RGB tiff": (encode_tiff(RGB12, byteorder=">"), 4095),
    "12 bits in an RGB zip tiff": (encode_tiff(RGB12, compression="zlib"), 4095),
}


@pytest.mark.parametrize("kind", FILES)
def test_every_grey_level_survives(kind):
    data, white = FILES[kind]
    assert read(data)[:4] == (GREY, white, 0, None)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_jpeg_is_as_accurate_as_its_compression_allows(mode):
    picture = read(encode_image(PICTURE.convert(mode), "JPEG", quality=100))
    assert abs(get_levels(picture) - LEVELS).max() <= 2


def test_colours_mix_as_luma():
    assert read_image([[(255, 0, 0), (0, 255, 0), (0, 0, 255)]]).grey.pixels == bytes([76, 150, 29])


def test_a_bilevel_file_is_black_and_white():
    assert read(b"P1 2 1 1 0").grey.pixels == bytes([0, 255])


STORED = {
    1: LEVELS,
    2: LEVELS[:, ::-1],
    3: LEVELS[::-1, ::-1],
    4: LEVELS[::-1],
    5: LEVELS.T,
    6: LEVELS.T[::-1],
    7: LEVELS.T[::-1, ::-1],
    8: LEVELS.T[:, ::-1],
}


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "JPEG"])
@pytest.mark.parametrize("orientation", STORED)
def test_images_are_turned_upright(tmp_path, kind, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    options = {"quality": 100} if kind == "JPEG" else {}
    path = tmp_path / "picture"
    Image.fromarray(STORED[orientation]).save(path, kind, exif=exif, **options)
    with Image.open(path) as opened:
        for source in (path, opened, opened):
            assert abs(get_levels(read_image(source)) - LEVELS).max() <= 2 * (kind == "JPEG")


def test_broken_exif_does_not_hide_the_image():
    assert read(encode_image(PICTURE, "PNG", exif=b"Exif\0\0nonsense")).grey == GREY


@pytest.mark.parametrize(("foreground", "expected"), [(0, 255 - LEVELS), (255, LEVELS)])
def test_transparency_is_composited_over_a_contrasting_background(foreground, expected):
    drawing = merge_channels(np.full_like(LEVELS, foreground), LEVELS)
    for source in (
        io.BytesIO(encode_image(Image.fromarray(drawing), "PNG")),
        drawing,
        drawing / 255,
    ):
        assert (get_levels(read_image(source)) == expected).all()


@pytest.mark.parametrize(
    "data",
    [
        encode_image(Image.frombytes("L", (2, 1), bytes([0, 20])), "PNG", transparency=0),
        encode_image(
            Image.frombytes("L", (2, 1), bytes([0, 20])).convert("P"), "GIF", transparency=0
        ),
        encode_png16(np.array([[0, 20 * 257]]), [(b"tRNS", b"\0\0")]),
    ],
    ids=["png", "gif", "16-bit png"],
)
def test_a_level_named_as_transparent_shows_the_background(data):
    assert read(data, white=65535 if data[24] == 16 else None).grey.pixels == bytes([255, 20])


@pytest.mark.parametrize(
    ("data", "white", "expected"),
    [
        (b"P2 3 1 255 0 1 2", 1, [0, 255, 255]),
        (b"P2 3 1 1000 0 100 500", 500, [0, 51, 255]),
        (b"P2 3 1 100 0 20 50", 50, [0, 102, 255]),
        (encode_png16(np.array([[0, 257, 514]])), 65535, [0, 1, 2]),
        (encode_tiff(np.array([[-5, 0.2, 1e30]], "f4")), 1, [0, 51, 255]),
    ],
    ids=["mask", "deep pgm", "shallow pgm", "dark png", "floats"],
)
def test_white_is_given_in_the_files_own_units(data, white, expected):
    assert read(data, white=white)[:3] == (Grey(3, 1, bytes(expected)), white, 0)


def test_a_dark_8bit_pgm_is_not_brightened():
    assert read(b"P2 2 1 255 0 2").grey.pixels == bytes([0, 2])


@pytest.mark.parametrize(
    ("row", "black", "white"), [([-1000, -600, 1000], -1000, 1000), ([0, 0.25, 1.25], 0, 1.25)]
)
def test_data_on_no_standard_scale_keep_their_own_range(row, black, white):
    assert read_image([row])[:3] == (Grey(3, 1, bytes([0, 51, 255])), white, black)


@pytest.mark.parametrize("kind", ["TIFF", "GIF", "PNG"])
def test_one_of_several_frames_must_be_chosen(kind):
    data = encode_image(PICTURE.rotate(180), kind, save_all=True, append_images=[PICTURE.copy()])
    assert read(data, frame=1).grey == GREY
    assert read(data, frame=0).grey.pixels == GREY.pixels[::-1]
    with pytest.raises(InputError, match=r"holds 2 frames.*--frame, from 0 to 1"):
        read(data)
    with pytest.raises(InputError, match="no frame 2"):
        read(data, frame=2)


STACK = np.stack([LEVELS[::-1], LEVELS, LEVELS[:, ::-1]])
STACKS = {
    "ImageJ": encode_tiff(STACK, imagej=True, truncate=True),
    "tifffile": encode_tiff(STACK, photometric="minisblack", truncate=True),
    "binary pgm": b"".join(encode_image(Image.fromarray(frame), "PPM") for frame in STACK),
    "plain pgm": b"".join(
        b"P2 # P2 1 1\n32 8 255\n" + " ".join(map(str, frame.flat)).encode() + b" # P5 \n"
        for frame in STACK
    ),
}


@pytest.mark.parametrize("kind", STACKS)
def test_every_frame_of_a_stack_with_one_header_or_directory_is_read(kind):
    assert count_frames(io.BytesIO(STACKS[kind])) == 3
    for index, expected in enumerate(STACK):
        picture = read(STACKS[kind], frame=index)
        assert (picture.grey.pixels, picture.frame) == (expected.tobytes(), index)
    with pytest.raises(InputError, match="holds 3 frames"):
        read(STACKS[kind])


def test_a_truncated_stack_is_not_taken_for_fewer_frames():
    data = STACKS["ImageJ"][:-300]
    assert read(data, frame=0).grey.pixels == STACK[0].tobytes()
    with pytest.raises(InputError, match="holds 3 frames"):
        read(data)
    with pytest.raises(InputError, match="truncated"):
        read(data, frame=2)


INHERITED = {"description": "ImageJ=1.54\nimages=3\n"}


def encode_with_thumbnail(**options):
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(LEVELS, metadata=None, **options)
        writer.write(LEVELS[::2, ::2], metadata=None, subfiletype=1, **options)
    return file.getvalue()


def encode_with_directory_last(**options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("PIL.TiffImagePlugin.WRITE_LIBTIFF", True)
        return encode_image(PICTURE, "TIFF", **options)


@pytest.mark.parametrize(
    "data",
    [
        encode_image(PICTURE, "TIFF", **INHERITED),
        encode_image(PICTURE, "TIFF", compression="tiff_lzw", **INHERITED),
        encode_image(PICTURE, "TIFF", software="x" * 2000, **INHERITED),
        encode_with_directory_last(software="x" * 2000, **INHERITED),
        encode_tiff(LEVELS, tile=(16, 16), metadata=None, **INHERITED),
        encode_with_thumbnail(**INHERITED),
    ],
    ids=["plain", "compressed", "notes first", "notes last", "tiled", "thumbnail"],
)
def test_one_frame_saved_with_the_description_of_its_stack_is_read(data):
    assert read(data).grey == GREY


@pytest.mark.parametrize(("white", "kind"), [(np.uint16(3000), int), (np.float32(3000), float)])
def test_white_and_frame_may_be_numpy_numbers(white, kind):
    picture = read(encode_tiff(scale_levels(3000)), white=white, frame=np.int64(0))
    assert (picture[:3], type(picture.white)) == ((GREY, 3000, 0), kind)


def test_a_cameras_second_view_is_skipped():
    data = encode_image(
        PICTURE, "MPO", save_all=True, append_images=[PICTURE.rotate(180)], quality=100
    )
    assert abs(get_levels(read(data)) - LEVELS).max() <= 2


@pytest.mark.parametrize("options", [{}, {"subifds": 1}], ids=["next", "subdirectory"])
@pytest.mark.parametrize("big", [False, True], ids=["classic", "BigTIFF"])
def test_a_thumbnail_is_not_a_frame(options, big):
    file = io.BytesIO()
    with tifffile.TiffWriter(file, bigtiff=big) as writer:
        writer.write(LEVELS[::2, ::2], subfiletype=1, **options)
        writer.write(RGB12, compression="zlib")
    if big and options:
        with pytest.raises(InputError, match="only a thumbnail"):
            read_image(file)
    else:
        assert read_image(file).grey == GREY


def test_a_mask_page_is_not_a_frame():
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(LEVELS)
        writer.write(LEVELS > 9, subfiletype=4, photometric="mask")
    assert read_image(file).grey == GREY


@pytest.mark.parametrize("plane_order", [">f4", "<f4"], ids=["standard", "reversed"])
def test_big_endian_floats_with_the_predictor_are_read_in_either_byte_order(plane_order):
    planes = (LEVELS / 255).astype(plane_order).view("u1").reshape(8, 32, 4).transpose(0, 2, 1)
    differences = np.diff(planes.reshape(8, 128), prepend=np.uint8(0))
    # tifffile needs a plug-in for this predictor, so an unused tag is renamed to it afterwards.
    options = {"byteorder": ">", "compression": "zlib", "extratags": [(316, "H", 1, 3)]}
    data = encode_tiff(differences.view(">f4"), **options)
    tag = struct.Struct(">HHI")
    assert read(data.replace(tag.pack(316, 3, 1), tag.pack(317, 3, 1))).grey == GREY


def test_white_is_in_the_units_of_a_16bit_colour_jpeg_2000():
    # Declaring 16 bits moves the level shift from 128 to 32768, and keeps each deviation from it.
    data = bytearray(encode_image(Image.new("RGB", (4, 4), (128,) * 3), "JPEG2000", no_jp2=True))
    data[42:51:3] = [15] * 3
    assert set(read(data, white=65535).grey.pixels) == {128}
    assert set(read(data, white=2 * 65535).grey.pixels) == {64}


IN_MEMORY = {
    "Grey": GREY,
    "Pillow": PICTURE,
    "Pillow floats": PICTURE.convert("F"),
    "Pillow HSV": PICTURE.convert("RGB").convert("HSV"),
    "lists": LEVELS.tolist(),
    "lists of floats": (LEVELS / 255).tolist(),
    "lists of colours": RGB12.tolist(),
    "rows of bytes": [GREY.get_row(y) for y in range(8)],
    "list of arrays": list(LEVELS),
    "array": LEVELS,
    "column-major array": np.asfortranarray(LEVELS),
    "strided array": np.repeat(LEVELS, 2, axis=1)[:, ::2],
    "big-endian array": scale_levels(4095, ">u2"),
    "int64 array": LEVELS.astype("i8"),
    "float16 array": (LEVELS / 255).astype("f2"),
    "one-channel array": LEVELS[:, :, None],
    "float RGBA array": merge_channels(LEVELS, LEVELS, LEVELS, OPAQUE) / 255,
}


@pytest.mark.parametrize("kind", IN_MEMORY)
def test_images_in_memory(kind):
    assert read_image(IN_MEMORY[kind]).grey == GREY


@pytest.mark.parametrize("mask", [[[False, True]], np.array([[False, True]])])
def test_true_is_white(mask):
    assert read_image(mask).grey.pixels == bytes([0, 255])


def open_pipe(data):
    reader, writer = os.pipe()
    os.write(writer, data)
    os.close(writer)
    return os.fdopen(reader, "rb")


def test_a_pipe_is_read_up_to_a_limit(monkeypatch):
    with open_pipe(encode_image(PICTURE, "PNG")) as pipe:
        assert read_image(pipe).grey == GREY
    monkeypatch.setattr(files, "MAX_STREAM_BYTES", 100)
    with open_pipe(bytes(101)) as pipe, pytest.raises(InputError, match="over the limit"):
        read_image(pipe)


REFUSED = {
    "empty": b"",
    "not an image": b"x,y\n1,2\n",
    "truncated": encode_image(PICTURE, "PPM")[:-9],
    "over the limit of 80,000,000": b"P5 100000 100000 255\n",
    "10000x10000 is over the limit": b"P5 10000 10000 255\n",
    "NaN": encode_tiff(np.array([[0, np.nan, 1]], "f4")),
    "infinite": encode_tiff(np.array([[0, np.inf, 1]], "f4")),
    "do not cover": encode_tiff(LEVELS).replace(
        struct.pack("<HHII", 257, 4, 1, 8), struct.pack("<HHII", 257, 4, 1, 80)
    ),
    "64-bit floats": encode_tiff(LEVELS / 255),
    "signed 8-bit": encode_tiff(LEVELS.view("i1")),
    "3 channels in separate planes": encode_tiff(
        STACK, photometric="minisblack", planarconfig="separate", compression="zlib"
    ),
    "separate planes": encode_tiff(
        np.moveaxis(RGB12, 2, 0), photometric="rgb", planarconfig="separate"
    ),
    "unsigned samples": encode_tiff(scale_levels(2**32 - 1, "u4")),
    "PostScript": encode_image(PICTURE, "EPS"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_an_error_names_the_file_and_the_cause(tmp_path, monkeypatch, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "été 1.img").write_bytes(REFUSED[cause])
    with pytest.raises(InputError, match=f"^été 1.img: .*{cause}"):
        read_image("été 1.img")


def test_the_limit_admits_a_large_photograph():
    assert MAX_PIXELS >= 9248 * 6936


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("no such.pgm", {}, "no such.pgm: No such file"),
        (io.StringIO("P2"), {}, "binary mode"),
        (b"P2 1 1 255 0", {}, "not bytes"),
        ([], {}, "no pixels"),
        ([[]], {}, "no pixels"),
        ([1, 2], {}, "rows of numbers"),
        ([["a"]], {}, "rows of numbers"),
        ([[1, 2], [3]], {}, "rows differ in length"),
        (np.zeros((3, 9, 9)), {}, r"not \(3, 9, 9\)"),
        (np.zeros(9), {}, "shape"),
        (np.zeros((2, 2), complex), {}, "real numbers"),
        (np.broadcast_to(0, (10**5, 10**5)), {}, "over the limit"),
        (Grey(2, 2, b"abc"), {}, "do not fill"),
        (GREY, {"white": 0}, "white must be"),
        (GREY, {"white": float("nan")}, "white must be"),
        (GREY, {"white": 9, "black": 9}, "white must be above black"),
        (GREY, {"black": "0"}, "black must be"),
        (GREY, {"frame": -1}, "frame must be"),
        (GREY, {"frame": 1}, "only to files"),
    ],
)
def test_other_refusals(source, options, cause):
    with pytest.raises(InputError, match=cause):
        read_image(source, **options)


def read_or_refuse(source, **options):
    try:
        grey = read_image(source, **options).grey
    except InputError:
        return
    assert len(grey.pixels) == grey.width * grey.height > 0


@settings(max_examples=250)
@given(st.sampled_from(sorted(FILES)), st.data())
def test_a_damaged_file_is_read_or_refused(kind, data):
    content = bytearray(FILES[kind][0])
    indices = st.integers(0, min(len(content), 250) - 1)
    for index, byte in data.draw(st.lists(st.tuples(indices, st.integers(0, 255)), max_size=3)):
        content[index] = byte
    read_or_refuse(io.BytesIO(content[: data.draw(st.none() | indices)]))


NUMBERS = st.floats() | st.integers() | st.booleans()


@settings(max_examples=300)
@given(
    st.lists(st.lists(NUMBERS | st.lists(NUMBERS) | st.none() | st.text(), max_size=3), max_size=2),
    st.none() | NUMBERS,
)
def test_any_lists_are_read_or_refused(rows, white):
    read_or_refuse(rows, white=white)


@pytest.mark.parametrize(("kind", "dtype"), [("PNG", "u1"), ("PPM", "u1"), ("TIFF", "u2")])
def test_a_mask_of_zeros_and_ones_is_black_and_white(kind, dtype):
    file = encode_image(Image.fromarray((LEVELS % 2).astype(dtype)), kind)
    assert read_image(io.BytesIO(file)).grey.pixels == (LEVELS % 2 * 255).tobytes()
    assert read_image(io.BytesIO(file), white=255).grey.pixels == (LEVELS % 2).tobytes()


def test_what_was_read_can_be_read_again():
    assert read_image(read_image(PICTURE)).grey == GREY
    assert read_image(read_image(PICTURE), white=510).grey == read_image(PICTURE, white=510).grey


COLOURS = merge_channels(LEVELS, LEVELS[::-1], LEVELS[:, ::-1])


@pytest.mark.parametrize(
    "source",
    [
        COLOURS,
        COLOURS / 255,
        io.BytesIO(encode_png16(COLOURS * 257.0)),
        merge_channels(COLOURS, OPAQUE),
    ],
    ids=["bytes", "floats", "16-bit png", "alpha"],
)
def test_colours_are_kept(source):
    assert read_image(source).colour == (32, 8, COLOURS.tobytes(), None)


def test_colours_are_upright_and_opaque():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 3
    image = Image.fromarray(np.array([[(200, 0, 0, 255), (0, 9, 0, 0)]], "u1"))
    picture = read(encode_image(image, "PNG", exif=exif))
    assert picture.colour.to_pillow().get_flattened_data() == ((255, 255, 255), (200, 0, 0))


def test_a_palette_that_is_not_a_ramp_gives_its_colours():
    quantised = Image.fromarray(COLOURS).quantize()
    picture = read(encode_image(quantised, "TIFF"))
    assert picture.colour.pixels == quantised.convert("RGB").tobytes()


@pytest.mark.parametrize(
    "values",
    [COLOURS, COLOURS * 3.7 - 500, LEVELS * np.uint16(3) + 40000, 1e9 + LEVELS / 1000],
    ids=["8-bit colour", "deep colour", "16-bit", "large offset"],
)
def test_mean_intensity_is_in_the_units_of_the_source(values):
    luma = values @ [0.299, 0.587, 0.114] if values.ndim == 3 else values.astype(float)
    intensity = read_image(values).intensity
    expected = np.mean([*luma[1, 3:9], *luma[7, 30:]])
    tolerance = 1e-5 * np.ptp(luma)
    assert intensity.compute_mean([(1, 3, 9), (7, 30, 32)]) == pytest.approx(
        expected, abs=tolerance
    )
    stored = np.asarray(intensity.to_pillow(), float)
    assert stored + intensity.offset == pytest.approx(luma, abs=tolerance)


def test_8bit_grey_needs_no_separate_intensity():
    assert read_image(LEVELS).intensity is None


def test_white_is_zero_keeps_the_stored_values_as_intensity():
    picture = read(encode_tiff(LEVELS, photometric="miniswhite"))
    assert (picture.grey.pixels[5], picture.intensity.compute_mean([(0, 5, 6)])) == (250, 5)


def encode_imagej(unit, **options):
    return encode_tiff(LEVELS, imagej=True, metadata={"unit": unit}, **options)


def encode_ome(**metadata):
    return encode_tiff(LEVELS, ome=True, metadata=metadata)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (encode_imagej("micron", resolution=(1 / 0.325,) * 2), (0.325, 0.325, "um")),
        (encode_imagej("µm", resolution=(2, 4)), (0.5, 0.25, "um")),
        (encode_imagej("nm", resolution=(2, 4), extratags=[(274, "H", 1, 6)]), (0.25, 0.5, "nm")),
        (encode_ome(PhysicalSizeX=0.2, PhysicalSizeY=0.2), (0.2, 0.2, "um")),
        (encode_ome(PhysicalSizeX=3, PhysicalSizeXUnit="µm"), (3, 3, "um")),
        (encode_ome(PhysicalSizeX=0), None),
        (encode_imagej("pixel", resolution=(2, 2)), None),
        (encode_imagej("inch", resolution=(300, 300)), None),
        (encode_tiff(LEVELS, resolution=(118, 118), resolutionunit="centimeter"), None),
        (encode_image(PICTURE, "PNG", dpi=(300, 300)), None),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else str(value),
)
def test_a_calibration_gives_the_pixel_size_and_a_print_resolution_does_not(data, expected):
    assert read(data).pixel_size == expected


def test_later_frames_have_the_calibration_of_the_first():
    data = encode_tiff(STACK, imagej=True, resolution=(2, 2), metadata={"unit": "um"})
    assert read(data, frame=2).pixel_size == (0.5, 0.5, "um")


@pytest.mark.parametrize(
    ("text", "expected"),
    [("0.325um", (0.325, 0.325, "um")), (" 2 µm", (2, 2, "um")), ("1e-3x.5mm", (0.001, 0.5, "mm"))],
)
def test_a_pixel_size_is_parsed(text, expected):
    assert parse_pixel_size(text) == expected == parse_pixel_size(str(PixelSize(*expected)))


@pytest.mark.parametrize("text", ["", "0.3", "um", "0um", "-1um", "1e999um", "nanum", "3 parsec"])
def test_a_bad_pixel_size_is_refused(text):
    with pytest.raises(InputError, match=r"such as 0\.325um"):
        parse_pixel_size(text)


def test_the_planes_of_a_result_convert_to_arrays():
    result = find_contours(COLOURS)
    assert (np.asarray(result.colour) == COLOURS).all()
    assert (np.asarray(result.image) == np.asarray(Image.fromarray(COLOURS).convert("L"))).all()
    assert read_image(result.colour).colour == result.colour


def test_the_first_stage_takes_any_image():
    image = draw_squares()
    expected = find_contours(image).edges
    assert detect_edges(image) == detect_edges(np.asarray(image)) == expected != ()


@pytest.mark.parametrize("dark_width", [10, 40])
def test_black_and_white_shapes_on_a_transparent_background_both_show(dark_width):
    image = Image.new("RGBA", (100, 40))
    image.paste("white", (5, 5, 30, 35))
    image.paste("black", (50, 5, 50 + dark_width, 35))
    assert get_levels(read_image(image))[20, [10, 40, 55]].tolist() == [255, 128, 0]
