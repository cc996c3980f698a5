"""Which model is run and how, and the record of what was run."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import field_validator, model_validator

from disq_core.errors import DisqError
from disq_core.models.contract import DTYPES
from disq_core.models.served.endpoints import check_endpoint, check_request
from disq_core.spec import Record, Spec, option

MOST_THINKING_TOKENS = 100_000


class ModelSpec(Spec):
    """What every job that runs a model takes."""

    model: str
    limit: int | None = option(
        None,
        "Only the first rows",
        "take only this many rows from the start of the dataset",
        metavar="N",
        unset="All of them",
        ge=1,
    )
    endpoint: str | None = option(
        None, "Endpoint", "an OpenAI-compatible server that runs the model", metavar="URL"
    )
    request: dict[str, Any] | None = option(
        None,
        "More fields of the request",
        'send the server these fields too, such as {"reasoning_effort": "low"}',
        metavar="JSON",
        unset='{"reasoning_effort": "low"}',
    )
    device: str | None = option(
        None,
        "Device",
        "run on cuda, cuda:1, mps or cpu (default: the first of these that exists)",
        unset="The fastest there is",
    )
    dtype: str | None = option(
        None,
        "Number type",
        "load the model's weights in this number type",
        choices={name: name for name in DTYPES},
        unset="As suits it",
    )
    thinking_tokens: int | None = option(
        None,
        "Tokens to think first",
        "let the model think first, for at most this many tokens",
        metavar="N",
        unset="None, unless the model always thinks",
        ge=0,
        le=MOST_THINKING_TOKENS,
    )
    chat_template: bool = option(
        True,
        "Use the chat template",
        "without it, a generative model gets its prompts as plain text",
        flag="no-chat-template",
    )
    fresh: bool = option(False, "Ask anew", "ask anew what an earlier run has answered")

    @model_validator(mode="before")
    @classmethod
    def _full_path(cls, values: dict[str, Any]) -> dict[str, Any]:
        """A folder goes by its full path, as the worker may run somewhere else."""
        field = cls.model_fields["model"]
        name = os.fspath(values.get("model", "" if field.is_required() else field.default) or "")
        name = name.strip()
        if not name:
            raise DisqError("Name a model: an id on the Hugging Face hub, or a folder.")
        if "://" in name:
            # Not repeated in the message, as it may hold a key.
            raise DisqError("A model's name is not a URL. Give a server's address as the endpoint.")
        # Unlike those of pathlib, these raise nothing on an odd name such as "~x" or a long one.
        folder = os.path.expanduser(name)  # noqa: PTH111
        if not values.get("endpoint") and os.path.isdir(folder):  # noqa: PTH112
            name = str(Path(folder).resolve())
        return values | {"model": name}

    @field_validator("device")
    @classmethod
    def _known_device(cls, name: str | None) -> str | None:
        """Whether it works is found out where the model runs."""
        if name and not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", name.strip().lower()):
            raise DisqError(f"There is no device {name!r}. Choose from cuda, cuda:1, mps and cpu.")
        return name

    @field_validator("endpoint")
    @classmethod
    def _safe_endpoint(cls, url: str | None) -> str | None:
        return None if url is None else check_endpoint(url)

    @field_validator("request", mode="before")
    @classmethod
    def _safe_request(cls, request: Any) -> dict[str, Any] | None:
        return check_request(request or {}) or None

    @model_validator(mode="after")
    def _local_or_served(self) -> Self:
        if self.request and not self.endpoint:
            raise DisqError("A request's fields are for a served model. Give its endpoint.")
        if self.endpoint and self.device:
            raise DisqError("A served model runs where its server is. Leave the device out.")
        if self.endpoint and self.dtype:
            raise DisqError("A served model's number type is its server's. Leave it out.")
        if self.endpoint and not self.chat_template:
            raise DisqError(
                "A server applies its model's chat template itself. Leave --no-chat-template out."
            )
        return self

    def loading(self) -> dict[str, Any]:
        """What `load_model` takes of it."""
        names = {"endpoint", "request", "device", "dtype", "thinking_tokens", "chat_template"}
        return self.model_dump(include=names)

    def runs_like(self, other: "ModelSpec") -> bool:
        """Whether the same model would give the same answers under both."""
        return self.loading() | {"device": None} == other.loading() | {"device": None}

    @classmethod
    def restored(cls, settings: Mapping[str, Any], **columns: Any) -> Self:
        """From a stored run, which was checked when it was made."""
        return cls.model_construct(**{**settings, **columns})

    def settings(self) -> dict[str, Any]:
        """What a run stores of it, beside its model, its size and its job's device."""
        unset = {name for name in ModelSpec.model_fields if not self.is_set(name)}
        return self.model_dump(mode="json", exclude={"model", "limit", "device", *unset})


def how_it_answers(family: str, readout: str | None) -> str:
    """To the open probe, for a methods paragraph, after the model's name. Empty if not known."""
    if family == "masked":
        through = f"a read-out fitted on {readout}" if readout else "its own words, with no fit"
        return (
            "is a masked model and read no question: it rated each relation from the text with a "
            f"masked connective, through {through}, and the questions were only shown to people"
        )
    if family == "extractive":
        return "read each question, and marked a span of the other sentence as its answer"
    return "read each question in a prompt, and wrote its answer" if family else ""


class Provenance(Record):
    """What a run found out once its model was loaded. The first fields are `ModelInfo`'s."""

    name: str = ""
    family: str = ""
    revision: str = ""
    dtype: str = ""
    device: str = ""
    warnings: list[str] = []
    files: str | None = None
    thinking_tokens: int = 0
    graded: bool = True
    torch: str | None = None
    transformers: str | None = None
    readout: str | None = None
    version: str = ""
    parser: str = ""
    event_rules: int | None = None
    relations: list[str] = []
    ungraded_pairs: int = 0
    threshold: float | None = None
    """Of a trained finder, as are the articles that it has `seen` and was `tuned_on`."""
    seen: list[str] = []
    tuned_on: list[str] = []
    result: dict[str, Any] | None = None
    """Of a training."""
