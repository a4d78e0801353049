"""500 observers at once on loopback, giving 200 answers a second, with the client on the same cores.

Each fetches a trial, preloads the next one's images as the page does, and answers. One answer in twenty is
sent twice. With --kills, the server is killed that often at random moments, and the observers carry on.
"""

import argparse
import asyncio
import gc
import os
import random
import sqlite3
import tempfile
import time
import urllib.request
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path

import aiohttp
import numpy as np
from served import served

import noticeable as nt
from noticeable.corpus.samples import draw_samples

SETTINGS = """protocol = "{protocol}"
mode = "crowd"
[questions]
quota = 1000
answers_per_reference = 100000
training = 0
[crowd]
qualifier_trials = 0
failed_traps = 1000
batches_per_observer = 1000
[server]
sessions_per_minute = 1000
"""


class Crowd:
    def __init__(self, address, observers, rate, images=True, arrival=0):
        """They arrive within `arrival` seconds."""
        self.arrival = arrival
        self.address, self.observers, self.gap, self.images = address, observers, observers / rate, images
        self.latencies, self.acknowledged, self.retries = defaultdict(list), {}, 0
        self.running, self.started = True, time.perf_counter()

    async def call(self, client, kind, path, body=None):
        while True:
            started = time.perf_counter()
            with suppress(aiohttp.ClientError):
                async with client.request(
                    "GET" if body is None else "POST", self.address + path, json=body
                ) as reply:
                    content = await (reply.read() if kind == "image" else reply.json())
                    if reply.status != 503:
                        assert reply.status == 200, content
                        phase = "arriving" if started < self.started + self.arrival else "all there"
                        self.latencies[phase, kind].append(time.perf_counter() - started)
                        return content
            self.retries += 1
            await asyncio.sleep(0.2)

    async def observe(self, number):
        rng = random.Random(number)
        await asyncio.sleep(rng.random() * self.arrival)
        async with aiohttp.ClientSession() as client:
            session = (await self.call(client, "session", "/api/sessions", {"consent": True}))["session"]
            due = time.perf_counter()
            while self.running and "done" not in (
                trial := await self.call(client, "trial", f"/api/sessions/{session}/trial")
            ):
                for address in trial["next"]["images"].values() if self.images and trial["next"] else ():
                    await self.call(client, "image", address)
                due += self.gap * rng.uniform(0.5, 1.5)
                await asyncio.sleep(due - time.perf_counter())
                answer = {
                    "choice": rng.choice(["left", "right"]),
                    "telemetry": {"response_ms": 2000, "toggles": 2},
                }
                for _ in range(1 + (rng.random() < 0.05)):
                    await self.call(client, "answer", f"/api/trials/{trial['trial']}/answer", answer)
                    self.acknowledged[trial["trial"]] = answer["choice"]

    async def run(self, meanwhile):
        """Until `meanwhile`, which runs in a thread, returns."""
        observers = asyncio.gather(*map(self.observe, range(self.observers)))
        result = await asyncio.to_thread(meanwhile)
        self.running = False
        await observers
        return result


def stored_trials(study):
    with closing(sqlite3.connect(study / "study.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        counted = database.execute("SELECT total(answered) FROM batches").fetchone()[0]
        trials = [row[0] for row in database.execute("SELECT trial FROM responses")]
    assert counted == len(trials)
    return trials


def children_seconds():
    times = os.times()
    return times.children_user + times.children_system


def under_kills(study, kills, observers, rate):
    """The crowd, after a run in which the server was killed that many times."""
    # Each server takes a free port, since another process may take the last one's. Meanwhile there is none.
    crowd, rng = Crowd("", observers, rate, images=False), random.Random(0)

    async def run():
        people = asyncio.gather(*map(crowd.observe, range(observers)))
        for left in reversed(range(kills + 1)):
            with served(study) as server:
                crowd.address, before = server.address, len(crowd.acknowledged)
                while len(crowd.acknowledged) == before and not people.done():
                    await asyncio.sleep(0.02)
                await asyncio.sleep(rng.uniform(0, 0.4))
                if not left:
                    crowd.running = False
                    await people
                crowd.address = ""

    asyncio.run(run())
    return crowd


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--protocol", default="aic3", choices=["aic3", "pair"])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument(
        "--batch", type=int, default=120, help="Smaller batches end, and are graded, within the run."
    )
    parser.add_argument("--arrival", type=float, default=10, help="The seconds in which all 500 arrive.")
    parser.add_argument("--no-images", action="store_true")
    parser.add_argument("--kills", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        draw_samples(images := Path(folder, "images"))
        (study := Path(folder, "study")).mkdir()
        settings = SETTINGS.format(protocol=options.protocol).replace(
            "[crowd]", f"batch = {options.batch}\n[crowd]"
        )
        (study / "study.toml").write_text(settings)
        nt.prepare(images, study)
        # A pause for this client's own collector would pass for the server's.
        gc.freeze()
        spent = children_seconds()
        if options.kills:
            crowd = under_kills(study, options.kills, 100, 200)
        else:
            with served(study) as server:
                urllib.request.urlopen(f"{server.address}/api/study").close()
                crowd = Crowd(server.address, 500, 200, images=not options.no_images, arrival=options.arrival)
                asyncio.run(crowd.run(lambda: time.sleep(options.arrival + options.seconds)))
            print(f"{len(crowd.latencies['all there', 'trial']) / options.seconds:.0f} new answers a second")
            each = 1000 * (children_seconds() - spent) / len(crowd.acknowledged)
            print(f"{each:.2f} ms of the server's CPU for each, its start included")
            for (phase, kind), seconds in sorted(crowd.latencies.items()):
                median, tail, worst = 1000 * np.percentile(seconds, [50, 99, 100])
                print(
                    f"{phase}, {kind}: {len(seconds)} requests, median {median:.1f} ms, 99th percentile "
                    f"{tail:.0f}, worst {worst:.0f}"
                )
        stored = stored_trials(study)
    lost, doubled = len(crowd.acknowledged.keys() - stored), len(stored) - len(set(stored))
    print(
        f"{len(crowd.acknowledged)} acknowledged, {len(stored)} stored, {lost} lost, {doubled} doubled, "
        f"{crowd.retries} retries"
    )


if __name__ == "__main__":
    main()
