"""The house colours. They stay apart for colour-blind readers and in greyscale, and never carry a fact alone."""

PAPER = "#ffffff"
INK = "#1f2933"
MUTED = "#52606d"
"""Secondary text."""
FAINT = "#6b7785"
"""The lightest text that is still easy to read."""
LINE = "#cfd6dd"
GRID = "#e8ecef"

ABOVE = "#d1541c"
"""A figure above the overall one."""
BELOW = "#17508f"
"""A figure below it; much darker than ABOVE, so that the two differ in greyscale."""
LIGHT = "#8ecdf0"
"""The lesser part of a bar in BELOW."""
NEUTRAL = "#7b8794"
ACCENT = "#1a73e8"
"""What is selected."""

# Dark and light take turns, so that neighbours in a stacked bar differ whatever the reader makes of hue.
_NOMINAL = (
    *("#17508f", "#f0a030", "#00785a", "#8ecdf0", "#a83a10", "#e8dc6a"),
    *("#5b3a8e", "#e5a3c6", "#3d4852", "#8fd3b6", "#7d2248", "#c3cad1"),
)
_ORDINAL = ("#10386b", "#3f7fb8", "#9fb3bd", "#f3c877", "#fbeec1")


def mix(start: str, end: str, part: float) -> str:
    """The colour that lies `part` of the way from `start` to `end`.

    >>> mix("#000000", "#ff8800", 0.5)
    '#804400'
    """
    channels = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * part) for a, b in channels).hex()


def classes(count: int, ordered: bool = False) -> list[str]:
    """A colour for each class or series: a ramp from dark to light if they are ordered.

    >>> len(set(classes(19))), classes(2)
    (19, ['#17508f', '#f0a030'])
    """
    if ordered and count > 2:
        places = [i * (len(_ORDINAL) - 1) / count for i in range(count)]
        return [mix(_ORDINAL[int(place)], _ORDINAL[int(place) + 1], place % 1) for place in places]
    rounds = [divmod(i, len(_NOMINAL)) for i in range(count)]
    return [mix(_NOMINAL[i], INK if i % 2 else PAPER, 0.5 * lap / (lap + 0.2)) for lap, i in rounds]


def luminance(colour: str) -> float:
    """Relative luminance as WCAG 2 defines it, from 0 for black to 1 for white."""
    levels = [byte / 255 for byte in bytes.fromhex(colour[1:])]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in levels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def grey(colour: str) -> str:
    """The grey that is as light as a colour.

    >>> grey("#ffffff"), grey("#ff0000")
    ('#ffffff', '#7f7f7f')
    """
    light = luminance(colour)
    level = 12.92 * light if light <= 0.0031308 else 1.055 * light ** (1 / 2.4) - 0.055
    return "#" + f"{round(255 * level):02x}" * 3


def ink_on(colour: str) -> str:
    """The colour for text that lies on this one."""
    return INK if luminance(colour) > 0.22 else PAPER
