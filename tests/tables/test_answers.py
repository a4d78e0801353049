import pandas as pd
import pytest

import noticeable as nt

EXPECTED = [["007", "original", "x_2", "a"], ["007", "x_2", "x_1", "b"], ["007", "x_1", "original", "tie"]]
OWN = "reference,a,b,better\n007,original,x_2,a\n007,x_2,x_1,b\n007,x_1,original,tie\n"
AIC3 = """method,img_num,codec_left,codec_right,dlevel_left,dlevel_right,is_trap,response
PTC,007,0,x,0,2,1,right
BTC,007,x,x,2,1,0,left
PTC,007,x,x,1,1,0,skip
PTC,007,x,x,1,0,0,notsure
"""
SQUINTLY = """kind,source_hash,a_encoding_id,a_codec,a_quality,b_encoding_id,b_codec,b_quality,choice
pair,h,e1,mozjpeg,90.0,e2,mozjpeg,40.0,a
pair,h,e2,mozjpeg,40.0,e3,avif,50.0,tie
pair,h,e3,avif,50.0,e4,avif,50.0,b
pair,h,e1,mozjpeg,90.0,e2,mozjpeg,40.0,flag_broken
single,h,e1,mozjpeg,90.0,,,,1
"""


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        (tmp_path / "answers.csv").write_text(text, encoding="utf-8")
        return nt.read_answers(tmp_path / "answers.csv", **options)

    return read_text


def core(answers):
    return answers[["reference", "a", "b", "better"]].to_numpy().tolist()


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (OWN, {}),
        ("Reference;A;B;Better\n007;Original;x_2;Left\n007;x_2;x_1;RIGHT\n007;x_1;original;Not Sure\n", {}),
        ("reference,a,b,worse\n007,original,x_2,b\n007,x_2,x_1,a\n007,x_1,original,not_sure\n", {}),
        (AIC3, {}),
        (
            "scene,dist_type1,dist_level1,dist_type2,dist_level2,selected\n"
            "007,Reference,0,x,2,1\n007,x,2,x,1,2\n007,x,1,Reference,0,tie\n",
            {},
        ),
        (
            "scene,condition_A,condition_B,is_A_selected\n007,reference,x_2,1\n007,x_2,x_1,0\n007,x_1,original,0.5\n",
            {},
        ),
        (
            "image,l,r,pick\n007,original,x_2,x_2\n007,x_2,x_1,x_2\n007,x_1,original,same\n",
            {"columns": {"reference": "image", "a": "l", "b": "r", "choice": "pick"}, "chosen": "worse"},
        ),
    ],
)
def test_every_layout_gives_the_same_answers(read, text, options):
    answers = read(text, **options)
    assert core(answers) == EXPECTED
    pd.testing.assert_frame_equal(nt.read_answers(answers), answers, check_like=True)


def test_aic3_keeps_protocol_traps_and_levels(read):
    answers = read(AIC3)
    assert answers["protocol"].tolist() == ["plain", "boosted", "plain"]
    assert answers["kind"].tolist() == ["trap", "question", "question"]
    assert answers["b_level"].tolist() == [2, 1, 0]


def test_squintly_keeps_encodings_apart_and_turns_its_ratings_round(read):
    assert core(read(SQUINTLY)) == [
        ["h", "mozjpeg_90", "mozjpeg_40", "a"],
        ["h", "mozjpeg_40", "e3", "tie"],
        ["h", "e3", "e4", "b"],
    ]
    header, *_, single = SQUINTLY.splitlines()
    assert read(f"{header}\n{single}\n")[["condition", "rating"]].to_numpy().tolist() == [["mozjpeg_90", 4]]


def test_long_and_wide_ratings_agree(read):
    long = read("content,video_name,subject,rating\nc,v1,ann,4\nc,v2,ann,2\nc,v2,bo,1\nc,v1,bo,\n")
    wide = read("reference;condition;bpp;ann;bo;MOS;remark\nc;v1;1,5;4;;4;fine\nc;v2;0,5;2;1;1,5;\n")
    columns = ["reference", "condition", "observer", "rating"]
    assert sorted(long[columns].to_numpy().tolist()) == sorted(wide[columns].to_numpy().tolist())
    assert len(wide) == 3


@pytest.mark.parametrize(
    ("text", "options", "complaint"),
    [
        (OWN.replace("better", "response"), {}, "does not say whether `response` is the better.*--chosen"),
        (OWN.replace("better", "pick"), {}, "--column choice=HEADER"),
        (OWN.replace("reference", "image"), {}, "--column reference=image"),
        (OWN, {"chosen": "worse"}, "contradicts --chosen worse"),
        (OWN, {"columns": {"observer": "who"}}, "unknown column 'who'"),
        (OWN.replace(",tie", ",maybe"), {}, "line 4: better 'maybe' is not one of"),
        ("reference,a,b,better,weight\nr,x,y,a,-1\n", {}, "line 2: weight '-1' is negative"),
        ("reference,a,b,choice\nr,2,1,1\n", {"chosen": "better"}, "could name a side or a condition"),
        ("reference,a,b,better,simulated\nr,x,y,a,true\nr,x,y,a,false\n", {}, "never mix"),
        (OWN + "007,original,x_2,b\n" * 12, {}, "backwards: the original is the worse image in 12 of 13"),
        (AIC3 + "PTC,007,0,x,0,2,1,left\n" * 12, {}, "backwards.* 12 of 13 plain traps"),
        ("condition,ann,bo,cy,kbps\nv1,4,5,4,900\nv2,2,1,3,300\n", {}, "'kbps' lies far outside"),
        ("condition,ann,bo\nv1,4,5\nv2,2,1\nv3,3,3o\n", {}, "line 4: bo '3o' is not a number"),
        ("condition,ann,bo,ssim\nv1,4,5,0.98\nv2,1,1,0.91\n", {}, "'ssim' has fractions"),
        ("condition,JS,SD,MK\nv1,4,5,4\nv2,1,1,2\n", {}, "'SD' may be an observer or a statistic"),
        ("reference,a,b,better\nr,B,A,A\n", {}, "could name a side or a condition"),
        ("what,ever\n1,2\n", {}, "Answers need reference, a, b and better"),
    ],
)
def test_what_cannot_be_read_rightly_is_refused(read, text, options, complaint):
    with pytest.raises(nt.InputError, match=complaint):
        read(text, **options)


def test_numbered_observers_are_told_from_other_numbers(read):
    wide = read("Unnamed: 0,video,size,u1,u2,u3,MOS_std\n0,v1,3,4,5,4,1\n1,v2,2,1,1,2,1\n")
    assert set(wide["observer"]) == {"u1", "u2", "u3"}


def test_any_layout_may_carry_our_optional_columns(read):
    answers = read(
        "scene,condition_A,condition_B,is_A_selected,weight,kind,simulated\ns,x,y,1,2,repeat,yes\n"
    )
    assert answers.loc[0, ["weight", "kind", "simulated"]].tolist() == [2, "repeat", True]


def test_aic3_numbers_may_have_gained_a_decimal_point(read):
    text = AIC3.replace("007", "9").replace("x,", "6,")
    assert core(read(text.replace("9,", "9.0,").replace("6,", "6.0,")))[0] == ["9", "original", "6_2", "a"]
