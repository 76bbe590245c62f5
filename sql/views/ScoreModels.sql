create or replace view ScoreModels as
select version as Version, 'scores_v' || version as Model, month as Month, reason as Reason, status as Status,
    trained_on[1] as TrainedFrom, trained_on[-1] as TrainedThrough, validated_on as ValidatedOn,
    auc as Auc, incumbent as Incumbent, incumbent_auc as IncumbentAuc, counting_auc as CountingAuc
from _liftdb.score_versions;

{{ lib.comments("ScoreModels", "One row per model that a refresh trained, beside what it had to beat.", {
    "Version": "Counts up from 1.",
    "Model": "Its name in Models, and for predict_score.",
    "Month": "The month whose refresh trained it.",
    "Reason": "first model, on demand, decay, or more history.",
    "Status": "adopted, rejected, or rolled back.",
    "TrainedFrom": "The first month whose outcomes it learned from.",
    "TrainedThrough": "The last such month.",
    "ValidatedOn": "The later month on which it was compared and calibrated.",
    "Auc": "Its mean AUC on that month, segments weighted by their conversions.",
    "Incumbent": "The version in use at the time.",
    "IncumbentAuc": "That version's mean AUC on the same month.",
    "CountingAuc": "The same for ranking by the number of past purchases.",
}) }}
