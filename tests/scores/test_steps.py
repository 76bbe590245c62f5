"""Each step of the refresh alone, on a few rows whose right answer is worked out by hand."""

import datetime
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from liftdb import InputError
from liftdb.inputs.sources import Source
from liftdb.purchases.engine import Parts
from liftdb.purchases.guards import odd_volume
from liftdb.scores.backends import local
from liftdb.scores.checks import judge, record_outcomes
from liftdb.scores.choice import history_has_grown
from liftdb.scores.evidence import Steps, read_evidence
from liftdb.scores.promises import fit_curves
from liftdb.scores.publish import publish
from liftdb.scores.published import published_periods
from liftdb.scores.run import Run
from liftdb.scores.sample import draw_sample
from liftdb.scores.scoring import Ranker, score, standardize, with_sizes
from liftdb.scores.sources.own_scores import OwnScores
from liftdb.scores.sources.source import Candidates
from liftdb.scores.sources.transactions import Transactions
from liftdb.scores.tallies import mean_auc, rehearse, tally_scores
from liftdb.scores.volume import UNKNOWN
from liftdb.scores.windows import WINDOWS
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import Period
from liftdb.terms.setup import Setup
from liftdb.udfs.scores.score_model import ScoreModel

JANUARY, FEBRUARY, MARCH = Period.parse("2024-01", "").through(Period.parse("2024-03", ""))
SETUP = Setup("scores", date="Month", category="CategoryCode", min_customers=1, min_conversions=0)
GIVEN = Ranker("given", ScoreModel([], {}))  # A model with no trees passes RawScore through.
RAW_SCORES = {"a": 0.9, "b": 0.7, "c": 0.7, "d": 0.1}


@pytest.fixture
def backend(db):
    session = db.store.session
    session.run("purchases/numbers.add_customers", rows="(select unnest(['d', 'c']) as customer_id)", session=session)
    return local.Local(session)  # The customers' numbers do not sort as their ids do.


def relation(backend, **columns):
    return backend.session.take("rows", pa.table(columns))


def table(backend, **columns):
    rows = relation(backend, **columns)
    return Source("rows", rows.name, backend.session.columns(rows), None)


def read(backend, rows, columns, order="all"):
    rows = backend.named(rows) if "customer_id" in columns else rows
    parts = rows.each if isinstance(rows, Parts) else [rows]
    everything = " union all ".join(f"from {part}" for part in parts)
    return backend.session.con.execute(f"select {columns} from ({everything}) order by {order}").fetchall()


def candidates(backend, categories=("tea",)):
    rows = [
        {"segment": segment, "category": category, "customer_id": id, "inputs": {"RawScore": raw}}
        | {"past_purchases": 1, "last_purchase": JANUARY.first_day}
        for segment, category in enumerate(categories, 1)
        for id, raw in RAW_SCORES.items()
    ]
    parts = backend.placed(backend.keyed(Parts.whole(backend.session.take("candidates", pa.Table.from_pylist(rows)))))
    count = len(categories)
    segments = relation(backend, segment=range(1, count + 1), market=["all"] * count, category=categories)
    return Candidates(parts, segments, dict.fromkeys(categories, len(RAW_SCORES)), parts)


def bought(backend, *ids):
    count = len(ids)
    rows = relation(backend, category=["tea"] * count, customer_id=ids, outcome=[1] * count, spend=[1.0] * count)
    return backend.view("scores/contacted.credited", outcomes=backend.keyed(Parts.whole(rows)), credits=None)


def promises(backend):
    """Of four customers, the best and one of the next two converted."""
    conversions = np.array([1, 1, 0])
    steps = Steps(np.array([1, 2, 1]), conversions, conversions, conversions, np.array([0.9, 0.7, 0.1]))
    return fit_curves(backend.session, {("all", "tea"): [steps]}, SETUP)


def lift_scores(backend):
    people = candidates(backend)
    scores = standardize(backend, score(backend, people, GIVEN), people, GIVEN, promises(backend), SETUP)
    return scores, with_sizes(backend, people.segments, scores)


def purchases(backend):
    days = ["2024-01-02", "2024-01-31", "2024-02-10", "2024-02-29", "2024-02-29", "2024-03-01"]
    rows = table(
        backend,
        CustomerId=["a", "a", "b", "a", "c", "b"],
        Day=[datetime.date.fromisoformat(day) for day in days],
        Code=["tea", "tea", "jam", "jam", "tea", "tea"],
        Amount=[1, 1, 1, 1, -1, 1],
    )
    backend.session.con.execute(f"create table sales as from {rows.sql}")
    setup = Setup("transactions", "sales", date="Day", category="Code", amount="Amount")
    return Transactions(backend, ScoreSet(backend.session), setup, rows)


def test_transactions_give_a_periods_outcomes_without_refunds(backend):
    source = purchases(backend)
    assert [feed.volume for feed in source.feeds.values()] == [2, 2, 1]
    assert read(backend, source.outcomes(FEBRUARY).rows, "customer_id, category") == [("a", "jam"), ("b", "jam")]


def test_candidates_are_earlier_buyers_in_every_earlier_category(backend):
    found = purchases(backend).candidates(MARCH)
    assert found.sizes == {"jam": 2, "tea": 2}
    assert read(backend, found.rows, "customer_id, category, past_purchases, inputs.DaysSincePurchase") == [
        ("a", "jam", 1, 1),
        ("a", "tea", 2, 30),
        ("b", "jam", 1, 20),
        ("b", "tea", 0, None),
    ]


def test_a_small_sample_is_every_candidate_with_its_label(backend):
    sample = draw_sample(backend, candidates(backend), bought(backend, "b"), JANUARY, SETUP, periods=1)
    found = sample.sort_by("customer_id").select(["label", "weight"]).to_pydict()
    assert found == {"label": [0, 1, 0, 0], "weight": [1, 1, 1, 1]}


@pytest.mark.parametrize(("batch_rows", "parts"), [(100, 1), (4, 2)])
def test_ranks_break_ties_by_id_and_count_them_together(backend, monkeypatch, batch_rows, parts):
    monkeypatch.setattr(local, "BATCH_ROWS", batch_rows)
    people = candidates(backend, ["jam", "tea"])
    ranked = backend.rank(score(backend, people, GIVEN))
    assert len(ranked.each) == parts
    expected = [("a", 1, 1), ("b", 2, 3), ("c", 3, 3), ("d", 4, 4)]
    assert read(backend, ranked, "customer_id, rank, reached", order="segment, rank") == 2 * expected


def test_a_rehearsal_gives_evidence_by_step_and_the_auc(backend):
    tallies = rehearse(backend, candidates(backend), bought(backend, "a", "c"), GIVEN, SETUP)
    [steps] = read_evidence(backend.session, tallies.steps)["all", "tea"]
    assert (steps.customers.tolist(), steps.conversions.tolist()) == ([1, 2, 1], [1, 1, 0])
    assert mean_auc(backend.session, tallies.steps) == 3.5 / 4  # c ties with b.
    assert mean_auc(backend.session, tallies.by_counting) == 0.5


def test_a_curve_is_the_envelope_of_the_cumulative_lift(backend):
    made = promises(backend)
    assert read(backend, made.points, "fraction, lift") == [(0.25, 2), (0.75, pytest.approx(4 / 3)), (1, 1)]
    assert read(backend, made.segments, "basis, base_rate, curve_events, head") == [("ok", 0.5, 2, 0.25)]


def test_a_lift_score_is_the_spline_at_the_percentile_and_its_floor_is_lower(backend):
    lifts, floors = zip(*read(backend, lift_scores(backend)[0], "lift_score, lift_floor", order="rank"), strict=True)
    assert lifts == pytest.approx([2, 5 / 3, 5 / 3, 4 / 3], abs=0.001)
    assert all(floor < lift for floor, lift in zip(floors, lifts, strict=True))


def test_a_check_sets_each_promise_beside_the_actual_lift(backend):
    tallies = tally_scores(backend, *lift_scores(backend), bought(backend, "a"), SETUP)
    no_history = backend.session.create(
        "view", "history", f"select *, null::date as period from {tallies.steps} limit 0"
    )
    findings = judge(backend.session, tallies, no_history, SETUP)
    assert read(backend, findings.lift_checks, "min_lift_score, customers, actual") == [(1, 4, 1), (2, 1, 4)]
    assert read(backend, findings.segment_health, "auc, verdict, retrain") == [(1, "kept", False)]


def test_publishing_and_then_recording_outcomes(backend):
    session, score_set = backend.session, ScoreSet(backend.session)
    rows = table(
        backend,
        Month=["2024-01"] * 4,
        CustomerId=list(RAW_SCORES),
        CategoryCode=["tea"] * 4,
        RawScore=list(RAW_SCORES.values()),
        Outcome=[0, 1, 0, 0],
    )
    run = Run(session, score_set, SETUP, backend, OwnScores(backend, score_set, SETUP, rows), WINDOWS["month"])
    volumes = relation(backend, category=["tea"], **{name: [value] for name, value in UNKNOWN.items()})
    publish(run, JANUARY, candidates(backend), lift_scores(backend)[0], promises(backend), volumes, GIVEN)
    assert list(published_periods(score_set)) == [JANUARY]
    assert read(backend, record_outcomes(run, JANUARY, run.source.outcomes(JANUARY)), "category, size") == [("tea", 4)]
    assert read(backend, backend.saved(score_set, JANUARY, "outcomes"), "customer_id") == [("b",)]
    with pytest.raises(InputError, match="nobody to score in 2024-02"):
        nobody = SimpleNamespace(segments=candidates(backend).segments, sizes={})
        no_scores = Parts.whole(f"(from {lift_scores(backend)[0].each[0]} limit 0)")
        publish(run, FEBRUARY, nobody, no_scores, promises(backend), volumes, GIVEN)


@pytest.mark.parametrize(("known", "now", "has_grown"), [(3, 4, False), (3, 5, True), (9, 11, False), (15, 30, False)])
def test_a_young_history_must_grow_by_a_third_and_by_two(known, now, has_grown):
    history = JANUARY.through(JANUARY.shift(now - 1))
    assert history_has_grown(history, since=history[known - 1], young=15) == has_grown


def test_a_volume_is_odd_only_beside_periods_that_are_not_excluded():
    volumes = {JANUARY: 100, FEBRUARY: 10, MARCH: 12}
    assert odd_volume(volumes, MARCH, excluded=()) is None
    assert "2024-03 has 12 rows" in odd_volume(volumes, MARCH, excluded={FEBRUARY})
