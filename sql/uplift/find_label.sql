-- The label as typed or, failing that, the only one that means the same: No, no, false, 0 and 0.0 all do.
with labels as (
    select unnest({{ labels | literal }}::varchar[]) as label, {{ lib.text(wanted | literal) }} as wanted
),
alike as (
    select label, wanted from labels
    where lower(trim(label)) = lower(trim(wanted)) or {{ lib.flag("label") }} = {{ lib.flag("wanted") }}
        or {{ lib.outcome("label") }} = try_cast(wanted as double)
)
select label from alike qualify label = wanted or count(*) over () = 1
