select Experiment, Arm, Label as Feature, Share
from UpliftVerdicts join FeatureImportance on FeatureImportance.Model = StoredModel
    join UpliftFeatures using (Experiment, Arm, Feature)
where Share >= 0.001
qualify row_number() over (partition by Experiment, Arm order by Share desc, Label) <= 12
order by Experiment, Arm, Share desc, Label
