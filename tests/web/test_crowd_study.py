import crowd_study
from simulated_studies import published_hdr_values


def test_a_simulated_aic_hdr2025_screens_out_its_careless_fifth_and_recovers_the_scale(data, tmp_path):
    """With a quarter of its observers. `benchmarks/crowd_study.py` has them all."""
    truth = published_hdr_values(data / "scores/aic-hdr2025-jnd.csv")
    found = crowd_study.run(truth, tmp_path, f"{crowd_study.SETTINGS}[questions]\nquota = 6\n")
    assert (found["questions"], found["fewest kept answers to a question"]) == (1440, 6)
    assert found["careless"] >= 8
    assert found["careless batches kept"] == 0
    assert found["share of careful batches kept"] > 0.9
    assert found["RMSE in JND"] < 0.45
    assert found["coverage"] > 0.8
