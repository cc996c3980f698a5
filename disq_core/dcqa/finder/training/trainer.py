"""One stage of training, on `transformers.Trainer`."""

import random
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import (
    AutoModelForQuestionAnswering,
    AutoTokenizer,
    PrinterCallback,
    Trainer,
    TrainerCallback,
    TrainingArguments,
    set_seed,
)
from transformers.utils import logging

from disq_core import __version__
from disq_core.dcqa.finder.evaluation import tune_threshold
from disq_core.dcqa.finder.models.marker import MARKERS, MarkerFinder, Window, mark_scores
from disq_core.dcqa.finder.recipe import (
    CHECKPOINTS,
    Card,
    Recipe,
    Reporter,
    claim_folder,
    read_card,
    write_card,
)
from disq_core.dcqa.finder.task import Case, Prediction
from disq_core.dcqa.finder.training.data import TrainingData, articles_of, fingerprints
from disq_core.errors import DisqError
from disq_core.models.files import ModelFiles
from disq_core.models.runtime.batching import is_out_of_memory
from disq_core.models.runtime.devices import Placing, choose_device
from disq_core.models.runtime.pretrained import NETWORK_OPTIONS, describe, longest_input

Example = tuple[Window, tuple[int, ...]]

_CHECKPOINT_COUNT = 10
_CHECKED_AT_ONCE = 32


@dataclass(frozen=True, kw_only=True)
class Trained:
    """`before` and `after` are the predictions for the validation questions."""

    card: Card
    before: list[Prediction]
    after: list[Prediction]


class _OneGpuEach(TrainingArguments):
    """Else one process takes every GPU that it sees, and the batch grows with their number."""

    @property
    def n_gpu(self) -> int:
        return min(1, super().n_gpu)


class _MarkerTrainer(Trainer):
    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, **_: Any
    ) -> torch.Tensor:
        """Any one gold sentence will do, so their probabilities add up."""
        gold = inputs.pop("gold")
        chances = mark_scores(model, inputs).log_softmax(dim=1)
        return -chances.masked_fill(~gold, -torch.inf).logsumexp(dim=1).mean()


class _StepCallback(TrainerCallback):
    def __init__(self, report: Reporter) -> None:
        self._report = report

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        losses = (entry["loss"] for entry in reversed(state.log_history) if "loss" in entry)
        done, total = min(state.global_step, state.max_steps), state.max_steps
        if state.is_world_process_zero and self._report(
            "Training", done, total, next(losses, None)
        ):
            control.should_save = control.should_training_stop = True


def train(
    source: ModelFiles,
    data: TrainingData,
    recipe: Recipe,
    folder: Path,
    *,
    device: str | None,
    report: Reporter,
) -> Trained | None:
    """Goes on from the last checkpoint in `folder`, if this same training was stopped there.

    Of several processes, the first writes the folder. The others return None, as a pause does.
    """
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    arguments = _arguments(recipe, folder, device)
    set_seed(recipe.seed)
    earlier = read_card(source.folder)
    finder = load_base(source, recipe, earlier)
    stage = dict(recipe) | {
        "revision": source.revision,
        "window": finder.length,
        "datasets": list(data.datasets),
        "questions": len(data.training),
        "digest": data.digests()[0],
        "processes": arguments.world_size,
    }
    with arguments.main_process_first(local=False):
        checkpoint = claim_folder(folder, stage)
    trainer = _MarkerTrainer(
        model=finder.network,
        args=arguments,
        train_dataset=_examples(finder, data.training, recipe.seed),
        data_collator=lambda examples: _collate(finder, examples),
        callbacks=[_StepCallback(report)],
    )
    trainer.remove_callback(PrinterCallback)
    # Our loss is a mean over its batch, so the Trainer must divide it when it accumulates.
    trainer.model_accepts_loss_kwargs = False
    is_first = trainer.is_world_process_zero()
    before = _check(finder, data.validation, "Checking before", report) if is_first else []
    _run(trainer, checkpoint)
    if not is_first or trainer.state.global_step < trainer.state.max_steps:
        return None
    finder.network = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)
    after = _check(finder, data.validation, "Checking after", report)
    threshold = tune_threshold(data.validation, after)
    how = {
        "version": __version__,
        "device": arguments.device.type,
        "windows_a_step": arguments.train_batch_size * recipe.accumulate * arguments.world_size,
    }
    card = Card(
        window=finder.length,
        condition=recipe.condition,
        threshold=threshold,
        tuned_on=[] if threshold is None else sorted(fingerprints(articles_of(data.validation))),
        stages=[*(earlier.stages if earlier else ()), stage | how],
        seen=fingerprints(articles_of(data.training)).union(earlier.seen if earlier else ()),
    )
    finder.network.save_pretrained(folder)
    finder.tokenizer.save_pretrained(folder)
    write_card(card, folder)
    shutil.rmtree(folder / CHECKPOINTS)
    return Trained(card=card, before=before, after=after)


def _check(
    finder: MarkerFinder, cases: Sequence[Case], title: str, report: Reporter
) -> list[Prediction]:
    predictions: list[Prediction] = []
    for start in range(0, len(cases), _CHECKED_AT_ONCE):
        report(title, start, len(cases), None)
        predictions += finder.find(
            [case.problem for case in cases[start : start + _CHECKED_AT_ONCE]]
        )
        report(title, len(predictions), len(cases), None)
    return predictions


def _run(trainer: Trainer, checkpoint: str | None) -> None:
    try:
        trainer.train(resume_from_checkpoint=checkpoint)
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        raise DisqError(
            "Training ran out of memory. Lower --batch-size and raise --accumulate to match, or "
            "lower --window."
        ) from error
    if not all(weights.isfinite().all() for weights in trainer.model.parameters()):
        raise DisqError("Training diverged. Start again with a lower --learning-rate.")


def _arguments(recipe: Recipe, folder: Path, device: str | None) -> TrainingArguments:
    chosen = choose_device(device)
    if ":" in chosen:
        raise DisqError(
            f"Training takes the first GPU that it sees, and not {chosen}. Choose with "
            "CUDA_VISIBLE_DEVICES."
        )
    if recipe.precision == "fp16" and chosen == "cpu":
        raise DisqError("fp16 needs a GPU. On a CPU, choose fp32 or bf16.")
    try:
        return _OneGpuEach(
            output_dir=str(folder / CHECKPOINTS),
            num_train_epochs=recipe.epochs,
            learning_rate=recipe.learning_rate,
            warmup_steps=0.06,
            per_device_train_batch_size=recipe.batch_size,
            gradient_accumulation_steps=recipe.accumulate,
            bf16=recipe.precision == "bf16",
            fp16=recipe.precision == "fp16",
            use_cpu=chosen == "cpu",
            seed=recipe.seed,
            save_steps=1 / _CHECKPOINT_COUNT,
            save_total_limit=2,
            logging_steps=10,
            disable_tqdm=True,
            report_to="none",
            remove_unused_columns=False,
            dataloader_pin_memory=chosen == "cuda",
        )
    except ValueError as error:
        raise DisqError(f"This machine cannot train in {recipe.precision}: {error}") from error


def _examples(finder: MarkerFinder, cases: Sequence[Case], seed: int) -> list[Example]:
    """Each window with an answer, and one without, so that long articles do not swamp the rest."""
    draw, examples = random.Random(seed), []
    for case in cases:
        gold, windows = case.gold or (), finder.windower.windows(case.problem)
        empty = [w for w in windows if not any(number in gold for number, _, _ in w.marks)]
        kept = [w for w in windows if w not in empty] + draw.sample(empty, min(1, len(empty)))
        examples += [(window, gold) for window in kept]
    return examples


def _collate(finder: MarkerFinder, examples: Sequence[Example]) -> dict[str, torch.Tensor]:
    inputs = finder.windower.batch([window for window, _ in examples])
    gold = torch.zeros(inputs["marks"].shape[:2], dtype=torch.bool)
    for row, (window, answers) in enumerate(examples):
        places = [place for place, mark in enumerate(window.marks, 1) if mark[0] in answers]
        gold[row, places or [0]] = True
    return inputs | {"gold": gold}


def load_base(source: ModelFiles, recipe: Recipe, earlier: Card | None) -> MarkerFinder:
    """Unlike a model that answers, a base may lack the head, which then starts at random."""
    try:
        tokenizer = AutoTokenizer.from_pretrained(
            source.folder, local_files_only=True, trust_remote_code=False
        )
        network, report = AutoModelForQuestionAnswering.from_pretrained(
            source.folder,
            num_labels=2,
            dtype=torch.float32,
            output_loading_info=True,
            **NETWORK_OPTIONS,
        )
    # Each file format has its own reader, and each reader its own exceptions.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise DisqError(
            f"{source.name!r} cannot be loaded as an encoder with a question-answering head "
            f"({cause}). Choose one such as allenai/longformer-base-4096."
        ) from error
    body = f"{network.base_model_prefix}."
    lacking = [key for key in report["missing_keys"] if key.startswith(body) and "pool" not in key]
    if (
        lacking
        or network.config.is_encoder_decoder
        or len(tokenizer) <= len(tokenizer.all_special_ids)
    ):
        raise DisqError(
            f"{source.name!r} is not a whole encoder with its tokenizer. Choose one such as "
            "allenai/longformer-base-4096, answerdotai/ModernBERT-base or a MiniLM."
        )
    longest = longest_input(network, tokenizer)
    if recipe.window and recipe.window > longest:
        raise DisqError(f"{source.name!r} reads at most {longest:,} tokens. Lower --window.")
    new = [marker for marker in MARKERS if marker not in tokenizer.get_vocab()]
    tokenizer.add_tokens(new, special_tokens=True)
    if len(tokenizer) > network.get_input_embeddings().num_embeddings:
        network.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    with torch.no_grad():
        # Each marker starts as a token that already does a like job, rather than as noise.
        weights = network.get_input_embeddings().weight
        for marker, like in zip(MARKERS, ".()", strict=True):
            if marker in new:
                ids = tokenizer(like, add_special_tokens=False)["input_ids"]
                weights[tokenizer.convert_tokens_to_ids(marker)] = weights[ids].mean(dim=0)
    window = (earlier.window if earlier else longest) if recipe.window is None else recipe.window
    return MarkerFinder(
        network, tokenizer, window, describe(source, "trained", network, Placing("cpu"))
    )
