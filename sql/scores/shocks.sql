{#- How far a category's conversions in a period stray from what its rows expect, beyond their own chance, as standard
    deviations of the log-odds: the part that the whole shop shares, and each category's own. They are learned from the
    checked `periods`, and lean on usual figures while there are few. -#}
{% from "lib/scores.sql" import among, z90 %}
{% from "scores/season.sql" import log_odds, misses %}
{% set usual_shop, usual_category, prior_periods, prior_checks = 0.05, 0.15, 2, 10 %}
{% set per_season = 0.3 %}{# A foreseen season is itself uncertain, by this much of its shift. #}
{# A list chosen by something that the model does not know strays further: in each category, and in all of them alike. #}
{% set of_a_filter, of_a_filter_everywhere = 0.125, 0.04 %}
{% set compared_periods, noise_errors = 2, 2 %}
with misses as (select *, median(miss) over (partition by period) as shop_miss from ({{ misses(tables, periods) }})),
excess as (select *, (miss - shop_miss) ** 2 - 1 / variance as excess from misses),
shop as (
    select (coalesce(sum(shop_miss ** 2), 0) + {{ prior_periods }} * {{ usual_shop }} ** 2) / (count(*) + {{ prior_periods }}) as shop_variance
    from (select distinct period, shop_miss from misses)
),
-- Misses have long tails, so a typical category's variance comes from where a tenth of them lie beyond, on either side.
typical as (
    select (count(*) * greatest(coalesce(quantile_cont(excess, 0.8), 0), 0) / {{ z90 }} ** 2 + {{ prior_checks }} * {{ usual_category }} ** 2)
        / (count(*) + {{ prior_checks }}) as typical_variance
    from excess
),
own as (select category, greatest(sum(excess), 0) as summed, count(*) as checks from excess group by category),
-- Trees can tie one category's peak to rates that others share. So an expectation which lies outside the latest periods'
-- rates, with the season and without it, is uncertain by as much as it lies outside.
latest as (
    select category, {{ log_odds("sum(conversions)", "sum(customers)") }} as level,
        {{ noise_errors }} * sqrt(1 / (sum(conversions) + 1) + 1 / (sum(customers - conversions) + 1)) as noise
    from {{ tables }}.evidence where version = {{ version }} and {{ among(periods) }}
    group by category, period qualify dense_rank() over (order by period desc) <= {{ compared_periods }}
),
usual as (select category, min(level - noise) as lowest, max(level + noise) as highest from latest group by category),
coming as (
    select category, coalesce(min(odds), 1) as season_odds, coalesce(min(volume), 1) as season_volume,
        {{ log_odds("sum(expected)", "sum(size)") }} as foreseen, foreseen - ln(season_odds) as unseasoned
    from {{ segments }} left join {{ seasons }} using (category) group by category
)
select category, season_odds, season_volume,
    round(sqrt(shop_variance + {{ of_a_filter_everywhere }} ** 2), 4) as shop_shock,
    round(sqrt(
        (coalesce(summed, 0) + {{ prior_periods }} * typical_variance) / (coalesce(checks, 0) + {{ prior_periods }})
        + ({{ per_season }} * ln(season_odds)) ** 2 + {{ of_a_filter }} ** 2
        + greatest(least(foreseen, unseasoned) - highest, lowest - greatest(foreseen, unseasoned), 0) ** 2
    ), 4) as category_shock
from coming left join own using (category) left join usual using (category), shop, typical
