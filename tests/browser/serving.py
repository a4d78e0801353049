"""Real servers on loopback, and what they serve and store."""

import subprocess
from contextlib import ExitStack
from itertools import count
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import numpy as np
from browser.driver import SIDES, decode
from served import served_with_seed
from web.repeatable import command_line

from noticeable.study.folder import Study
from noticeable.study.responses import responses_table

_DIRECT = build_opener(ProxyHandler({}))


class Served:
    """What a test can learn from any server, which has a `url` and a `_study`."""

    def served(self, path):
        with _DIRECT.open(f"{self.url}api/{path}", timeout=60) as reply:
            return reply.read()

    def frame(self, trial, layer):
        return decode(self.served(f"trials/{trial}/images/{layer}"))

    def error(self, trial, layer):
        """How far that image really is from the original."""
        return np.abs(self.frame(trial, layer).astype(int) - self.frame(trial, "original")).mean()

    def sides_by_error(self, trial):
        """The closer side, and the more distorted."""
        return sorted(SIDES, key=lambda side: self.error(trial, side))

    def responses(self):
        """Read from the study's database, which is quicker than asking for a report."""
        with Study.open(self._study) as study:
            return responses_table(study)


class Server(Served):
    """`noticeable serve`, or `run` if given images, on a free loopback port that it keeps when restarted."""

    def __init__(self, study, images=None):
        self._study = study
        self._arguments = ["run", images, study, "--no-browser"] if images else ["serve", study]
        self._port, self._starts = 0, count()
        self.start()

    def start(self):
        command = command_line(next(self._starts), *self._arguments, "--port", self._port)
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.url = self._process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:"), f"the server printed {self.url!r}"
        self._port = urlsplit(self.url).port

    def kill(self):
        self._process.kill()
        self._process.communicate()


class ThreadServer(Served):
    """The same application, seeded, in this process, which saves the seconds of a new one's imports."""

    def __init__(self, study):
        self._study, running = study, ExitStack()
        self.url = running.enter_context(served_with_seed(study)) + "/"
        self.kill = running.close
