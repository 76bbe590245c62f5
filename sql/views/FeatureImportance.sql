create or replace view FeatureImportance as
select model as Model, feature as Feature, gain as Gain,
    {{ lib.ratio("gain", "sum(gain) over (partition by model)") }} as Share
from _liftdb.feature_gains;

{{ lib.comments("FeatureImportance", "One row per stored model and feature.", {
    "Model": "The model's name, as in Models.",
    "Feature": "The feature's name.",
    "Gain": "How much of the model's prediction the feature explains. For uplift, that is the effect itself.",
    "Share": "The feature's share of the model's total gain.",
}) }}
