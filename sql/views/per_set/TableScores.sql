{% from "lib/scores.sql" import about_scores, score_columns %}
{% import "lib/suppression.sql" as suppression %}
{% import "lib/control.sql" as control %}
{# A table without an id column was scored by its rows' numbers, which are in no group. #}
{% set numbered = (score_set.setting("has_scored_ids") or {}).items() | rejectattr(1) | map(attribute=0) | list %}
create or replace view TableScores as
select s.model as Model, s.customer_id as CustomerId, {{ score_columns() }}
from {{ score_set.tables }}.table_scores s
where not {{ suppression.shown("s.customer_id", score_set.session) }}
    and not ({{ control.shown_by_draw("s.customer_id", score_set.session) }}
        and not list_contains({{ numbered | literal }}::varchar[], s.model));

{{ lib.comments("TableScores",
    "One row per model made by `scores fit` and customer of the table that it last scored, less the suppressed and "
        ~ "the control group.",
    dict(about_scores, Model="The model's name.")) }}
