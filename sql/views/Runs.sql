create or replace view Runs as
select run as Run, command as Command, subject as Subject, started as Started, ended as Ended,
    date_diff('millisecond', started, ended) / 1000 as Seconds,
    case when error is null then 'ok' else 'failed' end as Result, error as Message
from _liftdb.runs;

{{ lib.comments("Runs", "One row per command that wrote to the warehouse, or failed to.", {
    "Run": "Counts up from 1.",
    "Command": "The command's name.",
    "Subject": "The table, experiment, list or month that it worked on.",
    "Started": "When it started, in UTC.",
    "Ended": "When its work ended, in UTC.",
    "Seconds": "The time between the two.",
    "Result": "ok or failed. A failed command changed nothing else.",
    "Message": "Why it failed.",
}) }}
