-- One row if scores are published: their age.
select Period, DataThrough, CheckedThrough, StaleAfter, IsStale from Status where Period is not null
