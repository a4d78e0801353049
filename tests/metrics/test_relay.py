import pytest

from noticeable.metrics.relay import run_bands


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_each_stage_sees_the_bands_in_order(threads):
    seen = {"first": [], "second": []}

    def work(bands, turn):
        for band in bands:
            for stage, order in seen.items():
                turn(stage, band, order.append, band)

    run_bands(work, 23, threads)
    assert seen == {"first": list(range(23)), "second": list(range(23))}


@pytest.mark.parametrize("failing", [3, 4], ids=["caller", "helper"])
def test_a_failure_is_raised_and_releases_the_waiting_threads(failing):
    def work(bands, turn):
        for band in bands:
            turn("only", band, lambda band: 1 / (band - failing), band)

    with pytest.raises(ZeroDivisionError):
        run_bands(work, 20, 3)
