"""A label study's sentences for the methods paragraph."""

from collections.abc import Mapping, Sequence
from typing import Any

from disq_core.report.words import counted
from disq_core.studies.items import JudgedItem
from disq_core.studies.label.labels import UNRESOLVED


def sample_sentences(items: Sequence[JudgedItem], design: Mapping[str, Any]) -> str:
    drawn = f"We drew {counted(len(items), 'question–answer pair')} with seed {design['seed']}"
    if "runs" in design:
        models = "; ".join(
            f"{run['model']} (revision {run['revision']}, {run['dtype']})" for run in design["runs"]
        )
        weak = sum(not any(o["link"] for o in j.item.hidden["origins"]) for j in items)
        several = len(design["runs"]) > 1
        pairs = f"the {counted(design['shared_pairs'], 'sentence pair')}"
        if design["drawn_pairs"] < design["shared_pairs"]:
            pairs = f"a random {design['drawn_pairs']:,} of {pairs}"
        text = (
            f"{drawn} from the answers of {models} on the dataset {design['dataset']}. From "
            f"{pairs} that {'every model' if several else 'it'} answered, we sampled links "
            f"(strength above {design['threshold']}), spread evenly over "
            f"{'model and ' * several}{design['spread']}"
            + (f", and {counted(weak, 'answer')} under the threshold." if weak else ".")
            + " An answer that several models gave was judged once and counts for each." * several
        )
    else:
        text = f"{drawn} from the {design['population']:,} in the file {design['file']}."
    if design.get("left_out"):
        text += f" The items of the earlier study {', '.join(design['left_out'])} were left out."
    return (
        f"{text} Raters labelled each answer Correct, Incorrect or Non-contextual, blind to the "
        "model, its confidence, the flags, the gold sense and each other's labels."
    )


def scoring_sentences(figures: Mapping[str, Any], design: Mapping[str, Any], broken: int) -> str:
    unresolved = figures["item_labels"].get(UNRESOLVED, 0)
    text = (
        "An item's label is the adjudicated one, else the one given most often; "
        f"{counted(unresolved, 'tie')} remained unresolved."
    )
    if broken:
        text += (
            f" Agreement leaves out {counted(broken, 'rating')} that marked the question as broken,"
            " and label shares leave out the items so labelled."
        )
    if "runs" in design:
        text += " Shares are weighted by the inverse of each item's probability of being drawn."
    text += f" Their intervals resample {figures['unit']}"
    if len(design.get("runs", ())) > 1:
        corrected = ", Holm-corrected" if len(design["runs"]) > 2 else ""
        text += f", and models are compared with a paired bootstrap over these{corrected}"
    return text + "."
