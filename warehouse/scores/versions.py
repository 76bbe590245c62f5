"""The record of a set's models."""

from dataclasses import dataclass

from liftdb.scores.published import excluded_periods
from liftdb.scores.scoring import Ranker
from liftdb.store.models import load_models
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import Period
from liftdb.terms.setup import Setup
from liftdb.udfs.scores.score_model import ScoreModel


@dataclass(frozen=True)
class Version:
    number: int
    period: Period  # The one whose refresh trained it.
    recipe: str
    trained_on: list[Period]
    validated_on: Period
    status: str
    is_outdated: bool  # Format 3 calibrated a model once, and in a way that could change its order.


def all_versions(score_set: ScoreSet) -> list[Version]:
    every, versions = score_set.every, []
    for number, day, recipe, trained, validated, *rest in score_set.session.rows(
        "scores/versions.stored", tables=score_set.tables
    ):
        trained_on = [Period(first_day, every) for first_day in trained]
        versions.append(Version(number, Period(day, every), recipe, trained_on, Period(validated, every), *rest))
    return versions


def usable_versions(score_set: ScoreSet, setup: Setup, period: Period) -> list[Version]:
    """Return the versions, oldest first, that suit the setup and learned from no excluded or later period."""
    excluded = excluded_periods(score_set)
    return [
        version
        for version in all_versions(score_set)
        if version.period <= period
        and not version.is_outdated
        and setup.fits(version.recipe)
        and excluded.isdisjoint([*version.trained_on, version.validated_on])
    ]


def as_ranker(score_set: ScoreSet, number: int, model: ScoreModel) -> Ranker:
    return Ranker(f"{score_set.model_stem}{number}", model, number)


def load_version(score_set: ScoreSet, number: int) -> Ranker:
    name = f"{score_set.model_stem}{number}"
    load_models(score_set.session, [name])
    return as_ranker(score_set, number, score_set.session.registry.models[name])
