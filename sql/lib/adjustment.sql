{# The one covariate adjustment, for lists, the control group and experiments. Whatever was known of customers before
   the contact predicts part of their outcomes. Taking that part out leaves the effect as it is, with less noise.

   The rows have the columns cohort, outcome and side, which is 1 if treated and 0 if not. #}
{% import "lib/effects.sql" as effects %}

{# The rows with a prediction of their outcome, from a straight line through the column `covariate` (CUPED). A line is
   fitted for each value of `keys`, to both sides together, so it cannot know who was treated. A row that has no
   covariate is predicted to have the mean outcome. #}
{% macro predicted_by_line(rows, keys="cohort") -%}
select *, prediction as predicted_if_treated, prediction as predicted_if_not
from (
    select given.*, mean_outcome + coalesce(slope * (covariate - mean_covariate), 0) as prediction
    from {{ rows }} as given join (
        select {{ keys }}, avg(outcome) as mean_outcome, regr_avgx(outcome, covariate) as mean_covariate,
            round({{ lib.ratio("regr_sxy(outcome, covariate)", "round(regr_sxx(outcome, covariate), 9)") }}, 9) as slope
        from {{ rows }} group by {{ keys }}
    ) using ({{ keys }})
)
{%- endmacro %}

{# The rows with `response`, the doubly robust (AIPW) score: the outcome, minus its prediction, plus the mean
   prediction. They need the columns predicted_if_treated and predicted_if_not.

   With few conversions, only the plain interval is known to keep its level. So such a cohort `stays_plain`, unless
   `even_if_sparse` is set. #}
{% macro adjusted(rows, even_if_sparse=false) -%}
{% set is_sparse = effects.is_sparse("least(sum(side), sum(1 - side))", "avg(outcome)", "avg(outcome * outcome)") -%}
select given.*, stays_plain,
    outcome + case when stays_plain then 0
        when side = 1 then mean_if_treated - predicted_if_treated
        else mean_if_not - predicted_if_not end as response
from {{ rows }} as given join (
    select cohort, avg(predicted_if_treated) as mean_if_treated, avg(predicted_if_not) as mean_if_not,
        {{ "false" if even_if_sparse else "coalesce(%s, true)" % is_sparse }} as stays_plain
    from {{ rows }} where outcome is not null group by cohort
) using (cohort)
{%- endmacro %}
