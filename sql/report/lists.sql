-- The lists whose outcomes are in, newest first, then those still waiting.
select List, strftime(Month, '%Y-%m') as Month, Contacted, HeldOut, ExpectedConversions, ActualConversions,
    HoldoutConversions, {{ lib.ratio("ExpectedConversions", "Contacted") }} as ExpectedRate, ContactedRate, HoldoutRate,
    Effect, Low, High, PValue, Note as Caution
from ListResults
order by ActualConversions is null, Month desc, List
