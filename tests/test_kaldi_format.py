"""Kaldi's matrices and archives."""

import pickle
import struct

import numpy as np
import pytest
from kaldi_native_io import CompressedMatrixWriter, CompressionMethod, SequentialFloatMatrixReader

from hemhaw.errors import HemhawError
from hemhaw.formats.kaldi import read_matrix, read_scp_entry, scp_entry, write_ark, write_matrix

MATRIX = np.arange(6, dtype=np.float32).reshape(2, 3)


def test_a_matrix_has_kaldis_bytes(tmp_path):
    write_matrix(tmp_path / "final.mat", MATRIX)
    assert (tmp_path / "final.mat").read_bytes() == b"\0BFM \4\2\0\0\0\4\3\0\0\0" + MATRIX.tobytes()
    assert np.array_equal(read_scp_entry(str(tmp_path / "final.mat")), MATRIX)


def test_an_archive_with_an_awkward_name_is_read_back(tmp_path):
    path = tmp_path / "é a:b[1].ark"
    offsets = write_ark(path, [("ü1", MATRIX), ("empty", MATRIX[:0]), ("last", -MATRIX)])
    assert np.array_equal(read_scp_entry(scp_entry(path, offsets["last"])), -MATRIX)
    assert read_scp_entry(scp_entry(path, offsets["empty"])).shape == (0, 0)


@pytest.mark.parametrize("entry", ["touch {} |", "| touch {}", "touch {} |:0"])
def test_commands_are_never_run(tmp_path, entry):
    with pytest.raises(HemhawError):
        read_scp_entry(entry.format(tmp_path / "ran"))
    assert not (tmp_path / "ran").exists()


def test_a_pickle_is_not_loaded(tmp_path):
    (tmp_path / "feats.ark").write_bytes(b"key PKL" + pickle.dumps(MATRIX))
    with pytest.raises(HemhawError, match="no binary Kaldi matrix at byte 4"):
        read_scp_entry(f"{tmp_path}/feats.ark:4")


@pytest.mark.parametrize("size", [5, 8, 15, 30])
def test_a_file_cut_short_is_named(tmp_path, size):
    path = tmp_path / "final.mat"
    write_matrix(path, MATRIX)
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(HemhawError, match=r"final\.mat.*cut short"):
        read_matrix(path)


def test_kaldis_reader_takes_our_archive(tmp_path):
    matrices = {"float": MATRIX, "empty": MATRIX[:0], "double": MATRIX.T.astype(float)}
    write_ark(tmp_path / "a.ark", matrices.items())
    with SequentialFloatMatrixReader(f"ark:{tmp_path}/a.ark") as reader:
        assert {key: matrix.tolist() for key, matrix in reader} == {key: m.tolist() for key, m in matrices.items()}


@pytest.mark.parametrize("method", ["kSpeechFeature", "kTwoByteAuto", "kOneByteAuto"])
def test_compressed_features_are_read(tmp_path, method):
    features = np.random.default_rng(0).random((50, 13), np.float32)
    with CompressedMatrixWriter(f"ark:{tmp_path}/a.ark") as writer:
        writer.write("key", features, getattr(CompressionMethod, method))
    awkward = (tmp_path / "a.ark").rename(tmp_path / "a b[1] |")
    assert read_scp_entry(f"{awkward}:4") == pytest.approx(features, abs=0.01)


@pytest.mark.parametrize("rows", [-1, 2**31 - 1])
def test_an_impossible_shape_is_refused(tmp_path, rows):
    for header in (struct.pack("<3sbibi", b"FM ", 4, rows, 4, 9), struct.pack("<4sffii", b"CM2 ", 0, 1, rows, 2**30)):
        (tmp_path / "a.mat").write_bytes(b"\0B" + header + bytes(36))
        with pytest.raises(HemhawError, match="damaged"):
            read_matrix(tmp_path / "a.mat")
