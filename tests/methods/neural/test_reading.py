import numpy as np
import pytest
import torch
from torch.testing import assert_close

from core.domain.errors import EncoderUnavailable
from core.domain.patents import Patent
from core.domain.progress import silent
from core.features.corpus import Corpus
from core.features.pretrained import load_pretrained
from core.methods.neural import backbone as backbone_module
from core.methods.neural.backbone import Backbone, Inputs, masked_mean
from core.methods.neural.network import sample_tokens
from core.methods.neural.settings import EncoderSettings, sections_of, text_of
from tests.stand_ins.tiny_bert import build_encoder, toy_patents

PATENT = Patent("1", title="Anode", abstract="the sensor", description="with paint and resin", claims="gas")
EXACT = EncoderSettings(mixed_precision=False)


def backbone_in(folder):
    return Backbone(load_pretrained(folder), folder)


def read(backbone, patent, max_tokens=128, title_first=True):
    tokens = backbone.tokenize(sections_of(patent, title_first=title_first), max_tokens)
    return " ".join(backbone.tokenizer.convert_ids_to_tokens(tokens.ids.tolist()))


def test_the_abstract_is_filled_up_with_the_description(tiny_bert):
    backbone = backbone_in(tiny_bert)
    assert read(backbone, PATENT) == "[CLS] anode the sensor with paint and resin [SEP]"
    assert read(backbone, PATENT, 6, title_first=False) == "[CLS] the sensor with paint [SEP]"
    assert read(backbone, Patent("2", "Anode", claims="gas"), title_first=False) == "[CLS] anode gas [SEP]"
    assert len(read(backbone, Patent("3", abstract="gas " * 900), 512).split()) == backbone.token_limit


def test_section_tokens_are_used_where_the_vocabulary_has_them(tmp_path):
    backbone = backbone_in(build_encoder(tmp_path, extra_tokens=("[abstract]", "[summary]")))
    assert read(backbone, PATENT, 8) == "[CLS] anode [abstract] the sensor [summary] with [SEP]"


def test_a_special_token_in_a_patent_is_only_text(tiny_bert):
    assert "[MASK]" not in read(backbone_in(tiny_bert), Patent("1", "a [MASK] layer"))


def test_offsets_point_into_the_joined_text(tiny_bert):
    tokens = backbone_in(tiny_bert).tokenize(sections_of(PATENT, title_first=True), 6)
    text = text_of(PATENT, title_first=True)
    assert [text[start:end] for start, end in tokens.offsets] == ["", "Anode", "the", "sensor", "with", ""]


@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta", "xlm-roberta"])
def test_layer_by_layer_equals_the_models_own_pass(tmp_path, family):
    backbone = backbone_in(build_encoder(tmp_path, family, layers=3))
    corpus = Corpus([*toy_patents(2)[0], Patent("long", abstract="gas " * 200)])
    for frozen in (None, 0, 2):
        inputs = Inputs.of(corpus, backbone, EncoderSettings(mixed_precision=False, max_tokens=512), frozen)
        own = [backbone.model(torch.from_numpy(text.ids)[None])[0][0].mean(dim=0) for text in inputs.tokens]
        assert_close(inputs.pooled(silent), torch.stack(own), atol=1e-4, rtol=1e-4)


def test_other_families_are_refused_by_name(tmp_path):
    with pytest.raises(EncoderUnavailable, match="mpnet family"):
        backbone_in(build_encoder(tmp_path, "mpnet"))


def test_a_full_cache_changes_no_result(tiny_bert, monkeypatch):
    backbone, patents = backbone_in(tiny_bert), toy_patents(4)[0]
    cached = Inputs.of(Corpus(patents), backbone, EXACT, 1).pooled(silent)
    monkeypatch.setattr(backbone_module, "CACHE_BYTES", 10_000)
    inputs = Inputs.of(Corpus(patents), backbone, EXACT, 1)
    assert_close(inputs.pooled(silent), cached)
    assert 0 < len(inputs._states) < len(patents)


def test_the_mean_leaves_padding_out():
    assert masked_mean(torch.tensor([[[1.0], [4.0], [99.0]]]), torch.tensor([[1.0, 0.5, 0.0]])).item() == 2


def test_sampled_tokens_keep_the_first_and_their_order_and_prefer_text_to_padding():
    hidden = torch.arange(10.0).expand(2, 10)[..., None]
    kept, weights = sample_tokens(hidden, torch.tensor([[1.0] * 10, [1.0] * 3 + [0.0] * 7]), 4)
    assert kept[:, 0, 0].tolist() == [0, 0]
    assert np.all(np.diff(kept[..., 0]) > 0)
    assert weights.tolist() == [[1, 1, 1, 1], [1, 1, 1, 0]]
