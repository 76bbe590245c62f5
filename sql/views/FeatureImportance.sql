create or replace view FeatureImportance as
select model as Model, feature as Feature, gain as Gain,
    {{ lib.ratio("gain", "sum(gain) over (partition by model)") }} as Share
from _liftdb.feature_gains;

{{ lib.comments("FeatureImportance", "One row per stored model and feature.", {
    "Model": "The model's name, as in Models.",
    "Feature": "The feature's name.",
    "Gain": "The variance of the model's prediction that the feature accounts for: of the log-odds, the log of the spend, or the effect.",
    "Share": "The feature's share of the model's total gain.",
}) }}
