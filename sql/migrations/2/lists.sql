-- The lists of format 1 belong to a month of the default set.
alter table _liftdb.lists rename month to period;
alter table _liftdb.lists add score_set varchar;
alter table _liftdb.lists add every varchar;
alter table _liftdb.lists add last_day date;
alter table _liftdb.lists add doubt varchar;
update _liftdb.lists set score_set = 'main', every = 'month', last_day = last_day(period);
alter table _liftdb.list_results drop month;
{% for table, column in [("lists", "at_least bigint"), ("lists", "at_worst bigint"), ("lists", "expected_spend double"),
    ("lists", "least_spend double"), ("list_members", "spend double"), ("list_results", "spend double")] -%}
alter table _liftdb.{{ table }} add {{ column }};
{% endfor %}

-- The do-not-contact list: one row per person, as digests of the two forms of their id in lib/ids.sql.
create table _liftdb.suppressed (person_digest varchar not null, resemblance_digest varchar not null);
