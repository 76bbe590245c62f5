insert into _scratch.ids
select trim({{ lib.text(column | ident) }}) from {{ rows }}
{% if header_too %}union all select {{ column | literal }}{% endif %};
