"""Let a model serve a category under a new code as it did under the old one."""

from collections.abc import Mapping

from liftdb.udfs.scores.score_model import ScoreModel


def follow_codes(model: ScoreModel, survivors: Mapping[str, str]) -> None:
    """A surviving code takes what was learned of an old one, unless the model knows the survivor itself."""
    for old, new in sorted(survivors.items()):
        if old in model.forests and new not in model.forests:
            model.forests[new] = model.forests[old]
        if old in model.curves and new not in model.curves:
            model.curves[new] = model.curves[old]
