{% import "lib/uplift_comments.sql" as shared -%}
create or replace view UpliftFeatures as
select experiment as Experiment, arm as Arm, feature as Feature, left_out is null as Used, left_out as Reason,
    coalesce(label, feature) as Label
from _liftdb.uplift_features;

{{ lib.comments("UpliftFeatures", "One row per experiment, arm and column that was offered as a feature.", dict(shared.arm,
    Feature="The column's name.",
    Used="Whether the model reads it.",
    Reason="Why it was left out.",
    Label="The feature in plain words, if liftdb made it from the purchases. Otherwise it is the column's name.",
)) }}
