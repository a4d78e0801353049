"""Settings that keep each protocol's design short."""

TRIPLETS = """protocol = "aic3"
[levels.codecs]
jpeg = [90, 40]
[aic3]
traps = 0
bias_questions = 0
"""
RATING = """protocol = "rating"
[levels.codecs]
jpeg = [90, 40]
"""
STAIRCASE = """protocol = "staircase"
[levels.codecs]
jpeg = [95, 85, 70, 50, 30, 10]
[staircase]
down = [1, 1, 1]
first_step = 1
reversals = 2
averaged = 2
"""
