import crowd_study
from simulated_studies import published_hdr_values


def test_a_simulated_aic_hdr2025_screens_out_its_careless_fifth_and_recovers_the_scale(data, tmp_path):
    found = crowd_study.run(published_hdr_values(data / "scores/aic-hdr2025-jnd.csv"), tmp_path)
    assert (found["questions"], found["fewest kept answers to a question"]) == (1440, 24)
    assert found["careless"] >= 30
    assert found["careless batches kept"] == 0
    assert found["share of careful batches kept"] > 0.9
    assert found["RMSE in JND"] < 0.25
    assert found["coverage"] > 0.8
