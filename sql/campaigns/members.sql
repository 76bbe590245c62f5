{# From a query's rows to a list's members. #}
{% import "lib/uplift.sql" as uplift %}
{% from "lib/lists.sql" import expected %}
{% from "lib/ids.sql" import person, resemblance %}
{% from "lib/suppression.sql" import is_suppressed %}

{% macro numbered(query) %}
select *, row_number() over () as _row from ({{ query }}
)
{% endmacro %}

{# The experiments that the rows name in `column` or, without one, that scored any of their customers. #}
{% macro experiments(rows, column, id) %}
select experiment, coalesce(is_amount, false), coalesce(ids_are_row_numbers, false), doubt, experiments.caveat
from _liftdb.experiments left join {{ uplift.doubts }} using (experiment)
where experiment in (
    {% if column %}select {{ column | ident }}::varchar from {{ rows }}
    {% else %}select experiment from _liftdb.uplift_scores where customer_id in (select {{ lib.text(id | ident) }} from {{ rows }}){% endif %}
)
order by experiment
{% endmacro %}

{# The rows that go on the list, and each customer's arm. The draw depends on the period, so that the same people are
   not held out for ever, and not on the list, so that one period's lists share their holdout. The offers have a
   draw of their own, which differs between tests of different offers.
   An experiment's predictions add to a member's chance only if they are chances, and not amounts. #}
{% macro choose(rows, columns, suppressed, period, most, holdout, seed, offers, target, length, uplift_is_amount) %}
{% macro given(name) %}{{ columns[name] | ident if columns[name] else "null" }}{% endmacro %}
with asked as (
    select _row, {{ lib.text(given("CustomerId")) }} as customer_id, {{ lib.text(given("CategoryCode")) }} as category,
        {{ given("LiftScore") }} as lift_score, {{ "null" if uplift_is_amount else given("ExpectedUplift") }}::double as uplift,
        {{ given("Experiment") }}::varchar as experiment, {{ given("Arm") }}::varchar as arm
    from {{ rows }}
    where {{ lib.flag(given("Contact")) }} is distinct from 0
),
allowed as (
    select * from asked anti join {{ suppressed }} s on s.person = {{ person("asked.customer_id") }}
    where customer_id is not null and not {{ is_suppressed("customer_id") }}
    qualify row_number() over (partition by customer_id, category order by _row) = 1
),
capped as (
    select * from allowed
    {% if most %}qualify row_number() over (partition by customer_id order by lift_score desc, _row) <= {{ most | literal }}{% endif %}
),
policy as (
    select customer_id, experiment, baseline + s.uplift as chance
    from _liftdb.uplift_contacts join _liftdb.uplift_scores s using (experiment, arm, customer_id)
        join _liftdb.experiments using (experiment)
    where not is_amount
)
select _row, m.customer_id, m.category, m.arm,
    {{ lib.uniform("m.customer_id", seed ~ ":list:" ~ period.first_day) }} < {{ holdout | literal }} as held_out,
    {% if offers -%}
    case when not held_out then {{ offers | literal }}[
        1 + floor({{ offers | length }} * {{ lib.uniform("m.customer_id", seed ~ ":arm:" ~ period.first_day ~ ":" ~ offers | join(":")) }})::integer
    ] end
    {%- else %}null::varchar{% endif %} as offer,
    s.Probability as probability, case when s.Probability is null then p.chance else m.uplift end as added,
    {{ expected("s.Probability", "added", target | literal, length | literal) }} as expected,
    s.ExpectedOutcome as expected_outcome, s.OwnSpread as own_spread, s.CategorySpread as category_spread, s.ShopSpread as shop_spread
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

{# How many ids there are to suppress, and how many of them are known. Then the pairs of such an id and a member who
   resembles it: where the id is nobody's, and where it is another customer's. #}
{% macro suppression(suppressed, members, rows, customer) %}
with known as (
    select CustomerId as customer_id from CustomerScores
    union select customer_id from _liftdb.uplift_scores
    union select {{ lib.text(customer | ident) }} from {{ rows }}
),
ids as (select *, person in (select {{ person("customer_id") }} from known where customer_id is not null) as is_known from {{ suppressed }}),
near as (
    select distinct is_known, [i.customer_id, m.customer_id] as pair
    from ids i join {{ members }} m on i.resemblance = {{ resemblance("m.customer_id") }}
)
select count(*), count(*) filter (is_known),
    (select list(pair order by pair) from near where not is_known), (select list(pair order by pair) from near where is_known)
from ids
{% endmacro %}

{# Whether the stored list of this name has other members, apart from those who have been suppressed since. #}
{% macro differ(name, members) %}
with stored as (
    select customer_id, category, held_out, offer from _liftdb.list_members
    where list = {{ name | literal }} and not {{ is_suppressed("customer_id") }}
),
chosen as (select customer_id, category, held_out, offer from {{ members }})
select exists ((from stored except from chosen) union all (from chosen except from stored))
{% endmacro %}

{% macro save(name, members) %}
insert into _liftdb.list_members by name
select {{ name | literal }} as list, * exclude (_row) from {{ members }} order by _row
{% endmacro %}

{% macro to_contact(rows, members, has_offers) %}
select q.* exclude (_row){{ ", m.offer as Arm" if has_offers }} from {{ rows }} q join {{ members }} m using (_row) where not m.held_out order by m._row
{% endmacro %}
