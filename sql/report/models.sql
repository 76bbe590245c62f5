{% from "lib/report.sql" import model_label -%}
select Experiment, Arm, {{ model_label }} as Model,
    GainOverRandom, Autoc, AutocLow, AutocHigh, CalibrationError,
    case when PValue < 0.001 then 'under 0.001' else printf('%.3f', PValue) end as PValue
from UpliftModels
order by Experiment, Arm, Chosen desc, Model
