{% from "lib/scores.sql" import month_of %}
create or replace view ScoreModels as
select version as Version, {{ score_set.model_stem | literal }} || version as Model, {{ month_of("period", score_set) }}, reason as Reason, status as Status,
    trained_on[1] as TrainedFrom, trained_on[-1] as TrainedThrough, validated_on as ValidatedOn,
    auc as Auc, incumbent as Incumbent, incumbent_auc as IncumbentAuc, counting_auc as CountingAuc, period as Period
from {{ score_set.tables }}.score_versions;

{{ lib.comments("ScoreModels", "One row per model that a refresh trained, beside what it had to beat.", {
    "Version": "Counts up from 1.",
    "Model": "Its name in Models, and for predict_score.",
    "Month": "The first day of the month in which Period starts.",
    "Period": "The first day of the period whose refresh trained it.",
    "Reason": "first model, on demand, decay, or more history.",
    "Status": "adopted, rejected, or rolled back.",
    "TrainedFrom": "The first period whose outcomes it learned from.",
    "TrainedThrough": "The last such period.",
    "ValidatedOn": "The later period on which it was compared with the model in use.",
    "Auc": "Its mean AUC on that period, segments weighted by their conversions.",
    "Incumbent": "The version in use at the time.",
    "IncumbentAuc": "That version's mean AUC on the same period.",
    "CountingAuc": "The same for ranking by the number of past purchases.",
}) }}
