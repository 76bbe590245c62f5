{#- One row per category, market and rung: `list_forecast` of the rung's rows. The market '' is all of them together,
    which is a forecast of its own, since floors do not add up. The default rung is the top of the ranking that most exceeds
    the ladder's average, so it ends where the next people are no likelier than that. -#}
{% import "lib/forecast.sql" as forecast %}
{% from "lib/report.sql" import fewest_customers, labels, missed_forecasts %}
{% set has_small_lifts = shown.score_set.target.checks_per_lift > 1 %}
{% set min_scores = [5, 3, 2, 1.75, 1.5, 1.25, 1.1] if has_small_lifts else [20, 10, 5, 3, 2, 1.5] %}
{% set sizes = [100, 200, 500, 1000, 2000, 5000, 10000, 20000, 50000, 100000, 200000, 500000, 1000000] %}
{% set expected = shown.column("ExpectedOutcome") %}
{% set millionths = "(1e6 * " ~ expected ~ ")::bigint" %}
{% macro as_shown(figure) %}round({{ figure }}, case when {{ figure }} < 100 then 1 else 0 end){% endmacro %}
with rungs (rung, label, min_score, size) as (values
    {%- for score in min_scores %}
    ({{ loop.index }}, 'Score {{ score }} or more', {{ score | literal }}::double, null),
    {%- endfor %}
    {%- for size in sizes %}
    ({{ min_scores | length + loop.index }}, '{{ shown.top | capitalize }} {{ "{:,}".format(size) }}', null, {{ size }}),
    {%- endfor %}
    ({{ min_scores | length + sizes | length + 1 }}, 'Everyone', null, null),
    (0, 'Above average', null, null)
),
segments as (from ScoreHealth where Period = (select Period from Status)),
scopes as (  -- One row per ladder and segment in it. A lone market needs no ladder of its own.
    select CategoryCode, Market, scope, CurveBasis, Customers, dense_rank() over (order by CategoryCode, scope) as ladder
    from (select *, unnest(['', Market]) as scope from segments)
    where scope = '' or (select count(distinct Market) from segments) > 1
),
placed as (
    select ladder, LiftScore, {{ expected }} as expected, {{ expected }} = Probability as is_count,
        {{ shown.column("OwnSpread") }} as own, {{ shown.column("CategorySpread") }} as shared,
        {{ shown.column("ShopSpread") }} as everywhere,
        row_number() over ranking as place, count(*) over (partition by ladder) as everyone,
        everyone * sum({{ millionths }}) over ranking - place * sum({{ millionths }}) over (partition by ladder) as surplus
    from CustomerScores join (select CategoryCode, Market, ladder from scopes) using (CategoryCode, Market)
    window ranking as (partition by ladder order by LiftScore desc, CustomerId rows unbounded preceding)
),
turning_points as (select ladder, first(place order by surplus desc, place) as turn from placed where surplus > 0 group by ladder),
_rows as (  -- A rung's rows share one period and one category.
    select (ladder, rung) as cohort, 0 as period, 0 as category, expected, own, shared, everywhere, is_count,
        null::double as actual
    from placed left join turning_points using (ladder) join rungs on case when rung = 0 then place <= turn
        else coalesce(LiftScore >= min_score, place <= size and size < everyone, true) end
),
{{ forecast.steps() }},
figures as (
    select cohort[1] as ladder, cohort[2] as rung, people, expected, at_least, low, high
    from _forecasts where people >= {{ fewest_customers }}
),
missed as (from ({{ missed_forecasts(shown) }}) where Period = (select CheckedThrough from Status)),
ladders as (
    select ladder, CategoryCode, scope, nullif(concat_ws(' ',
        case when bool_and(CurveBasis <> 'ok')
                then 'Here the scores promise only the average rate: ' || mode(CurveBasis order by CurveBasis) || '.'
            when bool_or(CurveBasis <> 'ok') then printf(
                'In %d of these %d markets the scores promise only the average rate, so all their customers score 1.',
                count(*) filter (CurveBasis <> 'ok'), count(*)) end,
        format('At the last check, {:,} converted where {:,} were expected{}, so this forecast may miss too.',
            sum(Conversions)::bigint, round(sum(ExpectedConversions))::bigint,
            case when count(*) > 1 then printf(' in %d of these %d markets', count(Conversions), count(*)) else '' end)
    ), '') as caution
    from scopes left join missed using (CategoryCode, Market)
    group by ladder, CategoryCode, scope
),
kept as (  -- Where room is short, every category's whole ladder comes first, then the markets that expect most.
    select ladder, row_number() over largest as position, count(*) over () as ladders
    from figures join ladders using (ladder)
    group by ladder, scope
    window largest as (order by scope = '' desc, round(max(expected), 3) desc nulls last, ladder)
    qualify sum(count(*)) over largest <= {{ shown.rungs }}
)
select CategoryCode, scope as Market, label as Rung, min_score as MinScore,
    case when rungs.rung = 0 then people::integer else size end as Size, people::bigint as Customers,
    nullif(rungs.rung = 0, false) as EndsAtAverage,
    {{ as_shown("expected") }} as Expected, {{ as_shown("at_least") }} as AtLeast,
    {{ as_shown("low") }} as Low, {{ as_shown("high") }} as High,
    round((expected - coalesce(max(expected) over shorter, 0)) / (people - coalesce(max(people) over shorter, 0)),
        {{ 2 if shown.is_amount else 3 }}) as EachAdded,
    '{{ ",.2f" if shown.is_amount else ".1%" }}' as NumberFormat, {{ shown.unit | literal }} as Unit,
    {{ labels(shown) }}, case when scope = '' then 'All markets' else scope end as MarketLabel,
    row_number() over (partition by ladder order by rungs.rung != 0, min_score nulls last, rungs.rung) = 1 as IsDefault,
    caution as Caution, ladders - max(position) over () as LeftOut
from figures join kept using (ladder) join ladders using (ladder) join rungs using (rung)
window shorter as (partition by ladder order by people range between unbounded preceding and 1 preceding)
order by position, people, rungs.rung
