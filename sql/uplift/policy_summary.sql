select Policy, Fraction, Customers, ExpectedProfit, Low, High, Doubt
from (values (1, 'targeted'), (2, 'contact everyone'), (3, 'contact no one')) as policies(place, Policy)
join TargetingPolicy on case place when 1 then Chosen when 2 then Fraction = 1 else Fraction = 0 end
where Experiment = {{ name | literal }}
order by place
