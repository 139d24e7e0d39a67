"""Unicode's rules for letters, line breaks and direction, in plain Python for a page."""

import re
import unicodedata

__all__ = ["bidi_levels", "graphemes", "line_break_units"]

# A letter for each bidirectional class, so that a rule is a substitution. The rest are neutral.
_NEUTRAL, _IGNORED = "n", "x"
_CLASSES = {"L": "L", "R": "R", "AL": "A", "EN": "1", "AN": "2", "ES": "+", "ET": "$", "CS": ","}
_CLASSES |= {"NSM": "m"} | dict.fromkeys(("BN", "LRE", "RLE", "LRO", "RLO", "PDF"), _IGNORED)
_LEVELS = {"L": {"L": 0, "R": 1, "1": 2, "2": 2}, "R": {"L": 2, "R": 1, "1": 2, "2": 2}}


def graphemes(text: str) -> list[str]:
    if text.isascii() and "\r\n" not in text:
        return list(text)
    from uniseg.graphemecluster import grapheme_clusters

    return list(grapheme_clusters(text))


def line_break_units(text: str) -> list[str]:
    from uniseg import linebreak

    return list(linebreak.line_break_units(text))


def bidi_levels(text: str) -> list[int]:
    """Unicode's algorithm without explicit embeddings, overrides, isolates and bracket pairs."""
    classes = "".join(_CLASSES.get(unicodedata.bidirectional(each), _NEUTRAL) for each in text)
    base = "L" if next((each for each in classes if each in "LRA"), "L") == "L" else "R"
    # The paragraph's direction stands at both ends, as the text before and after it.
    kinds = _with_numbers_resolved(base + classes.replace(_IGNORED, "") + base)

    def direction(neutrals: re.Match[str]) -> str:  # Rules N1 and N2. Numbers count as R.
        sides = {kinds[neutrals.start() - 1] == "L", kinds[neutrals.end()] == "L"}
        return (base if len(sides) > 1 else "L" if True in sides else "R") * len(neutrals[0])

    resolved = map(_LEVELS[base].__getitem__, re.sub("[^LR12]+", direction, kinds))
    levels = [next(resolved)]
    for each in classes:
        levels.append(levels[-1] if each == _IGNORED else next(resolved))
    return levels[1:]


def _with_numbers_resolved(kinds: str) -> str:
    """Rules W1 to W7."""
    kinds = re.sub("(.)m+", lambda run: run[1] * len(run[0]), kinds)
    kinds = re.sub("A[^LR]*", lambda run: run[0].replace("1", "2").replace("A", "R"), kinds)
    kinds = re.sub("(?<=2),(?=2)", "2", re.sub("(?<=1)[+,](?=1)", "1", kinds))
    kinds = re.sub("[$1]+", lambda run: "1" * len(run[0]) if "1" in run[0] else run[0], kinds)
    return re.sub("L[^R]*", lambda run: run[0].replace("1", "L"), kinds)
