"""Seeded damage to data and to text. `FUZZ_ROUNDS=50 pytest` makes fifty times the trials."""

import copy
import math
import os
import random

from vnsframe import InputError

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 1))
VALUES = [None, True, 0, 1, -1, 2.5, 10**30, 1e308, math.inf, math.nan, "", "x", "0", "a.b", "~x", "\0", "<in memory>"]
VALUES += [[], {}, [[]], [None], [0, "x"], {"type": None}, {"x": 1}, {1: 2}, {"type": [1]}, {None: None}]
PIECES = [
    *"[]{}:,-.=#&*!|>'\"%@`?\\ \t\r\n\0é\ufeff",
    "<<: ",
    "&a ",
    "*a",
    "!!int ",
    "!!float ",
    "---\n",
    "%YAML 1.3\n",
]
PIECES += ["1e999", "nan", "inf", "-1", "0", "0x", "9" * 30, "null", "²", '"\\ud800"']


def places(data):
    """Pairs of a container and one of its keys, at any depth."""
    for key in list(data) if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield data, key
        yield from places(data[key])


def damaged_data(data, rng):
    """A copy in which a value is odd, misplaced or missing, or a key is odd."""
    data = copy.deepcopy(data)
    for _ in range(rng.choice([1, 1, 2])):
        if not (spots := list(places(data))):
            break
        (holder, key), (other, other_key), way = rng.choice(spots), rng.choice(spots), rng.random()
        if way < 0.6:
            holder[key] = copy.deepcopy(rng.choice(VALUES))
        elif way < 0.8:
            holder[key] = copy.deepcopy(other[other_key])
        elif way < 0.9 and isinstance(holder, dict):
            holder[rng.choice([other_key, *VALUES[:15]])] = holder.pop(key)
        else:
            del holder[key]
    return data


def damaged_text(text, rng):
    """With a piece put in, cut out or repeated."""
    for _ in range(rng.choice([1, 1, 2, 3])):
        start = rng.randint(0, len(text))
        end = start + rng.choice([0, 0, 1, 3, 20, len(text)])
        text = text[:start] + rng.choice([*PIECES, "", "", 2 * text[start:end]]) + text[end:]
    return text


def fuzz(trials, make, use):
    """Each input must be used or clearly refused, and both must happen."""
    refused = 0
    for seed in range(trials * ROUNDS):
        given = make(random.Random(seed))
        try:
            use(given)
        except InputError:
            refused += 1
        except Exception as error:
            error.add_note(f"Seed {seed}: {given!r}")
            raise
    assert 0 < refused < trials * ROUNDS
