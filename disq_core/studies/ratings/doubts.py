"""Where it is not plain what a grid of cells holds, the user is asked."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import median, pvariance

from disq_core.errors import DisqError
from disq_core.files.headers import header_key
from disq_core.report.table import some_of
from disq_core.studies.label.labels import known_label
from disq_core.studies.ratings.scale import MISSING, as_number, spelling_of

Cells = Mapping[str, Sequence[str]]
"""By header."""
_A_RATER = re.compile(r"rater|annotator|coder|worker|judge|^(r|ann)\d+$")
_A_QUESTION = re.compile(r"(q|question|item|stim|stimulus|trial|sentence)[\W_]*\d.*|.*\?", re.I)
_A_THING = re.compile("(batch|block|trial|round|condition|stimulus|sentence|list|index)(no|nr)?$")
_A_RESPONDENT = re.compile("participant|respondent|prolific|email|rater|annotator")
_NUMBERING = re.compile(r"^(q|question)?\s*\d+[\s.:)_-]*", re.I)
# What follows is the item: "How clear is this? It rained.", "Rate these [It rained.]"
_END_OF_STEM = re.compile(r'(?<=\w)\s*[?:\["“]| - ')


def named_raters(headers: Iterable[str]) -> list[str]:
    """Those such as rater1 and coder_ann, if there are several."""
    names = (header for header in headers if len(header.split()) < 4 and "?" not in header)
    raters = [header for header in names if _A_RATER.search(header_key(header))]
    return raters if len(raters) > 1 else []


def check_wide(name: str, grid: Cells, item: str | None, *, headed_as_item: bool) -> None:
    """`item` heads the column that names the rows, if there is one."""
    if named_raters(grid):
        return
    rows = list(zip(*grid.values(), strict=True))
    used = {text for row in rows for text in row}
    questions = 2 * sum(bool(_A_QUESTION.fullmatch(header)) for header in grid) > len(grid)
    lying = not headed_as_item and len(grid) > len(rows)
    if not headed_as_item and used >= set(grid):
        doubt, option = "its first row may be ratings, and no header", "--no-header"
    elif _may_count(grid, rows, used):
        doubt, option = "its cells may count raters", "--layout counts"
    elif questions or lying or _A_RESPONDENT.search(header_key(item or "")):
        doubt, option = "a row may be a rater, and a column an item", "--layout raters-in-rows"
    elif item is None and len(grid) > 2:
        doubt = f"{next(iter(grid))!r} may name the items, or a row may be a rater or one rating"
        option = "--column item=HEADER, --layout raters-in-rows or --layout long"
    else:
        return
    raise DisqError(
        f"{name} can be read in two ways: {doubt}. If so, say {option}; if each column is a "
        "rater, --layout wide. The app has the same choices."
    )


def _may_count(grid: Cells, rows: Sequence[Sequence[str]], used: set[str]) -> bool:
    """Counts have zeros, and one goes down as another goes up, as no raters' ratings do."""
    if not all(text.isdecimal() and len(text) < 9 for text in used - {""}):
        return False
    if all(map(known_label, grid)):
        return True
    numbers = [[int(text or 0) for text in row] for row in rows]
    sums = [sum(row) for row in numbers]
    has_zeros = "0" in used or ("" in used and len(set(sums)) == 1)
    if min(sums) < 2 or len(rows) < 3 or not has_zeros:
        return False
    apart = sum(pvariance(column) for column in zip(*numbers, strict=True))
    opposed = len(rows) > 5 and used - {"0", "1", ""} and 2 * pvariance(sums) < apart
    return len(set(sums)) == 1 or bool(opposed)


def check_columns(
    name: str, grid: Cells, questions: Mapping[str, str], *, trust_headers: bool
) -> None:
    """One column of ages or comments among the ratings would quietly ruin every figure.

    A survey has `questions`, by header. They are plainly all ratings only if they ask the same.
    """
    texts = {h: _NUMBERING.sub("", questions[h]) if questions else h for h in grid}
    alike = _largest_family(texts)
    if questions and not trust_headers:
        odd = [header for header in grid if header not in alike]
        _ask(name, odd, "These do not ask what the others ask")
    elif not trust_headers:
        family = alike or named_raters(grid) or list(grid)
        odd = [h for h in grid if h not in family or _A_THING.match(header_key(h))]
        _ask(name, odd, "These are not named like the others")
    same_question = bool(questions) and len(alike) == len(grid)
    _ask(name, _share_no_label(grid, same_question), "These share no label with the others")
    if not same_question:
        _ask(name, _far_off(grid), "These are far off the others' scale")


def _ask(name: str, odd: Sequence[str], why: str) -> None:
    if odd:
        raise DisqError(
            f"{name}: which columns hold ratings? {why}: {some_of(map(repr, odd))}. Name those "
            "that do with --ratings ('*' is all, 'Q2_*' all that start so), or leave the others "
            "out with --ignore. In the app, choose them under Columns of ratings."
        )


def _largest_family(texts: Mapping[str, str]) -> list[str]:
    """The headers whose texts differ only in a number, or in the item that they end with."""
    stems = {
        header: re.sub(r"\d+", "#", _END_OF_STEM.split(text)[0].casefold())
        for header, text in texts.items()
    }
    stem, count = Counter(stems.values()).most_common(1)[0]
    return [header for header in stems if stems[header] == stem] if count > 1 and stem else []


def _share_no_label(grid: Cells, same_question: bool) -> list[str]:
    used = {
        header: {spelling_of(text) for text in cells if text.lower() not in MISSING}
        for header, cells in grid.items()
    }
    numeric = [h for h, labels in used.items() if all(isinstance(x, float) for x in labels)]
    columns_with = Counter(label for labels in used.values() for label in labels)
    return [
        header
        for header, labels in used.items()
        # All the raters of one item may well choose a label that no other item gets.
        if len(labels) > (1 if same_question else 0) and len(columns_with) > 2
        if all(columns_with[label] == 1 for label in labels)
        if header not in numeric or len(numeric) == 1
    ]


def _far_off(grid: Cells) -> list[str]:
    """Columns with a third of their numbers more than the usual range outside the usual range."""
    columns = {}
    for header, cells in grid.items():
        numbers = [as_number(text) for text in cells if text.lower() not in MISSING]
        if numbers and None not in numbers:
            columns[header] = [number for number in numbers if number is not None]
    if len(columns) < 3:
        return []
    low, high = median(map(min, columns.values())), median(map(max, columns.values()))
    span = max(high - low, 1)
    return [
        header
        for header, numbers in columns.items()
        if 3 * sum(not low - span <= n <= high + span for n in numbers) > len(numbers) > 2
    ]
