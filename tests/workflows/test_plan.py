import json

import pytest

import noticeable as nt


def test_more_hours_buy_narrower_intervals_a_higher_ceiling_and_better_chances(command):
    code, out, _ = command("plan", "--hours", 0.6, "--references", 14, "--studies", 1, "--json")
    assert code == 0
    small = {row["scope"]: row for row in json.loads(out)}
    large = nt.plan(hours=4, references=14, studies=1).set_index("scope")
    assert (small["within"]["answers"], large.loc["category", "references"]) == (288, 7)
    for scope, row in large.loc[["within", "pooled"]].iterrows():
        assert row["width"] < small[scope]["width"]
        assert row["ceiling"] > small[scope]["ceiling"]
        assert row["chance_of_telling"] > small[scope]["chance_of_telling"]
    assert large.loc["category", "chance_of_catching"] > max(small["category"]["chance_of_catching"], 0.9)


def test_a_budget_that_cannot_link_the_encodes_is_refused():
    with pytest.raises(nt.InputError, match="48 answers, too few to link all 600 encodes"):
        nt.plan(hours=0.1)
