{# The one method behind every effect's interval and p-value. The interval holds the effects that the test would not
   reject, so the two cannot disagree. docs/methods.md describes it.

   The steps read rows with these columns: cohort; side, 1 if treated and 0 if not; response; mass, the row's weight;
   and, where the design has them, unit (its cluster) and stratum. An arm's sums end in its side.
   Steps start with an underscore, which keeps them from hiding a caller's table. #}

{# A 0/1 outcome is sparse if the smaller arm expects fewer conversions, or non-conversions, than about this. #}
{% set FEW_CONVERSIONS = 25 %}
{# An amount is sparse if the smaller arm has fewer rows than this times its squared skewness... #}
{% set ROWS_PER_SKEW = 100 %}
{# ...and that skewness is three standard errors from 0, each the root of 6 / rows. #}
{% set CLEAR_SKEW = 3 * 3 * 6 %}

{# Means that differ by less than this share differ only by the order in which they were summed. #}
{% set ROUNDING = 1e-12 %}

{% set sums = {"n": "1", "w": "mass", "wy": "mass * response",
    "ww": "mass * mass", "wwy": "mass * mass * response", "wwyy": "mass * mass * response * response"} %}

{# Both arms' sums over rows. #}
{% macro pool() -%}
{% for name, term in sums.items() %}sum(side * {{ term }})::double as {{ name }}1,
    sum((1 - side) * {{ term }})::double as {{ name }}0{{ "," if not loop.last }}
{% endfor %}
{%- endmacro %}

{# Sums of those sums, over a window. #}
{% macro add_up(over, prefix="", names=sums) -%}
{% for name in names %}sum({{ name }}1) {{ over }} as {{ prefix }}{{ name }}1,
    sum({{ name }}0) {{ over }} as {{ prefix }}{{ name }}0{{ "," if not loop.last }}
{% endfor %}
{%- endmacro %}

{# A query of both arms' sums for each value of `keys`. With clusters, the squares are of each cluster's totals.
   With `down`, the sums are also by cutoff, to be accumulated from the highest: a cutoff's squares are then what it
   adds to its clusters', and `lowest` is its lowest score as given. #}
{% macro tally(rows, keys, clustered=false, down=false) -%}
{% set all_keys = keys ~ (", cutoff" if down else "") -%}
{% if not clustered -%}
select {{ all_keys }}, {{ "min(given_cutoff) as lowest," if down }} {{ pool() }} from {{ rows }} group by {{ all_keys }}
{%- else -%}
{% set terms = {"n": "people", "w": "added_mass", "wy": "added_total",
    "ww": "pow(new_mass, 2) - pow(new_mass - added_mass, 2)",
    "www": "pow(new_mass, 3) - pow(new_mass - added_mass, 3)",
    "wwy": "new_mass * new_total - (new_mass - added_mass) * (new_total - added_total)",
    "wwyy": "pow(new_total, 2) - pow(new_total - added_total, 2)"} -%}
select {{ all_keys }}{{ ", min(lowest) as lowest" if down }}
    {%- for name, term in terms.items() %},
    sum(side * ({{ term }}))::double as {{ name }}1, sum((1 - side) * ({{ term }}))::double as {{ name }}0
    {%- endfor %}
from (
    select {{ all_keys }}, side, {{ "min(given_cutoff) as lowest," if down }}
        count(*) as people, sum(mass) as added_mass, sum(mass * response) as added_total,
        sum(sum(mass)) over so_far as new_mass, sum(sum(mass * response)) over so_far as new_total
    from {{ rows }}
    group by {{ all_keys }}, unit, side
    window so_far as (partition by {{ keys }}, unit, side {{ "order by cutoff desc" if down }})
)
group by {{ all_keys }}
{%- endif %}
{%- endmacro %}

{% macro mean(arm, of="") %}{{ lib.ratio(of ~ "wy" ~ arm, of ~ "w" ~ arm) }}{% endmacro %}

{% macro effect(of="") %}({{ mean(1, of) }} - {{ mean(0, of) }}){% endmacro %}

{# The weighted squares of an arm's distances from `centre`. #}
{% macro squares(arm, centre) -%}
(wwyy{{ arm }} - 2 * {{ centre }} * wwy{{ arm }} + {{ centre }} * {{ centre }} * ww{{ arm }})
{%- endmacro %}

{# How many equal rows, or clusters, an arm is worth (Kish 1965). #}
{% macro worth(arm) %}{{ lib.ratio("w%d * w%d" % (arm, arm), "ww%d" % arm) }}{% endmacro %}

{# The variance of an arm's mean. With equal weights it is the sample variance over n. A large cluster pulls the mean
   towards itself and so hides its own distance, which the factor for clusters restores. #}
{% macro variance(arm, clustered=false) -%}
{% set n, w, ww, www = "n%d" % arm, "w%d" % arm, "ww%d" % arm, "www%d" % arm -%}
(greatest({{ squares(arm, mean(arm)) }}, 0) * case
    {% if clustered -%}
    when {{ worth(arm) }} > 1.001 then {{ ww }} / ({{ ww }} * {{ w }} * {{ w }} - 2 * {{ www }} * {{ w }} + {{ ww }} * {{ ww }})
    {%- else -%}
    when {{ n }} > 1 then {{ n }} / ({{ n }} - 1) / ({{ w }} * {{ w }})
    {%- endif %} end)
{%- endmacro %}

{# An arm's degrees of freedom, were its mean made of this many equal clusters. A few large ones count for more. #}
{% macro cluster_freedom(arm, means=1) -%}
greatest({{ lib.ratio("pow(ww%d, 3)" % arm, "pow(www%d, 2)" % arm) }} - {{ means }}, 1)
{%- endmacro %}

{# The degrees of freedom of a sum of two variances (Satterthwaite 1946). #}
{% macro joint_freedom(variance1, freedom1, variance0, freedom0) -%}
{{ lib.ratio("pow(%s + %s, 2)" % (variance1, variance0),
    "pow(%s, 2) / %s + pow(%s, 2) / %s" % (variance1, freedom1, variance0, freedom0)) }}
{%- endmacro %}

{# Student's 97.5% point: Fisher's expansion, closed by a term that makes it right at one degree of freedom.
   A NULL `freedom` means the normal distribution, here and below. #}
{% macro t95(freedom) -%}
({{ lib.z95 }} + coalesce({% for term in (2.3722712, 2.8224986, 2.5558497, 1.5895341, 0.7328982) %}({{ term }}e0 + {% endfor -%}
    0.6731888e0 / {{ freedom }}{{ (") / " ~ freedom) * 5 }}, 0))
{%- endmacro %}

{# The size of Student's t as a normal deviate (Hill 1970). #}
{% macro hill(t, freedom) -%}
{% set y, b = "((%s - 0.5) * ln(1 + pow(%s, 2) / %s))" % (freedom, t, freedom), "(48 * pow(%s - 0.5, 2))" % freedom -%}
(sqrt({{ y }}) * (1 + ({{ y }} + 3 - (((0.4 * {{ y }} + 3.3) * {{ y }} + 24) * {{ y }} + 85.5)
    / (0.8 * pow({{ y }}, 2) + 100 + {{ b }})) / {{ b }}))
{%- endmacro %}

{# The same with its sign, scaled so that it passes 1.96 exactly where t passes `critical`, which is t95(freedom). #}
{% macro deviate(t, freedom, critical) -%}
coalesce(sign({{ t }}) * {{ hill(t, freedom) }} * {{ lib.z95 }} / {{ hill(critical, freedom) }}, {{ t }})
{%- endmacro %}

{# _shapes: what each cohort's outcome is like. `slope` is how fast an amount's variance grows with its mean. #}
{% macro shapes(rows) -%}
_centres as (
    select cohort, side, avg(response) as centre, bool_and(response in (0, 1)) as only_flags, bool_and(mass = 1) as even
    from {{ rows }} group by cohort, side
),
_shapes as (
    select _centres.cohort, bool_and(only_flags) as is_binary, bool_and(even) as is_even,
        avg(pow(response - centre, 2)) as spread, avg(pow(response - centre, 2)) filter (response <> 0) as buyer_spread,
        {{ lib.ratio("avg(pow(response - centre, 3))", "avg(pow(response - centre, 2))") }} as slope, count(*) as people
    from {{ rows }} as _rows
        join _centres on _rows.cohort is not distinct from _centres.cohort and _rows.side = _centres.side
    group by _centres.cohort
)
{%- endmacro %}

{# _levelled: the rows, weighted so that a stratum counts by its size in both arms, and with the differences between
   strata taken out of the response. A stratum's only row or cluster in an arm keeps its difference: it has no other. #}
{% macro levelled(rows, clustered) -%}
_cells as (
    select cohort, stratum, side, sum(total) / sum(weight) as centre, pow(sum(weight), 2) / sum(weight * weight) as units,
        sum(sum(people)) over (partition by cohort, stratum) as stratum_size, stratum_size / sum(weight) as scale
    from (
        {% if clustered -%}
        select cohort, stratum, side, count(*) as people, sum(mass) as weight, sum(mass * response) as total
        from {{ rows }} group by cohort, stratum, side, unit
        {%- else -%}
        select cohort, stratum, side, 1 as people, mass as weight, mass * response as total from {{ rows }}
        {%- endif %}
    )
    group by cohort, stratum, side
),
_levels as (
    select *, units > 1.5 as has_spread, sum(stratum_size * centre) over arm / sum(stratum_size) over arm as arm_centre
    from _cells
    window arm as (partition by cohort, side)
),
_levelled as (
    select cohort, side, {{ "unit," if clustered }} mass * scale as mass,
        case when has_spread then arm_centre + (response - centre) * sqrt(units / (units - 1)) else response end as response
    from {{ rows }} join _levels using (cohort, stratum, side)
)
{%- endmacro %}

{# _intervals: the rows of `tallies`, with mean1, mean0, difference, low, high, statistic, freedom and critical.
   It needs _shapes. `means` is how many means each arm's spread was measured around.
   `critical` is SQL for another level than 95%.

   Were the true effect e more than the one seen, the variance would be seen + tilt * e - bend * e * e: the arms' means
   would move, the smaller arm's most, and their variances with them. At no effect, two proportions get the pooled
   z-test from this. Welch's test holds the variance still. Sparse data must pass both, with one more conversion's
   worth of variance in each arm. #}
{% macro intervals(tallies, clustered=false, stratified=false, means=1, critical=none) -%}
_arms as (
    select {{ tallies }}.*, is_binary, spread, buyer_spread, slope,
        {{ "false" if clustered or stratified else "is_binary and is_even" }} as is_proportion,
        coalesce(slope * slope / nullif(spread, 0), 0) as squared_skew, _shapes.people as cohort_size,
        {%- for arm in (1, 0) %}
        {{ mean(arm) }} as mean{{ arm }}, {{ variance(arm, clustered) }} as variance{{ arm }},
        {{ cluster_freedom(arm, means) if clustered else "greatest(n%d - %s, 1)" % (arm, means) }} as freedom{{ arm }}{{ "," if arm }}
        {%- endfor %}
    from {{ tallies }} join _shapes on {{ tallies }}.cohort is not distinct from _shapes.cohort
),
_sized as (  -- An arm's size is the number of independent, equal rows that it is worth.
    select *, case when abs(mean1 - mean0) < {{ ROUNDING }} * abs(mean1) then 0 else mean1 - mean0 end as difference,
        {%- if clustered %}
        greatest({{ lib.ratio("variance1 * n1 * n1 + variance0 * n0 * n0", "(n1 + n0) * spread") }}, 1) as alikeness,
        {%- endif %}
        {%- for arm in (1, 0) %}
        {{ "nullif(n%d, 0) / alikeness" % arm if clustered else worth(arm) }} as size{{ arm }},
        case when is_binary then 1 - 2 * mean{{ arm }} else slope end as slope{{ arm }},
        case when is_binary then pow(slope{{ arm }}, 2) else buyer_spread end / pow(size{{ arm }}, 2) as one_more{{ arm }},
        {%- endfor %}
        (mean1 * n1 + mean0 * n0) / (n1 + n0) as rate,
        case when not is_proportion then least(
            {%- if clustered %}{{ joint_freedom("1 / (freedom1 + 1)", "freedom1", "1 / (freedom0 + 1)", "freedom0") }}, {% endif -%}
            {{ joint_freedom("variance1", "freedom1", "variance0", "freedom0") }}) end as freedom
    from _arms
),
_judged as (
    select *, {{ critical or t95("freedom") }} as critical, size0 / (size1 + size0) as move1, size1 / (size1 + size0) as move0,
        case when is_binary then least(size1, size0) * rate * (1 - rate) < {{ FEW_CONVERSIONS }}
            else squared_skew * cohort_size > {{ CLEAR_SKEW }} and least(size1, size0) < {{ ROWS_PER_SKEW }} * squared_skew
        end as is_sparse
    from _sized
),
_variances as (
    select *,
        case when is_proportion then mean1 * (1 - mean1) / size1 + mean0 * (1 - mean0) / size0
            else variance1 + variance0 end as seen,
        case when is_proportion or is_sparse then slope1 * move1 / size1 - slope0 * move0 / size0 else 0 end as tilt,
        case when is_proportion then move1 * move1 / size1 + move0 * move0 / size0 else 0 end as bend,
        case when is_sparse then variance1 + variance0 + one_more1 + one_more0 else 0 end as least_variance
    from _judged
),
_roots as (  -- The interval's ends solve e * e = critical * critical * (seen + tilt * e - bend * e * e).
    select *, tilt / (2 / pow(critical, 2) + 2 * bend) as lean,
        sqrt(greatest(tilt * tilt + 4 * seen * (1 / pow(critical, 2) + bend), 0)) / (2 / pow(critical, 2) + 2 * bend) as reach,
        critical * sqrt(least_variance) as least_reach, case when is_binary then 1 end as bound,
        variance1 + variance0 is not null and seen + least_variance > 0 as is_testable
    from _variances
),
_intervals as (
    select *,
        case when is_testable then greatest(difference + least(lean - reach, -least_reach), -bound) end as low,
        case when is_testable then least(difference + greatest(lean + reach, least_reach), bound) end as high,
        case when is_testable
            then difference / sqrt(greatest(seen - tilt * difference - bend * difference * difference, least_variance))
        end as statistic
    from _roots
)
{%- endmacro %}

{# The steps from `rows`, and the query, that give each cohort's effect. #}
{% macro by_cohort(rows, clustered=false, stratified=false, critical=none) -%}
{{ shapes(rows) }},
{% if stratified %}{{ levelled(rows, clustered) }},{% endif %}
_tallies as ({{ tally("_levelled" if stratified else rows, "cohort", clustered) }}),
{{ intervals("_tallies", clustered, stratified,
    "greatest((select count(distinct stratum) from _levels where has_spread), 1)" if stratified else 1, critical) }},
_tested as (
    select *, abs({{ deviate("statistic", "freedom", t95("freedom") if critical else "critical") }}) as distance from _intervals
)
select cohort as Cohort, n1::bigint as Treated, n0::bigint as Control, mean1 as TreatedMean, mean0 as ControlMean,
    difference as Effect, low as Low, high as High, statistic as Z, 2 * {{ lib.normal_tail("distance") }} as PValue
from _tested
order by cohort
{%- endmacro %}


{# A query of what a variance summed over few clusters needs in each cohort: a factor, and its degrees of freedom.
   The factor is NULL if an arm has a single cluster. #}
{% macro cluster_allowance(rows) -%}
select cohort, case when least(units1, units0) > 1.001
        then (1 / (units1 - 1) + 1 / (units0 - 1)) / (1 / units1 + 1 / units0) end as inflation,
    {{ joint_freedom("1 / (freedom1 + 1)", "freedom1", "1 / (freedom0 + 1)", "freedom0") }} as freedom
from (
    select cohort, {{ worth(1) }} as units1, {{ worth(0) }} as units0,
        {{ cluster_freedom(1) }} as freedom1, {{ cluster_freedom(0) }} as freedom0
    from ({{ tally(rows, "cohort", clustered=true) }})
)
{%- endmacro %}

{# Whether an arm of `size` rows holds few conversions, from the outcome's mean and mean square. For an amount, the
   squared mean over the mean square is the share of rows that carry it. #}
{% macro is_sparse(size, mean, mean_square) -%}
({{ size }} * case when {{ mean }} = {{ mean_square }} then least({{ mean }}, 1 - {{ mean }})
    else pow({{ mean }}, 2) / {{ mean_square }} end < {{ FEW_CONVERSIONS }})
{%- endmacro %}
