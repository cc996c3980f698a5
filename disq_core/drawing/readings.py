"""A pair's reading in plain words and one small chart, as HTML."""

from html import escape

from disq_core.probes.readings import (
    OTHER,
    REVERSED,
    RIGHT,
    UNDECIDED,
    WRONG,
    Reading,
    top_relations,
)
from disq_core.probes.relations import NONE, RELATIONS, explained
from disq_core.report.table import counted, some_of

VERDICTS = {RIGHT: "Matches", WRONG: "Differs", REVERSED: "Direction reversed"}
_SPLIT = "People are split"
READING_STYLE = """
.disq-reading { display: flex; flex-wrap: wrap; gap: .3rem 1.5rem; align-items: center;
  padding: .5rem .8rem; border-radius: .4rem; background: rgba(128, 138, 152, .11); }
.disq-reading p { flex: 1 1 20rem; margin: 0; overflow-wrap: anywhere; }
.disq-reading .verdict { color: #fff; background: #b24a00; border-radius: .3rem;
  padding: .05rem .45rem; margin-right: .2rem; white-space: nowrap; }
.disq-reading .verdict.right { background: #007958; }
.disq-reading .verdict.split { background: #5d6675; }
.disq-reading table { border-collapse: collapse; font-size: .82rem; line-height: 1.25; }
.disq-reading td, .disq-reading th { border: 0; padding: 0 .3rem;
  text-align: left; font-weight: 400; }
.disq-reading tr:first-child th { font-weight: 600; }
.disq-reading td { white-space: nowrap; min-width: 6.4rem; }
.disq-reading td:first-child { min-width: 0; }
.disq-reading i { display: inline-block; height: .6rem; margin-right: .3rem; background: #2b74bd; }
.disq-reading i.people { background: #7a8494; }
"""
_ROWS = 4


def reading_sentences(reading: Reading, model: str) -> list[str]:
    """What the model reads, and then what people or the data say."""
    likeliest = top_relations(reading.chances)
    if (none := reading.chances.get(NONE, 0)) > max(reading.chances[r] for r in likeliest):
        asked_all = RELATIONS.keys() <= reading.chances.keys()
        nothing = "no relation" if asked_all else "none of the relations asked"
        by_model = f"{model} reads {nothing} ({none:.0%})."
        if reading.chosen and reading.top != UNDECIDED:
            by_model += f" It is scored by its second choice, “{reading.top}”."
    elif reading.top == UNDECIDED:
        by_model = f"{model} is undecided between {some_of(likeliest)}."
    else:
        top = f"“{reading.top}” ({reading.confidence:.0%})"
        by_model = f"{model} reads the whole pair as {top}: {explained(reading.top)}."
    if not reading.chosen:
        return [by_model, "The data has no relation to check that against."]
    names = " and ".join(f"“{name.strip('()')}”" for name in reading.chosen)
    votes, most = reading.votes.total(), max(reading.votes.values())
    each = " each" if len(reading.chosen) > 1 else ""
    said = f"People say {names} ({most:,} of {votes:,} votes{each})."
    if votes == 1:
        said = f"The data says {names}."
    elif reading.outcome != RIGHT and (alike := reading.votes[reading.top]):
        said += f" The model's reading got {counted(alike, 'vote')}."
    if reading.people == OTHER:
        said += " We have no relation for that, so the model could not be right."
    elif reading.unasked:
        said += " This run never asked about that, so the model could not be right."
    return [by_model, said]


def verdict_text(reading: Reading) -> str:
    """A reading is not called a miss where most people did not choose the leading relation."""
    if reading.outcome is None:
        return ""
    if reading.outcome != RIGHT and 2 * max(reading.votes.values()) <= reading.votes.total():
        return _SPLIT
    return VERDICTS[reading.outcome]


def reading_html(reading: Reading, model: str) -> str:
    by_model, said = map(escape, reading_sentences(reading, model))
    verdict = verdict_text(reading)
    look = "split" if verdict == _SPLIT else reading.outcome
    badge = f'<b class="verdict {look}">{verdict}</b> ' if verdict else ""
    return f'<div class="disq-reading"><p>{badge}{by_model} {said}</p>{_bars(reading)}</div>'


def chart_rows(reading: Reading) -> list[tuple[str, float | None, float | None]]:
    """The relations that matter most, with the model's probability and the share of the votes."""
    shares = {name: count / reading.votes.total() for name, count in reading.votes.items()}

    def weight(name: str) -> tuple[bool, float]:
        amounts = (series.get(name, 0.0) for series in (reading.chances, shares))
        return name in (reading.top, *reading.chosen), max(amounts)

    names = sorted({**reading.chances, **shares}, key=weight, reverse=True)[:_ROWS]
    return [
        (name.strip("()"), reading.chances.get(name), shares.get(name, 0.0) if shares else None)
        for name in names
    ]


def _bars(reading: Reading) -> str:
    def bar(share: float | None, whose: str) -> str:
        if share is None:
            return "<td><small>not asked</small></td>"
        return f'<td><i class="{whose}" style="width:{4 * share:.2f}rem"></i>{share:.0%}</td>'

    rows = "".join(
        f'<tr title="{explained(name)}"><th>{escape(name)}</th>{bar(chance, "model")}'
        f"{'' if share is None else bar(share, 'people')}</tr>"
        for name, chance, share in chart_rows(reading)
    )
    source = "People" if reading.votes.total() > 1 else "Data"
    people = f"<th>{source}</th>" if reading.votes else ""
    return f"<table><tr><td></td><th>Model</th>{people}</tr>{rows}</table>"
