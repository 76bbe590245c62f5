-- An id that is missing or repeated. Hashes take far less memory than the ids would.
with ids as not materialized (
    from (select {{ lib.text(id | ident) }} as id from {{ rows }}) {% if allow_missing %}where id is not null{% endif %}
),
suspects as (select hash(id) as code from ids group by code having count(*) > 1)
select id, count(*) from ids
where id is null or hash(id) in (select code from suspects)
group by id having id is null or count(*) > 1
order by id nulls first limit 1
