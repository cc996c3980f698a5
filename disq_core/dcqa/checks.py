"""Questions that a model wrote, and the two checks on them that take nobody's time."""

import re
from collections.abc import Sequence

from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.dcqa.finder.task import Finder, Problem
from disq_core.dcqa.material import ASKER, MODEL
from disq_core.english import stem
from disq_core.report.table import counted

LEADS_BACK, GIVES_AWAY = "leads_back", "gives_away"
"""The keys of a question's `meta` that have the checks."""
_LATER_SENTENCES = 10


def model_question(
    article: Article, number: int, anchor: int, text: str, model: str, is_found: bool
) -> AnchorQuestion:
    """The sentence that it was written for is its gold answer."""
    checks = {LEADS_BACK: is_found, GIVES_AWAY: given_away(text, article.sentences[:number])}
    return AnchorQuestion(
        id=f"{article.id}-{number}",
        article=article.id,
        text=text,
        anchor=anchor,
        answers=(number,),
        meta={ASKER: f"{model} (model-written)", MODEL: model, **checks},
    )


def leads_back(finder: Finder, article: Article, number: int, anchor: int, text: str) -> bool:
    """The finder reads a fixed stretch past the sentence, so that a long text costs no more."""
    sentences = article.sentences[: number + _LATER_SENTENCES]
    asked = Problem(question=text, sentences=sentences, start=1, first=anchor + 1, anchor=anchor)
    return finder.find([asked])[0].pick == number


def given_away(question: str, sentences: Sequence[str]) -> list[str]:
    """Its content words that the last of these sentences has, and no earlier one."""
    from spacy.lang.en.stop_words import STOP_WORDS

    def stems(text: str) -> dict[str, str]:
        words = re.findall(r"\w{3,}", text.casefold())
        # The relations' own questions ask what happens.
        content = (w for w in words if w not in STOP_WORDS and not w.startswith("happen"))
        return {stem(word): word for word in content}

    fresh = stems(sentences[-1]).keys() - stems(" ".join(sentences[:-1])).keys()
    return [word for root, word in stems(question).items() if root in fresh]


def check_notes(question: AnchorQuestion) -> list[str]:
    """What the checks found wrong with it."""
    notes = ["the finder picks another sentence"] if question.meta.get(LEADS_BACK) is False else []
    if isinstance(words := question.meta.get(GIVES_AWAY), list) and words:
        notes.append(f"gives away: {', '.join(map(str, words))}")
    return notes


def check_counts(questions: Sequence[AnchorQuestion]) -> dict[str, int]:
    checked = [question.meta for question in questions if LEADS_BACK in question.meta]
    passed = {key: sum(bool(meta.get(key)) for meta in checked) for key in (LEADS_BACK, GIVES_AWAY)}
    return {"count": len(checked), **passed}


def checks_finding(questions: Sequence[AnchorQuestion]) -> str:
    """Empty where people wrote them all."""
    counts = check_counts(questions)
    if not counts["count"]:
        return ""
    return (
        f"Of {counted(counts['count'], 'model-written question')}, {counts[LEADS_BACK]:,} "
        "led a second model, which looks for answers, to the sentence that they were written for. "
        f"A question should not use words of its answer, and {counts[GIVES_AWAY] or 'none'} did."
    )
