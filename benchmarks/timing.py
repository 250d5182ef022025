"""Times processes and calls. A failure is told on stderr and counts as NaN, so the rest goes on."""

import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from math import nan
from pathlib import Path
from statistics import median
from time import perf_counter

from tables import FAILED, VERDICT, Row, duration, verdict

HERE = Path(__file__).resolve().parent
CLI = [sys.executable, "-m", "recsys_sql"]
COMPARISON = ["Work", "Ours", "Against", *VERDICT]
REPEATS, PATIENCE = 5, 1.5  # a call is repeated that often, or until that many seconds are spent


@dataclass(frozen=True)
class Run:
    seconds: float = nan
    gigabytes: float = nan
    output: str = ""

    @property
    def ok(self) -> bool:
        return self.seconds >= 0

    def __add__(self, then: "Run") -> "Run":
        if not (self.ok and then.ok):
            return Run()
        return Run(self.seconds + then.seconds, max(self.gigabytes, then.gigabytes), then.output)

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.gigabytes:.2f} GB" if self.ok else FAILED


def compared(work: str, mine: Run | float, other: Run | float, target: str = "") -> Row:
    """A target of "≥" or ">" bounds how many times as fast we are; any other, how many times as long."""
    cells = [str(each) if isinstance(each, Run) else duration(each) for each in (mine, other)]
    mine, other = (each.seconds if isinstance(each, Run) else each for each in (mine, other))
    if target.startswith(("≥", ">")):
        return [work, *cells, *verdict(other / mine, target, "{:,.2f}x as fast")]
    return [work, *cells, *verdict(mine / other, target, "{:,.2f}x as long")]


def process(*command: object) -> Run:
    words = [str(word) for word in command]
    print("$", *words[1:], file=sys.stderr)
    done = subprocess.run([sys.executable, HERE / "stopwatch.py", *words], capture_output=True, text=True)
    if done.returncode:
        print(f"Failed with status {done.returncode}:", *done.stderr.splitlines()[-3:], file=sys.stderr)
        return Run()
    return Run(**json.loads(done.stdout))


def ours(*arguments: object) -> Run:
    return process(*CLI, *arguments)


def peer(script: str, *arguments: object) -> Run:
    return process(sys.executable, HERE / "peers" / f"{script}.py", *arguments)


def in_turns(*works: Callable[[], Run]) -> list[Run]:
    """Each one's middle run of a few rounds, so that a slow spell of the machine falls on all."""
    rounds = [[work() for work in works] for _ in range(REPEATS)]
    return [sorted(runs, key=lambda run: run.seconds)[REPEATS // 2] for runs in zip(*rounds, strict=True)]


def typical(call: Callable[..., object], *arguments: object, **named: object) -> float:
    """The median seconds of a few calls."""
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < PATIENCE:
        start = perf_counter()
        try:
            call(*arguments, **named)
        except Exception as error:
            print(f"Failed with {arguments}: {getattr(error, 'stderr', error)}", file=sys.stderr)
            return nan
        times.append(perf_counter() - start)
    return median(times)


def typical_process(*command: object) -> float:
    return typical(subprocess.run, [str(word) for word in command], capture_output=True, text=True, check=True)
