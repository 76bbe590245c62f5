{% from "lib/scores.sql" import current_period %}
create or replace view ScoreSets as
{% for each in score_set.siblings -%}
select {{ each.name | literal }} as ScoreSet, {{ each.target_name | literal }} as Target, {{ each.every | literal }} as Every,
    period as Period, published_at as PublishedAt, is_stale as IsStale
from ({{ current_period(each) }}) left join {{ each.tables }}.score_periods using (period)
where {{ each.is_set_up | literal }}
{{ "union all" if not loop.last }}
{% endfor %};

{{ lib.comments("ScoreSets", "One row per score set.", {
    "ScoreSet": "Its name, which is the schema of its views. The default set's is main.",
    "Target": "purchase, spend or lapse.",
    "Every": "week, month or quarter.",
    "Period": "The first day of the period that its current scores are for. NULL until one is published.",
    "PublishedAt": "When they were published, in UTC.",
    "IsStale": "Whether new ones are overdue.",
}) }}
