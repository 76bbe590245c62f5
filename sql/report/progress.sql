-- One row per running list that is not in doubt, arm and day.
select List, Arm, strftime(Day, '%d %b') as Day, Days, Effect, Low, High, Standing, Days = max(Days) over (partition by List) as IsLatest
from ListProgress p where Standing != 'in doubt'
order by List, Arm, p.Day
