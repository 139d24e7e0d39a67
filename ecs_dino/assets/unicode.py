"""Unicode's rules for letters, line breaks and direction. Each library loads on first use."""

import itertools
import re

__all__ = ["bidi_levels", "graphemes", "line_break_units"]


def graphemes(text: str) -> list[str]:
    """Each letter with its marks."""
    import unicode_segmentation_rs

    return list(unicode_segmentation_rs.graphemes(text, True))


def line_break_units(text: str) -> list[str]:
    """The pieces between which a line may break."""
    import unicode_segmentation_rs

    return list(unicode_segmentation_rs.line_break_units(text))


def bidi_levels(text: str) -> list[int]:
    """The level of each character of a paragraph. Odd levels read from right to left."""
    from bidi import get_display

    # Only its report has the levels. It gives one for each byte of UTF-8.
    report = str(get_display(text, debug=True)).partition("\n    levels: [")[2]
    levels = re.findall(r"Level\(\s*(\d+)", report)
    starts = itertools.accumulate((len(each.encode()) for each in text[:-1]), initial=0)
    return [int(levels[start]) for start in starts]
