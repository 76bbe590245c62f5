{# A table without periods, to train on or to score. It is one segment, whose market and category are 'all'. #}

{# Without an id, a row is known by its number, and drawn by what it holds and which copy of that it is, so that row
   order cannot move it between training and testing. #}
{% macro read(rows, features, id, outcome, seed) %}
{% set content = "concat(inputs, given, ':', row_number() over (partition by inputs, given))" %}
with renamed as (
    select {{ lib.text(id | ident) if id else "(row_number() over ())::varchar" }} as customer_id,
        struct_pack({% for name, is_text in features.items() -%}
            {{ name | ident }} := {{ lib.text("r." ~ name | ident) if is_text else "r." ~ name | ident ~ "::double" }}{{ ", " if not loop.last }}
        {%- endfor %}) as inputs,
        {{ lib.text("r." ~ outcome | ident) if outcome else "null::varchar" }} as given
    from {{ rows }} r
)
select *, {{ lib.flag("given") }} as label,
    {{ lib.uniform("customer_id" if id else content, seed) if outcome else 0 }} as draw
from renamed
{% endmacro %}

{# The rows, those with a label, and a value that is no label. #}
{% macro counts(rows) %}
select count(*), count(label), min(given) filter (label is null) from {{ rows }}
{% endmacro %}

{% macro sample(rows, below) %}
{% set stopping_share = 0.15 %}
select inputs, label, 1::double as weight, draw < {{ (stopping_share * below) | literal }} as is_stopping
from {{ rows }}
where draw < {{ below | literal }} and label is not null
order by draw, label, inputs
{% endmacro %}

{% macro segments() %}
select 1 as segment, 'all' as market, 'all' as category
{% endmacro %}

{# Every row, or the labelled rows whose draw is in `part`. #}
{% macro candidates(rows, part) %}
select 1 as segment, customer_id as customer, customer_id as place, 'all' as category,
    null::integer as past_purchases, null::date as last_purchase, inputs
from {{ rows }}
{% if part %}where draw >= {{ part[0] | literal }} and draw < {{ part[1] | literal }} and label is not null{% endif %}
{% endmacro %}

{% macro outcomes(rows) %}
select 'all' as category, customer_id as customer, 1 as outcome, null::double as spend,
    null::double as added, null::double as added_spend, null::double as added_error
from {{ rows }} where label = 1
{% endmacro %}

{% macro show_checks(lifts) %}
select min_lift_score::integer as MinLiftScore, customers as Customers, conversions as Conversions, predicted as PredictedLift,
    lift_floor as LiftFloor, actual as ActualLift, actual_low as ActualLow, actual_high as ActualHigh, verdict as Verdict
from {{ lifts }}
where is_distinct
order by min_lift_score
{% endmacro %}

{# Keep the model's curve under its name, and forget what an earlier model of that name scored. #}
{% macro save_curve(tables, name, promises, points) %}
delete from {{ tables }}.table_scores where model = {{ name | literal }};
delete from {{ tables }}.table_curves where model = {{ name | literal }};
delete from {{ tables }}.curves where curve = {{ name | literal }};

insert into {{ tables }}.table_curves by name
select {{ name | literal }} as model, coalesce(min(p.head), 1) as head, min(p.curve_events) as curve_events, min(p.base_rate) as base_rate
from {{ promises }} p;

insert into {{ tables }}.curves by name
select {{ name | literal }} as curve, coalesce(p.fraction, 1) as fraction, coalesce(p.lift, 1) as lift,
    coalesce(p.spline, 1) as spline, coalesce(p.is_corner, true) as is_corner
from (select 1) left join {{ points }} p on true;
{% endmacro %}

{% macro models(tables) %}
select model from {{ tables }}.table_curves order by model
{% endmacro %}

{% macro stored_promise(tables, name) %}
select 'all' as market, 'all' as category, head, curve_events, 1 as event_size, base_rate
from {{ tables }}.table_curves where model = {{ name | literal }}
{% endmacro %}

{# Replace the model's scores, and return how many reach each whole LiftScore. #}
{% macro save_scores(tables, name, scores, promises) %}
delete from {{ tables }}.table_scores where model = {{ name | literal }};
insert into {{ tables }}.table_scores by name
select {{ name | literal }} as model, customer as customer_id, raw_score, probability, rank, reached,
    count(*) over () as size,
    lift_score, lift_floor, (select base_rate from {{ promises }}) as base_rate
from {{ scores }};

select floor(lift_score)::integer as MinLiftScore, max(reached) as Customers,
    min(lift_score) as PredictedLift, arg_min(lift_floor, lift_score) as LiftFloor
from {{ scores }}
group by all order by all;
{% endmacro %}
