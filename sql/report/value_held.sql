{% from "lib/report.sql" import fewest_customers %}
-- The tenths of the valuation that has been checked for longest. Of several such, it is the newest.
select strftime(Period, '%-d %B %Y') as Since, Tenth, Months, Customers, Expected, Actual, Verdict
from ValueChecks where Months > 0
qualify rank() over (order by Months desc, Period desc) = 1
    and min(Customers) over (partition by Period) >= {{ fewest_customers }}
order by Tenth
