-- One row per published month. Version 0 stands for the user's own raw scores. `checked_volume` is how much
-- data the month had when it was checked: more means late data.
create table _liftdb.score_months (
    month date not null, version integer not null, audience varchar not null,
    published_at timestamp not null, data_through date, checked_volume bigint
);
