-- One row per model that a refresh trained. `recipe` is the setup that it belongs to, as JSON.
-- One that `is_outdated` is from format 3 or before, and scores no more periods.
create table {{ tables }}.score_versions (
    version integer not null, period date not null, recipe varchar not null, reason varchar not null,
    trained_on date[] not null, validated_on date not null, status varchar not null,
    auc double, counting_auc double, incumbent integer, incumbent_auc double, is_outdated boolean default false
);

-- One row per model version, period it did not train on, segment and step down the ranking. A step holds one
-- customer at the head and then about 1% of those above it; ties are never split. Splines are fitted to these.
-- `total` and `squares` sum the outcomes and their squares. None of them counts what contacts added.
create table {{ tables }}.evidence (
    version integer, period date, market varchar, category varchar, position integer,
    customers bigint, conversions double, lowest_score double, highest_score double, total double, squares double
);

-- One row per curve and point. The corners alone define the spline. A labelled table's curve has no period.
create table {{ tables }}.curves (
    curve varchar, period date, market varchar, category varchar,
    fraction double, lift double, spline double, is_corner boolean
);
