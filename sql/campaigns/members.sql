{# From a query's rows to a list's members. #}

{% macro numbered(query) %}
select *, row_number() over () as _row from ({{ query }}
)
{% endmacro %}

{# The rows that go on the list, and each customer's arm. The draw depends on the period, so that the same people are
   not held out for ever, and not on the list, so that one period's lists share their holdout. #}
{% macro choose(rows, columns, suppressed, period, most, holdout, seed) %}
{% macro given(name) %}{{ columns[name] | ident if columns[name] else "null" }}{% endmacro %}
with asked as (
    select _row, {{ lib.text(given("CustomerId")) }} as customer_id, {{ lib.text(given("CategoryCode")) }} as category,
        {{ given("LiftScore") }} as lift_score, {{ given("ExpectedUplift") }}::double as uplift,
        {{ given("Experiment") }}::varchar as experiment, {{ given("Arm") }}::varchar as arm
    from {{ rows }}
    where {{ lib.flag(given("Contact")) }} is distinct from 0
),
allowed as (
    select * from asked anti join {{ suppressed }} using (customer_id)
    where customer_id is not null
    qualify row_number() over (partition by customer_id, category order by _row) = 1
),
capped as (
    select * from allowed
    {% if most %}qualify row_number() over (partition by customer_id order by lift_score desc, _row) <= {{ most | literal }}{% endif %}
),
policy as (
    select customer_id, experiment, baseline + s.uplift as chance
    from _liftdb.uplift_contacts join _liftdb.uplift_scores s using (experiment, arm, customer_id)
    where baseline between 0 and 1
)
select _row, m.customer_id, m.category, m.arm,
    {{ lib.uniform("m.customer_id", seed ~ ":list:" ~ period.first_day) }} < {{ holdout | literal }} as held_out,
    coalesce(s.Probability + coalesce(m.uplift, 0), p.chance) as raw_chance,
    case when raw_chance < 0 then 0 when raw_chance > 1 then 1 else raw_chance end as expected
from capped m
    left join CustomerScores s on s.CustomerId = m.customer_id and s.CategoryCode = m.category
    left join policy p on p.customer_id = m.customer_id and p.experiment = m.experiment
{% endmacro %}

{# The query's rows, the members, those of them that the scores know, and a category that is not scored. #}
{% macro counts(rows, members, tables, period) %}
select (select count(*) from {{ rows }}), count(*), count(*) filter (customer_id in (select CustomerId from CustomerScores)),
    min(category) filter (category not in (select category from {{ tables }}.segments where period = {{ period.first_day | literal }}))
from {{ members }}
{% endmacro %}

{# How many ids there are to suppress, how many of them are known, and one that is a member's but for its spelling. #}
{% macro suppression(suppressed, members, rows, customer) %}
{% macro loosely(id) %}lower(ltrim({{ id }}, {{ "0'" | literal }})){% endmacro %}
with known as (
    select CustomerId as customer_id from CustomerScores
    union all select customer_id from _liftdb.uplift_scores
    union all select {{ lib.text(customer | ident) }} from {{ rows }}
),
ids as (select customer_id, exists (from known k where k.customer_id = i.customer_id) as is_known from {{ suppressed }} i)
select count(*), count(*) filter (is_known), (
    select min([i.customer_id, m.customer_id])
    from ids i join {{ members }} m on {{ loosely("i.customer_id") }} = {{ loosely("m.customer_id") }}
    where not is_known
)
from ids
{% endmacro %}

{# Whether the stored list of this name has other members. #}
{% macro differ(name, members) %}
with stored as (select customer_id, category, held_out from _liftdb.list_members where list = {{ name | literal }}),
chosen as (select customer_id, category, held_out from {{ members }})
select exists ((from stored except from chosen) union all (from chosen except from stored))
{% endmacro %}

{% macro save(name, members) %}
insert into _liftdb.list_members by name
select {{ name | literal }} as list, customer_id, category, held_out, expected, arm from {{ members }} order by _row
{% endmacro %}

{% macro to_contact(rows, members) %}
select q.* exclude (_row) from {{ rows }} q join {{ members }} m using (_row) where not m.held_out order by m._row
{% endmacro %}
