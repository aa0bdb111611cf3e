"""What a long call leaves the interpreter free to do."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import polydisc

ENDLESS = "|x^2 + y^2 + z^2 + w^2 - 7| + |x*y - z^3| + |x - w^5|"

# In a process of its own, which takes with it any step that could not be cancelled.
INTERRUPTED = """
import signal
from polydisc import Padic, Polydisc, minimise, plot
{prepare}
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.2)
try:
    {call}
except KeyboardInterrupt:
    print(minimise("|x|^2 - |x|", p=3).status)
"""


def printed(script):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize(
    ("prepare", "call"),
    [
        ("", f"minimise({ENDLESS!r}, p=101, optimiser='mcts', black_box=True, time_limit=1000)"),
        ("", "minimise(id, p=101, variables='x y z', optimiser='mcts', evaluations=10**12)"),
        ("", "Padic('7/3', 7, 5 * 10**6).exp()"),
        ("", "Padic(2, 7, 5 * 10**6).log()"),
        ("", "Padic(2, 7, 5 * 10**6).sqrt().reconstruct()"),
        ("", "plot.tree('|x^2 - 2| + |y^2 - x|', p=7, precision=10**6)"),
        ("", "all(Polydisc(0, 0, 2**61 - 1).children())"),
        (
            "from polydisc import SymbolicRegressor; from numpy.random import random",
            "SymbolicRegressor(samples=10**9).fit(random((200, 5)), random(200))",
        ),
    ],
)
@pytest.mark.skipif(sys.platform == "win32", reason="there is no timer signal")
def test_ctrl_c_stops_it(prepare, call):
    assert printed(INTERRUPTED.format(prepare=prepare, call=call)) == "optimal"


def test_other_threads_run_during_a_search():
    ticks = 0
    with ThreadPoolExecutor(1) as pool:
        search = pool.submit(polydisc.minimise, ENDLESS, p=101, optimiser="mcts", black_box=True, time_limit=0.5)
        while not search.done():
            ticks += 1
            time.sleep(0.001)
    assert search.result().stop == "out of time" and ticks > 10


def test_progress_is_shown_and_cleared(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    polydisc.minimise(lambda _: time.sleep(0.6) or 0, p=2, variables="x", evaluations=4)
    lines = capsys.readouterr().err.split("\r")
    assert "working" in lines[1] and not lines[-2].strip()


FORKED = """
import multiprocessing, polydisc
def first(_):
    discs = [polydisc.Polydisc(i, 9, 3) for i in range(20000)]
    return polydisc.norm(["x^9 - 1"] * 9, discs).valuations[1][0]
first(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map_async(first, [0]).get(60))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only there is forking the default")
def test_a_fork_does_not_wait_for_the_threads_of_its_parent():
    assert printed(FORKED) == "[11]"
