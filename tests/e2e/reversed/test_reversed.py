"""For every statement case that runs, up and then the generated down restores the schema."""

import json
from collections import Counter
from pathlib import Path

import pytest
from roundtrip import round_trip
from test_cases import STAND_INS

FILES = sorted(Path(__file__).parents[2].glob("cases/**/*.jsonl"))
CASES = [json.loads(line) for file in FILES for line in file.read_text("utf-8").splitlines()]
# The only excuses for a schema that is not restored, by the words of the down's comment.
EXCUSES = {
    "cannot drop one from an enum": "a value added to an enum",
    "does not keep track of": "privileges, statistics objects and comments on constraints",
    "is not worked backwards": "a USING that replaces the values",
}


def engine_of(case):
    name, version = case["engine"].lower().replace("-", " ").split()[:2]
    engine = "mariadb" if "mariadb" in case["engine"].lower() else f"{name} {version}"
    return STAND_INS.get(engine, engine)


@pytest.mark.parametrize("dialect", ["postgresql", "mysql", "mariadb", "sqlite"])
def test_every_case_with_a_reverse_is_restored(database, dialect, tmp_path):
    def is_restored_without_rows(case):
        assert not trip.refused, str(trip)
        empty = database(engine_of(case))
        return not round_trip(empty, tmp_path, case["history"], "", case["statement"]).left

    tally, wrong = Counter(), []
    for case in CASES:
        if case["observed"]["fails"] or not engine_of(case).startswith(dialect):
            continue
        server = database(engine_of(case))
        trip = round_trip(server, tmp_path, case["history"], case["rows"], case["statement"])
        admitted = " ".join(trip.report["irreversible"])
        excuse = next((why for words, why in EXCUSES.items() if words in admitted), None)
        if not trip.left and "reverse" not in admitted:
            tally["restored" if trip.report["statements"] else "restored: no schema change"] += 1
        elif "stays NOT VALID" in trip.report["sql"] and is_restored_without_rows(case):
            tally["restored, but a key stays NOT VALID while rows point at lost values"] += 1
        elif trip.left and excuse:
            tally[f"no reverse: {excuse}"] += 1
        else:
            tally["wrong"] += 1
            wrong.append(f"{case['id']}: {case['statement']}\n{trip}")
    print(f"\n{dialect}:", *(f"{count:5} {what}" for what, count in tally.most_common()), sep="\n")
    assert tally["restored"] > 0
    assert not wrong, "\n\n".join(wrong)
