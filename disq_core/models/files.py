"""A model's files: in a user's folder, in the hub's cache, or still to be downloaded."""

import hashlib
import io
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, errors, hf_hub_download, try_to_load_from_cache
from huggingface_hub.utils import logging, tqdm, validate_repo_id

from disq_core.errors import DisqError
from disq_core.models.contract import Progress

_CONFIG, _ADAPTER = "config.json", "adapter_config.json"
_UNMERGED = (
    "PROMPT_TUNING",
    "MULTITASK_PROMPT_TUNING",
    "P_TUNING",
    "PREFIX_TUNING",
    "CPT",
    "XLORA",
    "POLY",
    "ADAPTION_PROMPT",
)
_ENDPOINT = "and give its --endpoint."
# In order of preference: a repository often holds the same weights in several formats.
_WEIGHTS = (
    "model*.safetensors",
    "pytorch_model*.bin",
    "adapter_model.safetensors",
    "adapter_model.bin",
)
_SETTINGS = ("*.json", "*.jinja", "vocab.txt", "merges.txt", "*.model")
# Nothing loads these records of training, and a mirror may list them without holding them.
_RECORDS = ("*_results.json", "trainer_state.json", "data_config.json")
_SHAPING = ("*config.json", "*token*.json", "*template*", "vocab.*", "merges.txt", "*.model")
_HUB_SECONDS = 10
_REPORT_SECONDS = 0.5


@dataclass(frozen=True, kw_only=True)
class ModelFiles:
    """`folder` holds the config already; `missing` gives the size of each file yet to come.

    An adapter has a `base`, and that one's `config`.
    """

    name: str
    folder: Path
    revision: str
    config: Mapping[str, Any]
    missing: Mapping[str, int | None] = field(default_factory=dict)
    base: "ModelFiles | None" = None

    @property
    def weight_bytes(self) -> int:
        here = {path.name: path.stat().st_size for path in self.folder.iterdir() if path.exists()}
        sizes = {**self.missing, **here}
        return sum(sizes[file] or 0 for file in _weights(list(sizes)))

    def digest(self) -> str:
        """Of what shapes its answers, beside the weights."""
        shaping = sorted({path for form in _SHAPING for path in self.folder.glob(form)})
        return _fingerprint(shaping)[-16:] + (self.base.digest() if self.base else "")

    @property
    def architectures(self) -> tuple[str, ...]:
        return tuple(map(str, self.config.get("architectures") or ()))

    @property
    def heads(self) -> str:
        """For a message."""
        return ", ".join(self.architectures) or "no architecture"

    def has_head(self, *endings: str) -> bool:
        return any(architecture.endswith(endings) for architecture in self.architectures)

    def download(self, on_progress: Progress | None, *, weights: bool = True) -> None:
        if self.base:
            self.base.download(on_progress, weights=weights)
        skipped = () if weights else _weights(list(self.missing))
        wanted = {file: size for file, size in self.missing.items() if file not in skipped}
        if not all((self.folder / file).exists() for file in wanted):
            download_files(self.name, self.folder.name, wanted, on_progress)


def locate(name: str, revision: str | None = None) -> ModelFiles:
    """Downloads no more than the config. An adapter's revision is its own, "+" and its base's."""
    of_adapter, _, of_base = (revision or "").partition("+")
    files = _locate(name, of_adapter or None)
    if "quantization" in files.config and "quant_method" not in files.config.get(
        "quantization_config", {}
    ):
        raise DisqError(f"{name!r} is in MLX's format. Serve it with mlx_lm.server, {_ENDPOINT}")
    if "peft_type" not in files.config:
        return files
    kind, task, base = map(files.config.get, ("peft_type", "task_type", "base_model_name_or_path"))
    if kind in _UNMERGED or files.config.get("alora_invocation_tokens"):
        raise DisqError(f"{name!r} is an adapter that cannot be merged. Serve it, {_ENDPOINT}")
    try:
        if task not in ("CAUSAL_LM", "SEQ_2_SEQ_LM", None):
            raise DisqError("It has a head of its own.")
        whole = _locate(str(base), of_base or files.config.get("revision"))
    except DisqError as error:
        raise DisqError(
            f"The adapter {name!r} cannot be put on its base. {error} Mend "
            f"`base_model_name_or_path` in its {_ADAPTER}, or save what PEFT's "
            "`merge_and_unload()` gives, with the tokenizer."
        ) from error
    return replace(
        files, revision=f"{files.revision}+{whole.revision}", config=whole.config, base=whole
    )


def _locate(name: str, revision: str | None) -> ModelFiles:
    """A folder wins over a hub model of the same name."""
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        return _in_folder(name, folder, revision)
    try:
        validate_repo_id(name)
    except errors.HFValidationError:
        raise DisqError(
            f"The model {name!r} is neither a folder nor a Hugging Face id, "
            "which looks like deepset/tinyroberta-squad2."
        ) from None
    return _on_hub(name, revision)


def _in_folder(name: str, folder: Path, revision: str | None) -> ModelFiles:
    files = [path.name for path in folder.iterdir()]
    _refuse_gguf(name, files)
    weights = [folder / file for file in _weights(files)]
    if not weights or _config_name(files) not in files:
        raise DisqError(
            f"The folder {name!r} holds no model. It needs {_CONFIG}, the weights and the "
            "tokenizer, as `save_pretrained` writes them."
        )
    # `transformers` applies an adapter that it finds beside the weights.
    fingerprint = _fingerprint(
        list(dict.fromkeys([*weights, *sorted(folder.glob("adapter_model.*"))]))
    )
    if revision not in (None, fingerprint):
        raise DisqError(
            f"The weights in {name!r} have changed, from {revision} to {fingerprint}. "
            "Put the earlier ones back, or start a new run."
        )
    return ModelFiles(
        name=name, folder=folder, revision=fingerprint, config=_config(name, folder, files)
    )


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
            _refuse_gguf(name, [file.rfilename for file in hub.siblings or ()])
            sizes = {f.rfilename: f.size for f in hub.siblings or () if "/" not in f.rfilename}
            config = _config_name(list(sizes))
            # By branch rather than commit: that records the commit for use without a network.
            folder = Path(hf_hub_download(name, config, revision=revision, tqdm_class=meter)).parent
    except DisqError:
        raise
    # The hub's client passes on its HTTP library's errors, which share no narrower base.
    except Exception as error:
        if cached := _in_cache(name, revision):
            return cached
        raise DisqError(_explain(name, revision, error)) from error
    weights = _weights(list(sizes))
    if not weights:
        raise DisqError(f"The model {name!r} has no PyTorch weights. Choose one that has.")
    settings = [file for file in sizes if _is_any(file, _SETTINGS) and not _is_any(file, _RECORDS)]
    return ModelFiles(
        name=name,
        folder=folder,
        revision=folder.name,
        config=_config(name, folder, list(sizes)),
        # The weights come last, so that a cache which has them has everything.
        missing={file: sizes[file] for file in settings + weights if not (folder / file).exists()},
    )


def _in_cache(name: str, revision: str | None) -> ModelFiles | None:
    known = (try_to_load_from_cache(name, file, revision=revision) for file in (_CONFIG, _ADAPTER))
    folder = next((Path(path).parent for path in known if isinstance(path, str)), None)
    if folder is None or not _weights(files := [path.name for path in folder.iterdir()]):
        return None
    config = _config(name, folder, files)
    return ModelFiles(name=name, folder=folder, revision=folder.name, config=config)


def _refuse_gguf(name: str, files: list[str]) -> None:
    if any(file.endswith(".gguf") for file in files) and not _weights(files):
        raise DisqError(f"{name!r} is in the GGUF format. Serve it with llama-server, {_ENDPOINT}")


def _explain(name: str, revision: str | None, error: Exception) -> str:
    match error:
        case errors.GatedRepoError():
            return (
                f"The model {name!r} is gated. Accept its terms on its Hugging Face page, "
                "then sign in with `hf auth login` or set HF_TOKEN."
            )
        case errors.RepositoryNotFoundError():
            return (
                f"There is no folder or Hugging Face model named {name!r}. Check the spelling; "
                "for a private model, sign in with `hf auth login` or set HF_TOKEN."
            )
        case errors.RevisionNotFoundError():
            return f"The model {name!r} has no revision {revision!r}. Start a new run."
        case errors.EntryNotFoundError() if not isinstance(error, FileNotFoundError):
            return f"{name!r} has no {_CONFIG}, so it is not a `transformers` model."
    status = getattr(getattr(error, "response", None), "status_code", None)
    why = f"it answered {status}" if status else "no connection"
    return (
        f"The model {name!r} is not on this machine, and Hugging Face did not supply it "
        f"({why}). Check the name and the network, or give the path of a "
        "folder that holds the model."
    )


def _is_any(file: str, forms: tuple[str, ...]) -> bool:
    return any(map(Path(file).match, forms))


def _weights(files: list[str]) -> list[str]:
    by_format = (sorted(file for file in files if Path(file).match(form)) for form in _WEIGHTS)
    return next(filter(None, by_format), [])


def _config_name(files: list[str]) -> str:
    return _ADAPTER if any(file.startswith("adapter") for file in _weights(files)) else _CONFIG


def _config(name: str, folder: Path, files: list[str]) -> dict[str, Any]:
    try:
        config = json.loads((folder / _config_name(files)).read_bytes())
        return config | {"architectures": list(config.get("architectures") or ())}
    except (OSError, ValueError, AttributeError, TypeError) as error:
        raise DisqError(
            f"The {_CONFIG} of {name!r} is not a model's config. Save or download the model again."
        ) from error


@contextmanager
def silent_hub(on_bytes: Callable[[int], None] = lambda _: None) -> Iterator[Any]:
    """Quiets the hub's log, and yields a progress bar class that draws nothing."""

    class Meter(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": True, "file": io.StringIO()})
            self.update(options.get("initial", 0))

        def update(self, n: float | None = 1) -> None:
            on_bytes(int(n or 0))

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield Meter
    finally:
        logging.set_verbosity(verbosity)


def download_files(
    name: str, commit: str, sizes: Mapping[str, int | None], on_progress: Progress | None
) -> None:
    """Puts the files into the hub's cache, in order."""
    total = None if None in sizes.values() else sum(filter(None, sizes.values()))
    received, wanted = 0, True

    def count(size: int) -> None:
        nonlocal received
        if not wanted:
            raise DisqError("The download was called off.")
        received += size

    # The hub's client cannot be cancelled while the network stalls, so it gets a thread.
    with silent_hub(count) as meter, ThreadPool(1) as pool:
        fetch = partial(hf_hub_download, name, revision=commit, tqdm_class=meter)
        files, ended = pool.apply_async(lambda: list(map(fetch, sizes))), False
        try:
            while not ended:
                files.wait(_REPORT_SECONDS)
                ended = files.ready()
                if on_progress:
                    on_progress(min(received, total or received), total)
        finally:
            wanted = False
    try:
        files.get()
    except Exception as error:
        raise DisqError(
            f"The download of {name!r} broke off ({type(error).__name__}). "
            "Check the network and the free disk space, and try again."
        ) from error
