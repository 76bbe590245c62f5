-- One row per model version, month it did not train on, segment and step down the ranking. A step holds one
-- customer at the head and then about 1% of those above it; ties are never split. Splines are fitted to these.
create table _liftdb.evidence (
    version integer, month date, market varchar, category varchar, position integer,
    customers bigint, conversions bigint, lowest_score double, highest_score double
);
