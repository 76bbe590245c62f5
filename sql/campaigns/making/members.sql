{# From the eligible customers to a list's members. #}
{% from "lib/lists.sql" import expected, rows_of %}
{% from "lib/suppression.sql" import is_suppressed %}

{# The query's rows that go on the list: one for each customer and category, and at most the `most` in which
   a customer is likeliest to convert. LiftScore, which favours rare categories, decides only where there is no chance.
   An experiment's predictions add to a member's chance only if they are chances, and not amounts. #}
{% macro capped(rows, columns, drawn, most, uplift_is_amount) %}
{% macro given(name) %}{{ columns[name] | ident if columns[name] else "null" }}{% endmacro %}
with asked as (
    select _row, {{ lib.text(given("CustomerId")) }} as customer_id, {{ lib.text(given("CategoryCode")) }} as category,
        {{ given("LiftScore") }} as lift_score, {{ "null" if uplift_is_amount else given("ExpectedUplift") }}::double as uplift,
        {{ given("Experiment") }}::varchar as experiment, {{ given("Arm") }}::varchar as arm
    from {{ rows }}
    where {{ lib.flag(given("Contact")) }} is distinct from 0
),
allowed as (
    select * from asked join {{ drawn }} using (customer_id)
    qualify row_number() over (partition by customer_id, category order by _row) = 1
),
capped as (
    select a.* from allowed a
    {% if most -%}
    left join CustomerScores s on s.CustomerId = a.customer_id and s.CategoryCode = a.category
    qualify row_number() over (partition by a.customer_id order by s.Probability desc, a.lift_score desc, a._row)
        <= {{ most | literal }}
    {%- endif %}
),
policy as (
    select customer_id, experiment, baseline + s.uplift as chance
    from _liftdb.uplift_contacts join _liftdb.uplift_scores s using (experiment, arm, customer_id)
        join _liftdb.experiments using (experiment)
    where not is_amount
)
select _row, customer_id, category, arm, held_out, offer, uplift, chance as foretold, null::double as cost,
    null::double as discount
from capped left join policy using (customer_id, experiment)
{% endmacro %}

{# The chosen rows as those of _liftdb.list_members, each with its score. `foretold` stands in where there is none. #}
{% macro scored(chosen, target, length) %}
select _row, m.customer_id, m.category, m.arm, m.held_out, m.offer, m.cost, m.discount,
    row_number() over (partition by m.customer_id order by _row, m.category) = 1 as is_first,
    s.Probability as probability, case when s.Probability is null then m.foretold else m.uplift end as added,
    {{ expected("s.Probability", "added", target | literal, length | literal) }} as expected,
    s.ExpectedOutcome as expected_outcome, s.OwnSpread as own_spread, s.CategorySpread as category_spread, s.ShopSpread as shop_spread
from {{ chosen }} m left join CustomerScores s on s.CustomerId = m.customer_id and s.CategoryCode = m.category
{% endmacro %}

{# The query's rows, the chosen, those of them that the scores know, and a category that is not scored. #}
{% macro counts(rows, chosen, categories) %}
select (select count(*) from {{ rows }}), count(*), count(*) filter (customer_id in (select CustomerId from CustomerScores)),
    min(category) filter (not list_contains({{ categories | literal }}::varchar[], category))
from {{ chosen }}
{% endmacro %}

{% macro categories(tables, period) %}
select distinct category from {{ tables }}.segments
where period = coalesce(
    (select min(period) from {{ tables }}.segments where period = {{ period.first_day | literal }}),
    (select max(period) from {{ tables }}.segments)
)
order by category
{% endmacro %}

{# Whether the stored list of this name has other customers than these. #}
{% macro differ(name, members) %}
with stored as (select customer_id from {{ rows_of("list_members", name) }}),
given as (select customer_id from {{ members }})
select exists ((from stored except from given) union all (from given except from stored))
{% endmacro %}

{% macro save(name, members) %}
insert into _liftdb.list_members by name
select {{ name | literal }} as list, * exclude (_row) from {{ members }} order by _row, category
{% endmacro %}

{% macro save_exclusions(name, left_out) %}
insert into _liftdb.list_exclusions by name
select {{ name | literal }} as list, customer_id from {{ left_out }} where not {{ is_suppressed("customer_id") }} order by customer_id
{% endmacro %}

{% macro arms(name) %}
select distinct coalesce(offer, arm) from {{ rows_of("list_members", name) }}
where coalesce(offer, arm) is not null and not held_out order by all
{% endmacro %}

{# A customer is contacted once, however many rows they have. `costs` are by arm, and `otherwise` is for those with none. #}
{% macro price(name, costs, otherwise) %}
update _liftdb.list_members
set cost = case when not is_first then 0
    {% for arm, cost in costs.items() %}when coalesce(offer, arm) = {{ arm | literal }} then {{ cost | literal }} {% endfor -%}
    else {{ otherwise | literal }} end
where list = {{ name | literal }}
{% endmacro %}

{# Another tool's mailing, as rows of _liftdb.list_members. An id takes the spelling that the warehouse knows. #}
{% macro recorded(ids, known) %}
select row_number() over (order by customer_id) as _row, customer_id, null::varchar as category, false as held_out,
    null::varchar as offer, true as is_first
from (select distinct coalesce(k.customer_id, i.customer_id) as customer_id from {{ ids }} i left join {{ known }} k using (person))
{% endmacro %}
