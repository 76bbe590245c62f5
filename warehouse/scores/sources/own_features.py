"""The user's own features as a source. liftdb trains the model."""

from collections.abc import Sequence
from dataclasses import replace

from liftdb.inputs.features import readable_columns
from liftdb.inputs.sources import Source
from liftdb.purchases.values import Value
from liftdb.scores.sources.own_rows import OwnRows
from liftdb.scores.sources.source import Candidates, Saved
from liftdb.sql import InputError
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.terms.periods import Period
from liftdb.terms.setup import Setup
from liftdb.udfs.scores.score_model import ScoreModel


class OwnFeatures(OwnRows):
    @classmethod
    def resolve(
        cls, session: Session, asked: Setup, table: Source, customers: Source | None, features: Sequence[str]
    ) -> Setup:
        setup = super().resolve(session, asked, table, customers, features)
        if setup.outcome in map(table.column, features):
            raise InputError(f"{setup.outcome!r} is the outcome, so it cannot be a feature.")
        date = Value.read(session, table, setup.date, "--date")
        category = Value.read(session, table, setup.category, "--category").columns if setup.category else []
        keys = {setup.customer, *date.columns, *category, setup.outcome, setup.market}
        keys_as_features = {table.find("CategoryCode"), table.find("Market") if setup.market else None}
        names = [name for name in map(table.column, features or table.columns) if name not in keys | keys_as_features]
        return replace(setup, feature_columns=readable_columns(session, table, names))

    @classmethod
    def require_columns(cls, session: Session, setup: Setup, table: Source) -> None:
        super().require_columns(session, setup, table)
        for column in setup.feature_columns:
            table.column(column)
        table.require_numbers(session, [name for name, is_text in setup.feature_columns.items() if not is_text])

    def counts(self, coming: Period, periods: Sequence[Period], candidates: Candidates, model: ScoreModel) -> Relation:
        return self.backend.collect("scores/sources/own_rows.counts", rows=self.rows, periods=periods, model=model)

    def review(self, period: Period, candidates: Candidates, scored: Saved) -> None:
        [inputs] = self.backend.view("scores/sources/candidates.inputs", candidates=candidates.rows).each
        own = [feature for feature in scored.features if feature.name in self.setup.feature_columns]
        replace(self.table, sql=inputs).report_unseen(self.session, own)
        super().review(period, candidates, scored)
