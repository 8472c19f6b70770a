import numpy as np

from core.storage.model_files import read_arrays, write_arrays


def test_arrays_come_back_the_same_whatever_their_order_in_memory(tmp_path):
    plain = np.arange(6, dtype=np.float32).reshape(2, 3)
    write_arrays(tmp_path / "arrays.safetensors", {"transposed": plain.T, "strided": plain[:, ::2]})
    read = read_arrays(tmp_path / "arrays.safetensors")
    assert read["transposed"].tolist() == [[0, 3], [1, 4], [2, 5]]
    assert read["strided"].tolist() == [[0, 2], [3, 5]]
