#!/usr/bin/env python3
"""Fits the weights in server/analysis/src/plan/signals.rs, and prints them as its rows.

    cargo run --release -p forewarn-analysis --example ranking signals 100 REPOSITORY... > FILE
    tests/bench/fit_ranking.py FILE...

It makes the changed files likely under a softmax over each case's files. A weight is drawn to the
one in PRIORS, so a signal that commit messages seldom give keeps a sensible one. Never fit on a
repository that is measured.
"""

import math
import random
import sys
from operator import mul
from pathlib import Path
from typing import NamedTuple

Vector = list[float]

OF_HISTORY = {"CoChange", "LikeCommits", "PastWords", "Often", "Lately"}
OF_CODE = {"Definition", "LikeDefinition", "Route", "Column", "Importer", "Imported"}
PRIORS = {
    "Words": 2.0,
    "NamedFile": 5.0,
    "Definition": 2.0,
    "Route": 4.0,
    "Column": 2.5,
    "Size": 2.0,
    "AskedKind": 1.5,
    "IsMigration": -3.0,
    "IsGenerated": -3.0,
}
# The files that a case keeps: its best by the priors, and a sample that stands for the rest.
BEST, SAMPLED = 70, 30
ROUNDS, PULL = 14, 0.004


class Case(NamedTuple):
    answers: list[Vector]
    # Each with the number of files that it stands for.
    others: list[tuple[Vector, float]]


def score(weights: Vector, signals: Vector) -> float:
    return float(sum(map(mul, weights, signals)))


def prior(name: str) -> float:
    return PRIORS.get(name, -1.0 if name.startswith("Is") else 0.8)


def read(text: str, chance: random.Random) -> tuple[list[str], Case]:
    head, *lines = text.splitlines()
    names = head.split()
    priors = [prior(name) for name in names]
    rows = [(line[0] == "1", [int(it) / 1000 for it in line.split()[1:]]) for line in lines]
    others = sorted((it for hit, it in rows if not hit), key=lambda it: -score(priors, it))
    rest = chance.sample(others[BEST:], min(SAMPLED, len(others[BEST:])))
    kept = [(it, 1.0) for it in others[:BEST]]
    kept += [(it, len(others[BEST:]) / len(rest)) for it in rest]
    return names, Case([it for hit, it in rows if hit], kept)


def gradient(weights: Vector, case: Case) -> Vector:
    """Of the mean loss of the answers, each against the files that did not change."""
    odds = [count * math.exp(score(weights, it)) for it, count in case.others]
    total = sum(odds)
    columns = zip(*(it for it, _ in case.others), strict=True)
    usual = [sum(map(mul, odds, column)) / total for column in columns]
    slope = [0.0] * len(weights)
    for answer in case.answers:
        miss = total / (total + math.exp(score(weights, answer))) / len(case.answers)
        slope = [it + miss * (a - b) for it, a, b in zip(slope, usual, answer, strict=True)]
    return slope


def fit(names: list[str], cases: list[Case], unknown: set[str], chance: random.Random) -> Vector:
    priors = [0.0 if name in unknown else prior(name) for name in names]
    weights = list(priors)
    for lap in range(ROUNDS):
        rate = 0.3 / (1 + lap)
        for case in chance.sample(cases, len(cases)):
            for at, slope in enumerate(gradient(weights, case)):
                if names[at] not in unknown:
                    moved = weights[at] - rate * (slope + PULL * (weights[at] - priors[at]))
                    # Evidence never counts against a file.
                    weights[at] = moved if names[at].startswith("Is") else max(moved, 0.1)
    return weights


def is_hit(weights: Vector, case: Case) -> bool:
    best = max(score(weights, it) for it in case.answers)
    return sum(count for it, count in case.others if score(weights, it) > best) < 5


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    chance = random.Random(0)
    texts = [it for path in sys.argv[1:] for it in Path(path).read_text().split("case ")[1:]]
    every = [read(text, chance) for text in texts]
    names, cases = every[0][0], [case for _, case in every if case.answers and case.others]
    unknowns: list[set[str]] = [OF_HISTORY | OF_CODE, OF_HISTORY, set()]
    levels = [fit(names, cases, it, chance) for it in unknowns]
    for at, name in enumerate(names):
        print(f"    {name} [{', '.join(f'{weights[at]:.1f}' for weights in levels)}],")
    hits = [sum(is_hit(weights, case) for case in cases) for weights in levels]
    print(f"Of these {len(every)} cases, {hits} have an answer in the top five.", file=sys.stderr)


if __name__ == "__main__":
    main()
