import shutil

import pytest
import safetensors.torch
import torch

from core.domain.errors import EncoderUnavailable
from core.features.pretrained import load_pretrained
from tests.stand_ins.tiny_bert import build_encoder


@pytest.fixture
def folder(tiny_bert, tmp_path):
    return shutil.copytree(tiny_bert, tmp_path / "encoder")


def test_a_half_precision_checkpoint_loads_in_full_precision(folder):
    load_pretrained(str(folder)).model.half().save_pretrained(folder)
    pretrained = load_pretrained(str(folder))
    assert pretrained.model.dtype == torch.float32
    assert pretrained.token_limit == 130


def test_an_encoder_without_a_masked_word_head_does_not_get_a_random_one(tmp_path):
    with pytest.raises(EncoderUnavailable, match="no masked-word head"):
        load_pretrained(build_encoder(tmp_path, masked_word_head=False), "masked words")


def test_a_missing_tokenizer_is_refused(folder):
    for file in [*folder.glob("tokenizer*"), *folder.glob("vocab*")]:
        file.unlink()
    with pytest.raises(EncoderUnavailable, match="tokenizer"):
        load_pretrained(str(folder))


def test_missing_weights_are_refused(folder):
    weights = safetensors.torch.load((folder / "model.safetensors").read_bytes())
    del weights["bert.encoder.layer.1.output.dense.bias"]
    safetensors.torch.save_file(weights, folder / "model.safetensors")
    with pytest.raises(EncoderUnavailable, match="incomplete"):
        load_pretrained(str(folder))


def test_a_cut_off_weights_file_is_refused(folder):
    file = folder / "model.safetensors"
    file.write_bytes(file.read_bytes()[:500])
    with pytest.raises(EncoderUnavailable, match="could not be loaded"):
        load_pretrained(str(folder))


def test_an_empty_folder_or_name_is_refused(tmp_path):
    with pytest.raises(EncoderUnavailable, match=r"needs config\.json"):
        load_pretrained(str(tmp_path))
    with pytest.raises(EncoderUnavailable, match="No model is named"):
        load_pretrained(" ")


@pytest.mark.parametrize("wrong", ["mistyped", "config.json"])
def test_a_path_that_is_no_folder_is_not_taken_for_a_name(folder, wrong):
    with pytest.raises(EncoderUnavailable, match="There is no folder"):
        load_pretrained(str(folder / wrong))
