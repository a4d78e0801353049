import pytest

from noticeable.support.errors import InputError
from noticeable.tables.manifest import read_manifest

MANIFEST = """reference,condition,category,codec,bytes,path
r,original,photo,,,0.png
r,one,photo,jpeg,1540,1.jpg
r,two,,jpeg,118.5,2.jpg
s,original,photo,,,3.png
"""


def read(folder, text):
    (folder / "manifest.csv").write_text(text, encoding="utf-8")
    return read_manifest(folder / "manifest.csv", required=(), optional=(), columns={})[0]


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("1540", "1.540", "line 3: bytes '1.540' seems to have a thousands mark"),
        (",,jpeg", ",,JPEG", "line 4: codec 'JPEG' differs from an earlier row's only in case"),
        ("s,original,photo", "s,original,Photo", "line 5: category 'Photo' differs"),
    ],
)
def test_what_would_be_misread_is_refused(tmp_path, right, wrong, complaint):
    assert read(tmp_path, MANIFEST)["bytes"].dropna().tolist() == [1540, 118.5]
    with pytest.raises(InputError, match=complaint):
        read(tmp_path, MANIFEST.replace(right, wrong))
