"""The `noticeable` command. Each command imports its work when run, so that starting is quick."""

import atexit
import gc
import io
import logging
import os
import sys

import typer

from noticeable.cli.backup import backup
from noticeable.cli.calibrate import calibrate
from noticeable.cli.convert import convert
from noticeable.cli.diff import diff
from noticeable.cli.draw import draw
from noticeable.cli.encode import encode
from noticeable.cli.erase import erase
from noticeable.cli.links import links
from noticeable.cli.metrics import metrics
from noticeable.cli.observers import observers
from noticeable.cli.output import remark
from noticeable.cli.plan import plan
from noticeable.cli.prepare import prepare
from noticeable.cli.report import report
from noticeable.cli.run import run
from noticeable.cli.scale import scale
from noticeable.cli.score import score
from noticeable.cli.serve import serve
from noticeable.cli.simulate import simulate
from noticeable.cli.validate import validate
from noticeable.support.errors import InputError
from noticeable.support.memory import blaming_memory

app = typer.Typer(
    help="Does this image-quality metric agree with human eyes on my content?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_STUDIES = (run, prepare, serve, links, observers, simulate, report, backup, erase)
_SINGLE_STEPS = (score, metrics, convert, scale, validate, plan, draw, calibrate, diff, encode)
for command in (*_STUDIES, *_SINGLE_STEPS):
    app.command()(command)


def main() -> None:
    # Or Python would spend a sixth of a second searching the libraries' objects, as they load and at exit.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    # Or each of OpenBLAS's idle threads would spin for a tenth of a second. This is 2²⁰ cycles.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot show is no reason to lose the results.
        sys.stdout.reconfigure(errors="backslashreplace")
    log = logging.getLogger("noticeable")
    log.addHandler(logging.StreamHandler(sys.stderr))
    log.setLevel(logging.INFO)
    try:
        with blaming_memory():
            app(prog_name="noticeable")
    except InputError as error:
        remark(f"Error: {error}")
        sys.exit(2)
    except MemoryError:
        remark("Error: there is not enough memory. Use smaller images or tables, or a larger machine.")
        sys.exit(2)
    except OSError as error:
        remark(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
        sys.exit(2)
