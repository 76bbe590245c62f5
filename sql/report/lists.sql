-- The lists whose outcomes are in, newest first, then those still waiting. Each drawn arm stands as a list.
select List || coalesce(': ' || Arm, '') as List, coalesce(Days || ' days from ' || Sent, strftime(Month, '%Y-%m')) as Month,
    Contacted, HeldOut, ExpectedConversions, ActualConversions,
    HoldoutConversions, {{ lib.ratio("ExpectedConversions", "Contacted") }} as ExpectedRate, ContactedRate, HoldoutRate,
    Effect, Low, High, PValue, RevenueEffect, RevenueLow, RevenueHigh, Note as Caution
from ListResults r
order by ActualConversions is null, coalesce(Sent, r.Month) desc, r.List, Arm
