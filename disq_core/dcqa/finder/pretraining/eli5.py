"""Questions with a written answer and no article, as in ELI5 (Fan et al. 2019)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from disq_core.errors import DisqError
from disq_core.files.content import Content
from disq_core.files.limits import check_text
from disq_core.files.source import SourceFile

_LAYOUTS = (
    "Each record needs `question` and `answer`; or `input` and `output`, as in KILT; or `title` "
    "and `answers`, as in ELI5's own release."
)


@dataclass(frozen=True)
class Explained:
    """`answer` is empty where nobody wrote one."""

    question: str
    answer: str


def read_explained(files: Sequence[SourceFile]) -> list[Explained]:
    """Of several answers, the first is taken: both releases put the best-rated first."""
    found = []
    for content in map(Content, files):
        if not content.is_json:
            raise DisqError(f"{content.name}: this is not JSON or JSON Lines. {_LAYOUTS}")
        for record in content.records:
            try:
                if record.fault:
                    raise DisqError(record.fault)
                found.append(_explained(record.value))
            except DisqError as error:
                raise DisqError(f"{content.place(record.line)}: {error}. {_LAYOUTS}") from error
    if not found:
        raise DisqError(f"{files[0].name} holds no questions. {_LAYOUTS}")
    return found


def _explained(record: Any) -> Explained:
    match record:
        case {"question": str(question), "answer": str(answer)}:
            answers = [answer]
        case {"input": str(question), "output": list(outputs)}:
            answers = [one.get("answer", "") for one in outputs if isinstance(one, dict)]
        case {"title": str(question), "answers": {"text": list(answers)}}:
            pass
        case _:
            raise DisqError("this is not a question with a written answer")
    question = " ".join(question.split())
    check_text("the question", question)
    return Explained(question, next((a for a in answers if isinstance(a, str) and a.strip()), ""))
