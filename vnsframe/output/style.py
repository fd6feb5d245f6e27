"""The one look of every figure."""

import base64
import contextlib
import io
import warnings
from collections.abc import Iterator
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

_PAIRED = [to_hex(colour) for colour in mpl.colormaps["tab20"](range(20))]
PALETTE = _PAIRED[::2] + _PAIRED[1::2]
"""Ten strong colours, and then their pale twins."""

STYLE: Any = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "vnsframe",
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "grid.alpha": 0.3,
    "legend.frameon": False,
}
_LARGER_TEXT = b"<style>@media (max-width: %dpx) { text { font-size: 13px !important } }</style>"
"""For a figure that a phone shrinks. Within an image, the width is the image's own."""


@contextlib.contextmanager
def styled() -> Iterator[None]:
    """Figures made in this block take the style, in which users' text is never read as maths. It also decorates."""
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield


@contextlib.contextmanager
def axes_or_new(axes: Axes | None, size: tuple[float, float] = (7, 4)) -> Iterator[Axes]:
    """Axes to draw on in the style: the user's, or those of a new figure of pyplot's, which a notebook then shows."""
    if axes is None:
        import matplotlib.pyplot as plt

        # Not in the style, whose end would undo the settings that a notebook makes for its first figure.
        figure = plt.figure(figsize=size, layout="constrained")
    with styled():
        yield axes or figure.add_subplot()


@styled()
def image(figure: Figure, kind: str, dpi: int = 110) -> bytes:
    """The bytes of a `png` or `svg` file, which are the same whenever the figure is."""
    unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"] if kind == "svg" else [])
    figure.savefig(stream := io.BytesIO(), format=kind, dpi=dpi, metadata=unsigned)
    return stream.getvalue()


def data_address(figure: Figure) -> str:
    """The figure as the `src` of an image in a page: SVG, whose text the browser sets, so that any script shows."""
    narrow = _LARGER_TEXT % (0.65 * 96 * figure.get_figwidth())
    drawing = image(figure, "svg", dpi=150).replace(b"</svg>", narrow + b"</svg>")
    return "data:image/svg+xml;base64," + base64.b64encode(drawing).decode()


def say_instead(axes: Axes, reason: str) -> None:
    """In the place of a plot that has nothing to show, whose scales would be invented."""
    axes.set_axis_off()
    axes.text(0.5, 0.5, reason, ha="center", va="center", wrap=True, transform=axes.transAxes, in_layout=False)
