-- The lists of format 1 belong to a month of the default set.
alter table _liftdb.lists rename month to period;
alter table _liftdb.lists add score_set varchar;
alter table _liftdb.lists add every varchar;
alter table _liftdb.lists add last_day date;
alter table _liftdb.lists add doubt varchar;
update _liftdb.lists set score_set = 'main', every = 'month', last_day = last_day(period);
alter table _liftdb.list_results drop month;
{% for table, columns in {
    "lists": ["target varchar", "sent date", "length double", "offers varchar[]", "outcome varchar"],
    "list_members": ["spend double", "offer varchar", "revenue double", "probability double", "added double",
        "expected_outcome double", "own_spread double", "category_spread double", "shop_spread double"],
    "list_results": ["spend double", "offer varchar", "unscored bigint", "at_least bigint", "at_worst bigint",
        "expected_spend double", "least_spend double", "adjusted_effect double", "adjusted_low double",
        "adjusted_high double", "revenue_effect double", "revenue_low double", "revenue_high double"],
}.items() %}{% for column in columns -%}
alter table _liftdb.{{ table }} add {{ column }};
{% endfor %}{% endfor %}
update _liftdb.lists set target = 'purchase', length = 1;
update _liftdb.list_members set probability = expected;

-- The do-not-contact list: one row per person, as digests of the two forms of their id in lib/ids.sql.
create table _liftdb.suppressed (person_digest varchar not null, resemblance_digest varchar not null);
