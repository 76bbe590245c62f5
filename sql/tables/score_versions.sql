-- One row per model that a refresh trained. `recipe` is the setup that it belongs to, as JSON.
create table _liftdb.score_versions (
    version integer not null, month date not null, recipe varchar not null, reason varchar not null,
    trained_on date[] not null, validated_on date not null, status varchar not null,
    auc double, counting_auc double, incumbent integer, incumbent_auc double
);
