"""Made-up articles for answer finders, and tiny random encoders that can learn them."""

import random

from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.corpus.corpus import Corpus
from disq_core.dcqa.material import Material

FILLER = [
    "red",
    "blue",
    "green",
    "old",
    "new",
    "big",
    "small",
    "cat",
    "dog",
    "bird",
    "fish",
    "tree",
    "road",
    "house",
    "river",
    "hill",
]
CUE = "because"


def cued(articles=6, prefix="a", length=8, asked=4):
    """In each article one sentence, from the 5th on, has the cue and answers every question."""
    texts, questions = [], []
    for name in (f"{prefix}{n}" for n in range(articles)):
        draw = random.Random(name)
        sentences = [" ".join(draw.choices(FILLER, k=10)) for _ in range(length)]
        answer = draw.randint(5, length)
        sentences[answer - 1] = f"{CUE} {sentences[answer - 1]}"
        texts.append(Article(id=name, sentences=tuple(sentences)))
        questions += [
            AnchorQuestion(id=f"{name}-{n}", article=name, text="why", anchor=n, answers=(answer,))
            for n in range(1, asked + 1)
        ]
    return Material(origin="dataset", name=prefix, articles=texts, questions=questions)


def corpus_of(material):
    return Corpus(
        format="dcqa", articles=tuple(material.articles), questions=tuple(material.questions)
    )


def tiny_encoder(folder, kind="bert", positions=256):
    """With no head, as encoders are published."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

    words = ["<s>", "<pad>", "</s>", "<unk>", *".()", "why", CUE, *FILLER, *map(str, range(40))]
    backend = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "<unk>"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    backend.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    special = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}
    PreTrainedTokenizerFast(tokenizer_object=backend, **special).save_pretrained(folder)
    own = {"longformer": {"attention_window": 8}, "modernbert": {"cls_token_id": 0}}
    config = AutoConfig.for_model(
        kind,
        vocab_size=len(words),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=1 if kind == "bert" else 2,
        num_attention_heads=2,
        max_position_embeddings=positions,
        pad_token_id=1,
        bos_token_id=0,
        eos_token_id=2,
        sep_token_id=2,
        **own.get(kind, {}),
    )
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)
