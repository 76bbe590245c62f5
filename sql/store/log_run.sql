insert into _liftdb.runs
select coalesce(max(run), 0) + 1, {{ command | literal }}, {{ subject | literal }},
    {{ started | literal }}, {{ ended | literal }}, {{ error | literal }}
from _liftdb.runs
