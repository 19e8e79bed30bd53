"""The colours and opacities of overlays."""

type Rgb = tuple[int, int, int]

# The light colours of Okabe and Ito's palette, which colour-blind readers can distinguish.
# Nothing depends on colour alone: outlines are numbered, and gaps are dotted.
PALETTE = [(230, 159, 0), (86, 180, 233), (240, 228, 66), (0, 178, 130), (224, 133, 184)]
HAIRLINE_COLOUR = (150, 205, 240)
GAP_COLOUR = (255, 255, 255)
DARK = (16, 18, 22)
HAIRLINE_OPACITY = 0.7
HALO_OPACITY = 0.7
"""Of the dark border that keeps a line visible on a light image."""
HALO_WIDTH, DOT_DIAMETER = 1.9, 1.25
"""As multiples of the width of the line."""


def get_colour(number: int) -> Rgb:
    """Return the colour for a region's label or a contour's rank, the same in every output."""
    return PALETTE[(number - 1) % len(PALETTE)]
