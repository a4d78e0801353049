import json

import pytest


@pytest.fixture
def compare(tmp_path, command):
    def run(old, new):
        for name, document in (("old", old), ("new", new)):
            (tmp_path / name).write_text(document if isinstance(document, str) else json.dumps(document))
        return command("diff", tmp_path / "old", tmp_path / "new", "--json")

    return run


def recipes(value, **more):
    return {"recipes": {"ugc": {"key": value, "_provenance": {"rows": repr(value)}}, **more}}


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        (2.0, 2.1, []),
        (2.0, 1.9, []),
        (3, 3.0, []),
        (0.0, -0.0, []),
        (2.0, 2.11, ["+5.5%"]),
        (-1.0, -1.1, ["-10.0%"]),
        (0.0, 0.1, ["moved from zero"]),
        ("default", "aggressive", ["flipped"]),
        (True, False, ["flipped"]),
        (True, 1.0, ["flipped"]),
    ],
)
def test_the_five_percent_rule(compare, old, new, changes):
    code, out, _ = compare(recipes(old), recipes(new))
    assert (code, [row["change"] for row in json.loads(out)]) == (len(changes), changes)


def test_a_class_that_goes_is_a_change(compare):
    code, out, _ = compare(recipes(1, animation={"key": 2}), recipes(1))
    assert code == 1
    assert json.loads(out) == [
        {"group": "animation", "key": "key", "old": 2, "new": None, "change": "removed"}
    ]


@pytest.mark.parametrize(
    ("new", "complaint"),
    [
        ("{", "not valid JSON"),
        ([], "neither recipes nor"),
        ({"metrics": []}, "two of a kind"),
        (recipes(float("nan")), "key of ugc is nan"),
        ({**recipes(1), "metadata": {"schema_version": 2}}, "format 2 is newer"),
    ],
)
def test_a_bad_file_exits_2(compare, new, complaint):
    code, _, error = compare(recipes(1), new)
    assert code == 2
    assert complaint in error
