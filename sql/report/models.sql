{% from "lib/report.sql" import model_label -%}
select Experiment, Arm, {{ model_label }} as Model,
    GainOverRandom, Autoc, AutocLow, AutocHigh, PValue, CalibrationError
from UpliftModels
order by Experiment, Arm, Chosen desc, Model
