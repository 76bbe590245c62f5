select Experiment, Arm, Feature, Share
from UpliftVerdicts join FeatureImportance on FeatureImportance.Model = StoredModel
where Share >= 0.001
qualify row_number() over (partition by Experiment, Arm order by Share desc, Feature) <= 12
order by Experiment, Arm, Share desc, Feature
