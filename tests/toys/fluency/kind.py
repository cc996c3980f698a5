"""A toy kind of study: is a line of text fluent?"""

from pathlib import Path

from disq_core.errors import DisqError
from disq_core.files.content import Content
from disq_core.report.agreement import agreement_tables
from disq_core.statistics.agreement import RatedItem, measure_agreement
from disq_core.studies.contract import Introduction, ItemSource, Kind, Reporting, Responses, Task
from disq_core.studies.items import Design, Item, Sample
from disq_core.studies.report import Findings
from disq_core.studies.sampling import draw_simple


def _draw(file, *, size, seed, leave_out):
    lines = [(n, line) for n, line in Content(file).lines if len(line.split()) >= 2]
    items = [Item(key=str(number), shown={"text": line}) for number, line in lines]
    drawn, _ = draw_simple([item for item in items if item.content not in leave_out], size, seed)
    return Sample(items=tuple(drawn), design=Design())


def _check(shown, value):
    if value.get("fluent") not in ("yes", "no"):
        raise DisqError("Say yes or no.")
    return {"fluent": value["fluent"]}


def _agreement(items, seed):
    said = ({who: value["fluent"] for who, value in one.responses.items()} for one in items)
    return measure_agreement([RatedItem(labels=labels, units={}) for labels in said], seed=seed)


def _findings(items, design, seed):
    found, sample = _agreement(items, seed), "Lines had 2 words or more."
    tables = agreement_tables(found)
    return Findings(
        agreement=found, figures={}, main=tables[0], tables=tables, sample=sample, scoring=""
    )


FLUENCY = Kind(
    name="fluency",
    introduction=Introduction(
        title="Have people judge fluency",
        text="Raters read a line, and say whether it is fluent.",
        usual_name="fluent or not",
    ),
    sources={"file": ItemSource(what="lines of text", draw=_draw, hint="A text file")},
    task=Task(
        form=Path(__file__).with_name("form.js"),
        instructions="Is it fluent?",
        check=_check,
        summarise=lambda shown: shown["text"],
    ),
    responses=Responses(
        field="fluent",
        describe=lambda value: value["fluent"],
        parse=lambda text: {"fluent": text},
    ),
    reporting=Reporting(
        agreement=_agreement,
        findings=_findings,
        columns=lambda item: item.shown,
    ),
)
