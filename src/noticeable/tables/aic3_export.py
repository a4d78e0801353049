"""A study's triplets in the layout of the public JPEG AIC-3 response files."""

import pandas as pd

from noticeable.tables.layouts.parts import SKIP
from noticeable.tables.names import ORIGINAL

# Their `response` names the more distorted side.
_RESPONSES = {"a": "right", "b": "left", "tie": "notsure", SKIP: SKIP}
_METHODS = {"plain": "PTC", "boosted": "BTC"}
_NO_CODEC = "0"


def aic3_table(responses: pd.DataFrame) -> pd.DataFrame:
    """The answers that stand and the skips, which is all that the layout can tell apart.

    `responses` also has each batch's `design`. Our `weight` follows their columns.
    """
    rows = responses[
        (responses["stage"] == "main") & (~responses["superseded"] | (responses["better"] == SKIP))
    ]
    left, right = (rows[f"{side}_codec"].astype("str").fillna(_NO_CODEC) for side in "ab")
    cross = (left != right) & (rows["a"] != ORIGINAL) & (rows["b"] != ORIGINAL)
    # Adaptive batches get no name, since a reader would screen them by a rule made for the fixed design.
    batch = rows["batch" if "batch" in rows else "adaptive_batch"]
    return pd.DataFrame(
        {
            "assignment": rows.get("batch"),
            "worker": rows["observer"],
            "method": rows["protocol"].map(_METHODS),
            "task": rows["design"].astype("Int64"),
            "question_id": rows.groupby(["protocol", "reference", "a", "b"]).ngroup() + 1,
            "img_num": rows["reference"],
            "codec_left": left,
            "codec_right": right,
            "codec_pivot": _NO_CODEC,
            "dlevel_left": rows["a_level"],
            "dlevel_right": rows["b_level"],
            "dlevel_pivot": 0,
            "img_left": rows["a"],
            "img_right": rows["b"],
            "img_pivot": ORIGINAL,
            "is_same": (~cross).astype(int),
            "is_cross": cross.astype(int),
            "is_bias": (rows["kind"] == "bias").astype(int),
            "is_trap": (rows["kind"] == "trap").astype(int),
            "question_order": rows.groupby(batch).cumcount() + 1,
            "response": rows["better"].map(_RESPONSES),
            "submission_time": rows["answered_at"],
            "response_time": rows["response_ms"].astype("Float64").round().astype("Int64"),
            "reload_count": None,
            "toggle_count": rows["toggles"],
            "resolution": rows["screen_width"].astype("str") + "x" + rows["screen_height"].astype("str"),
            "weight": rows["weight"],
        }
    )
