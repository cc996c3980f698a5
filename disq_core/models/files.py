"""A model's files: in a user's folder, in the hub's cache, or still to be downloaded."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import (
    EntryNotFoundError,
    GatedRepoError,
    HFValidationError,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)
from huggingface_hub.utils import validate_repo_id

from disq_core.errors import DisqError
from disq_core.models.contract import Progress
from disq_core.models.downloads import download_files, silent_hub

_CONFIG = "config.json"
# In order of preference: a repository often holds the same weights in several formats.
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_SETTINGS = ("*.json", "*.jinja", "vocab.txt", "merges.txt", "*.model")
_HUB_SECONDS = 10


@dataclass(frozen=True, kw_only=True)
class ModelFiles:
    """`folder` holds the config already; `missing` gives the size of each file yet to come."""

    name: str
    folder: Path
    revision: str
    config: Mapping[str, Any]
    missing: Mapping[str, int | None] = field(default_factory=dict)

    @property
    def architectures(self) -> tuple[str, ...]:
        return tuple(map(str, self.config.get("architectures") or ()))

    @property
    def heads(self) -> str:
        """For a message."""
        return ", ".join(self.architectures) or "no architecture"

    def has_head(self, *endings: str) -> bool:
        return any(architecture.endswith(endings) for architecture in self.architectures)

    def download(self, on_progress: Progress | None) -> None:
        if not all((self.folder / file).exists() for file in self.missing):
            download_files(self.name, self.revision, self.missing, on_progress)


def locate(name: str, revision: str | None = None) -> ModelFiles:
    """Downloads no more than the config. A folder wins over a hub model of the same name."""
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        return _in_folder(name, folder, revision)
    try:
        validate_repo_id(name)
    except HFValidationError:
        raise DisqError(
            f"The model {name!r} is neither a folder nor a Hugging Face id, "
            "which looks like deepset/tinyroberta-squad2."
        ) from None
    return _on_hub(name, revision)


def _in_folder(name: str, folder: Path, revision: str | None) -> ModelFiles:
    weights = [folder / file for file in _weights([path.name for path in folder.iterdir()])]
    if not weights or not (folder / _CONFIG).is_file():
        raise DisqError(
            f"The folder {name!r} holds no model. It needs {_CONFIG}, the weights and the "
            "tokenizer, as `save_pretrained` writes them."
        )
    fingerprint = _fingerprint(weights)
    if revision not in (None, fingerprint):
        raise DisqError(
            f"The weights in {name!r} have changed, from {revision} to {fingerprint}. "
            "Put the earlier ones back, or start a new run."
        )
    return ModelFiles(name=name, folder=folder, revision=fingerprint, config=_config(name, folder))


def _fingerprint(weights: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in weights:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()[:32]}"


def _on_hub(name: str, revision: str | None) -> ModelFiles:
    try:
        with silent_hub() as meter:
            hub = HfApi().model_info(
                name, revision=revision, files_metadata=True, timeout=_HUB_SECONDS
            )
            # By branch rather than commit: that records the commit for use without a network.
            folder = Path(
                hf_hub_download(name, _CONFIG, revision=revision, tqdm_class=meter)
            ).parent
    # The hub's client passes on its HTTP library's errors, which share no narrower base.
    except Exception as error:
        if cached := _in_cache(name, revision):
            return cached
        raise DisqError(_explain(name, revision, error)) from error
    sizes = {file.rfilename: file.size for file in hub.siblings or () if "/" not in file.rfilename}
    weights = _weights(list(sizes))
    if not weights:
        raise DisqError(f"The model {name!r} has no PyTorch weights. Choose one that has.")
    settings = [file for file in sizes if any(map(Path(file).match, _SETTINGS))]
    return ModelFiles(
        name=name,
        folder=folder,
        revision=folder.name,
        config=_config(name, folder),
        # The weights come last, so that a cache which has them has everything.
        missing={file: sizes[file] for file in settings + weights if not (folder / file).exists()},
    )


def _in_cache(name: str, revision: str | None) -> ModelFiles | None:
    config = try_to_load_from_cache(name, _CONFIG, revision=revision)
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    if not _weights([path.name for path in folder.iterdir()]):
        return None
    return ModelFiles(name=name, folder=folder, revision=folder.name, config=_config(name, folder))


def _explain(name: str, revision: str | None, error: Exception) -> str:
    match error:
        case GatedRepoError():
            return (
                f"The model {name!r} is gated. Accept its terms on its Hugging Face page, "
                "then sign in with `hf auth login` or set HF_TOKEN."
            )
        case RepositoryNotFoundError():
            return (
                f"There is no folder or Hugging Face model named {name!r}. Check the spelling; "
                "for a private model, sign in with `hf auth login` or set HF_TOKEN."
            )
        case RevisionNotFoundError():
            return f"The model {name!r} has no revision {revision!r}. Start a new run."
        case EntryNotFoundError() if not isinstance(error, FileNotFoundError):
            return f"{name!r} has no {_CONFIG}, so it is not a `transformers` model."
    status = getattr(getattr(error, "response", None), "status_code", None)
    why = f"it answered {status}" if status else "no connection"
    return (
        f"The model {name!r} is not on this machine, and Hugging Face did not supply it "
        f"({why}). Check the name and the network, or give the path of a "
        "folder that holds the model."
    )


def _weights(files: list[str]) -> list[str]:
    by_format = (sorted(file for file in files if Path(file).match(form)) for form in _WEIGHTS)
    return next(filter(None, by_format), [])


def _config(name: str, folder: Path) -> dict[str, Any]:
    try:
        config = json.loads((folder / _CONFIG).read_bytes())
        return config | {"architectures": list(config.get("architectures") or ())}
    except (OSError, ValueError, AttributeError, TypeError) as error:
        raise DisqError(
            f"The {_CONFIG} of {name!r} is not a model's config. Save or download the model again."
        ) from error
