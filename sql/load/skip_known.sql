{% set digest = "hash(" ~ (columns | map("ident") | join(", ")) ~ ")" %}
-- Drop each incoming file whose every row is already stored, at least as many times as the file has it.
-- Rows are compared rather than files, so this holds for a file saved again, and not for rows since deleted.
delete from {{ incoming }}
where {{ file }} in (
    with arriving as (
        select {{ file }} as file, {{ digest }} as digest, count(*) as copies from {{ incoming }} group by all
    ),
    stored as (
        select digest, count(*) as copies
        from (select {{ digest }} as digest from {{ table }}) semi join arriving using (digest)
        group by digest
    )
    select file
    from arriving left join stored using (digest)
    group by file
    having bool_and(coalesce(stored.copies, 0) >= arriving.copies)
)
