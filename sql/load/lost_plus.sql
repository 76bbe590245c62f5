-- An incoming id with a leading +, which the table holds as a number without it.
select min({{ column | ident }}) from {{ incoming }}
where starts_with({{ column | ident }}, '+')
    and try_cast(regexp_replace({{ column | ident }}, '\pZ', '', 'g') as bigint)
        in (select {{ column | ident }} from {{ table }})
