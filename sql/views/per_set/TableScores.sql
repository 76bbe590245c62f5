{% from "lib/scores.sql" import about_scores, score_columns %}
create or replace view TableScores as
select s.model as Model, s.customer_id as CustomerId, {{ score_columns() }}
from {{ score_set.tables }}.table_scores s;

{{ lib.comments("TableScores", "One row per model made by `scores fit` and customer of the table that it last scored.",
    dict(about_scores, Model="The model's name.")) }}
