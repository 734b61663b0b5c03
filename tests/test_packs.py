"""Packs from strangers."""

import json

import numpy as np
import pytest

from hemhaw.errors import HemhawError
from hemhaw.packs import FORMAT_VERSION, MANIFEST, open_pack, write_pack


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": FORMAT_VERSION + 1}, "upgrade hemhaw"),
        ({"files": ["../outside"]}, "outside the pack"),
        ({"files": ["link"]}, "outside the pack"),
        ({"files": ["lost.npz"]}, "lacks lost.npz"),
        ({"settings": []}, "damaged"),
        ({"settings": {}}, "lacks the setting threshold"),
        ({}, "pickled code"),
    ],
)
def test_a_faulty_pack_is_refused(tmp_path, change, message):
    (folder := tmp_path / "pack").mkdir()
    np.savez(folder / "model.npz", code=np.array([print], object))
    write_pack(folder, "kind", {"threshold": 1})
    (tmp_path / "outside").touch()
    (folder / "link").symlink_to("../outside")
    (folder / MANIFEST).write_text(json.dumps(json.loads((folder / MANIFEST).read_text()) | change))
    with pytest.raises(HemhawError, match=message):
        pack = open_pack(folder)
        assert pack.settings["threshold"] == 1
        pack.arrays("model.npz")
