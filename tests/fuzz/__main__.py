"""Looks for input on which a parser crashes or hangs. See docs/reference/files-and-storage.md.

python -m tests.fuzz mutate TARGET --seconds 20    coverage-guided; needs `pip install atheris`
python -m tests.fuzz stretch TARGET                repeats each short piece of the seeds, to find slow patterns
"""
# ruff: noqa: T201

import argparse
import random
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

STRETCHED_BYTES = 40_000
SLOW_SECONDS = 1
_TOKEN = re.compile(rb"[A-Za-z]+|\d+|.", re.DOTALL)
_OURS = re.compile(re.escape(str(Path(__file__).parents[2])) + ".(core|tests)")
_seen = set()


def attempt(target, data):
    """Print the first input that fails at each place, and go on."""
    try:
        target.survive(data)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        *_, place = (line for line in traceback.extract_tb(error.__traceback__) if _OURS.match(line.filename))
        if (key := (type(error), place.filename, place.lineno)) not in _seen:
            _seen.add(key)
            print(f"FIND {error!r:.200} at {place.filename}:{place.lineno}\n  {data!r:.3000}", flush=True)


def mutate(name, seconds, seed):
    import atheris

    with atheris.instrument_imports(include=["core"], enable_loader_override=False):
        from tests.fuzz.targets import TARGETS

    with tempfile.TemporaryDirectory() as corpus:
        for number, data in enumerate(TARGETS[name].seeds):
            Path(corpus, str(number)).write_bytes(data)
        options = [f"-max_total_time={seconds}", f"-seed={seed}", "-timeout=10", "-verbosity=0", "-print_final_stats=1"]
        atheris.Setup([sys.argv[0], corpus, *options], lambda data: attempt(TARGETS[name], data))
        atheris.Fuzz()


def stretchings(seeds):
    """Each distinct run of one to four tokens, with what stands before and after it; once more without the rest."""
    places = {}
    for data in seeds:
        edges = [token.start() for token in _TOKEN.finditer(data)] + [len(data)]
        for position, start in enumerate(edges):
            for end in edges[position + 1 : position + 5]:
                places.setdefault(data[start:end], (data[:start], data[start:]))
    return [(before, piece, after) for piece, (before, rest) in places.items() for after in (rest, b"")]


def stretch(name, seconds, seed):
    from tests.fuzz.targets import TARGETS

    waiting = stretchings(TARGETS[name].seeds)
    random.Random(seed).shuffle(waiting)
    total = len(waiting)
    while waiting and (began := time.process_time()) < seconds:
        before, piece, after = waiting.pop()
        attempt(TARGETS[name], before + piece * (STRETCHED_BYTES // len(piece)) + after)
        if (took := time.process_time() - began) > SLOW_SECONDS:
            print(f"SLOW {took:.1f} s for {piece!r} between {before[-30:]!r} and {after[:30]!r}", flush=True)
    print(f"{total - len(waiting)} of {total} inputs")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("way", choices=["mutate", "stretch"])
    parser.add_argument("target", help="a name in tests/fuzz/targets.py")
    parser.add_argument("--seconds", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    chosen = parser.parse_args()
    {"mutate": mutate, "stretch": stretch}[chosen.way](chosen.target, chosen.seconds, chosen.seed)
    sys.exit(bool(_seen))
