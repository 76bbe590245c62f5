-- Each control group's latest result, as the view has it. The newest group is first.
from ControlResults where TotalLow is not null
qualify Through = max(Through) over (partition by Since) order by Since desc
