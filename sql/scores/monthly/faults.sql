-- The first thing wrong with the table, as a sentence.
select fault from (
    select case
        when month is null then 'A row has no month, or one that is neither a date nor like 2025-06.'
        when customer_id is null or category is null then format('A row of {} has no customer or no category.', month)
        when outcome is null and given_outcome is not null
            then format('Outcome must be 0/1, true/false, yes/no or empty, not ''{}''.', given_outcome)
        {% if setup.kind == "scores" -%}
        when not coalesce(isfinite(inputs.RawScore), false)
            then format('Customer ''{}'' has an empty or infinite RawScore for ''{}'' in {}.', customer_id, category, month)
        {% endif -%}
        end as fault
    from _liftdb_monthly
    union all
    select format('Customer ''{}'' has {} rows for ''{}'' in {}. Keep one.', customer_id, count(*), category, month)
    from _liftdb_monthly group by month, customer_id, category having count(*) > 1
)
where fault is not null order by fault limit 1
