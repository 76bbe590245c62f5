-- The query's rows that go on the list, and each customer's arm. The draw depends on the month, so that the same
-- people are not held out for ever, and not on the list, so that one month's lists share their holdout.
create or replace table _scratch.members as
with asked as (
    select _row, {{ lib.text(customer | ident) }} as customer_id,
        {{ lib.text(category | ident) if category else "null::varchar" }} as category,
        {{ lift_score | ident if lift_score else "null" }} as lift_score,
        {{ uplift | ident if uplift else "null" }}::double as uplift,
        {{ experiment | ident if experiment else "null" }}::varchar as experiment,
        {{ arm | ident if arm else "null" }}::varchar as arm
    from _scratch.query
    {% if contact %}where {{ lib.flag(contact | ident) }} is distinct from 0{% endif %}
),
allowed as (
    select * from asked anti join _scratch.ids using (customer_id)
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
select _row, m.customer_id, m.category, m.arm, {{ lib.uniform("m.customer_id", seed ~ ":list:" ~ month) }} < {{ holdout | literal }} as held_out,
    coalesce(s.Probability + coalesce(m.uplift, 0), p.chance) as raw_chance,
    case when raw_chance < 0 then 0 when raw_chance > 1 then 1 else raw_chance end as expected
from capped m
    left join CustomerScores s on s.CustomerId = m.customer_id and s.CategoryCode = m.category
    left join policy p on p.customer_id = m.customer_id and p.experiment = m.experiment;

select (select count(*) from _scratch.query), count(*),
    count(*) filter (customer_id in (select CustomerId from CustomerScores)),
    min(category) filter (category not in (select category from _liftdb.segments where month = {{ month | literal }}))
from _scratch.members;
