{#- How far a category's conversions in a period stray from what its rows expect, beyond their own chance, as standard
    deviations of the log-odds: the part that the whole shop shares, and each category's own. They are learned from the
    checked `periods`, and lean on usual figures while there are few. -#}
{% from "lib/scores.sql" import z90 %}
{% from "scores/season.sql" import misses %}
{% set usual_shop, usual_category, prior_periods, prior_checks = 0.05, 0.15, 2, 10 %}
{% set per_season = 0.3 %}{# A foreseen season is itself uncertain, by this much of its shift. #}
{% set of_a_filter = 0.1 %}{# A list chosen by something that the model does not know strays this much further. #}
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
own as (select category, greatest(sum(excess), 0) as summed, count(*) as checks from excess group by category)
select category, coalesce(odds, 1) as season_odds, coalesce(volume, 1) as season_volume, round(sqrt(shop_variance), 4) as shop_shock,
    round(sqrt(
        (coalesce(summed, 0) + {{ prior_periods }} * typical_variance) / (coalesce(checks, 0) + {{ prior_periods }})
        + ({{ per_season }} * ln(season_odds)) ** 2 + {{ of_a_filter }} ** 2
    ), 4) as category_shock
from (select distinct category from {{ segments }}) left join own using (category) left join {{ seasons }} using (category), shop, typical
