insert into _liftdb.runs by name
select coalesce(max(run), 0) + 1 as run, {{ command | literal }} as command, {{ subject | literal }} as subject,
    {{ started | literal }} as started, {{ ended | literal }} as ended, {{ error | literal }} as error
from _liftdb.runs
