"""Tiny random encoders, built offline, and a toy task that they can learn in a second."""

import random
import string

import numpy as np
import pytest

from core.domain.patents import Patent
from core.features.corpus import Corpus
from core.methods.contract import Category, Task

TOPICS = {
    "Batteries": ("battery", "anode", "cathode", "lithium", "electrolyte", "charge"),
    "Sensors": ("sensor", "detector", "signal", "probe", "gas", "measure"),
    "Coatings": ("coating", "paint", "corrosion", "primer", "resin", "barrier"),
}
# Context that gives a topic away when its own words are masked. The encoder does not know these to be related.
USES = {"Batteries": "vehicle", "Sensors": "hospital", "Coatings": "ship"}
CODES = {"Batteries": "H01M4/13", "Sensors": "G01N27/12", "Coatings": "C09D5/08"}
FILLER = ("the", "of", "and", "with", "device", "method", "system", "layer", "graphene", "material", "first", "second")
SPECIAL_TOKENS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
CHARACTERS = string.ascii_lowercase + string.digits
# Each word has a few spare relatives, so that a topic can fill the 50 replacements that LOTClass looks at.
RELATIVES = {
    topic: (*words, *(word + letter + "x" for word in words for letter in "abcdefghi"))
    for topic, words in TOPICS.items()
}


def build_encoder(folder, family="bert", layers=2, *, masked_word_head=True, extra_tokens=()):
    """Write a random encoder and its tokenizer, and return the folder as text.

    Words of one topic get alike embeddings, which stands in for pretraining. Any other word is spelt out in letters.
    """
    import torch
    import transformers

    words = [word for relatives in RELATIVES.values() for word in relatives]
    letters = [*CHARACTERS, *(f"##{character}" for character in CHARACTERS), *".,-"]
    tokens = [*SPECIAL_TOKENS, *words, *USES.values(), *FILLER, *letters, *extra_tokens]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    sizes = {"vocab_size": len(tokens), "max_position_embeddings": 130, "pad_token_id": 0}
    sizes |= {"hidden_size": 32, "num_hidden_layers": layers, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(family, **sizes, **{_inner_width(family): 64})
    torch.manual_seed(0)
    model = (transformers.AutoModelForMaskedLM if masked_word_head else transformers.AutoModel).from_config(config)
    with torch.no_grad():
        embeddings = model.get_input_embeddings().weight.mul_(5)
        for relatives in (*RELATIVES.values(), [token for token in tokens if token not in words]):
            embeddings[[vocabulary[word] for word in relatives]] += 0.15 * torch.randn(32)
        for name, weights in model.named_parameters():
            if name.endswith(("transform.dense.weight", "vocab_transform.weight")):
                weights.copy_(torch.eye(32))
    transformers.logging.disable_progress_bar()
    model.save_pretrained(folder)
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return str(folder)


def _inner_width(family):
    return "hidden_dim" if family == "distilbert" else "intermediate_size"


def toy_patents(per_topic=30, seed=0):
    """Patents of over 100 characters, and their topics, which take turns."""
    chance = random.Random(seed)
    topics = list(TOPICS) * per_topic
    patents = []
    for number, topic in enumerate(topics):
        words = (
            chance.choices(TOPICS[topic], k=6) + [USES[topic]] * 4 + chance.choices(FILLER, k=chance.randint(12, 20))
        )
        chance.shuffle(words)
        title = f"{chance.choice(TOPICS[topic])} {chance.choice(FILLER)}"
        patents.append(Patent(f"XX{seed}{number:05}A1", title, " ".join(words) + ".", cpc=(CODES[topic],)))
    return patents, topics


def toy_task(per_topic=30, examples=4):
    """A task whose class ids are the topics, and each row's true column."""
    patents, topics = toy_patents(per_topic)
    classes = tuple(Category(topic, topic, words[:2]) for topic, words in TOPICS.items())
    labelled = examples * len(TOPICS)
    task = Task(
        "Graphene", classes, Corpus(patents), dict(enumerate(topics[:labelled])), np.arange(labelled, len(topics))
    )
    return task, np.arange(len(topics)) % len(TOPICS)


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """The folder of a two-layer BERT with a masked-word head, to use as any method's `encoder`."""
    import torch

    torch.set_num_threads(1)  # on tensors this small, more threads only wait for each other
    return build_encoder(tmp_path_factory.mktemp("tiny-bert"))
