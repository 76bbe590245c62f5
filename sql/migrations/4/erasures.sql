-- One row per erased person, as the digest of their id in lib/ids.sql, with the last day on which they were erased.
create table _liftdb.erasures (person_digest varchar not null, erased_on date not null);
