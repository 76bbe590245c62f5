-- One row per offer and category that a holdout has measured, for all kinds of customer. The best is first.
select coalesce(Offer, 'Lists with no named offer') || coalesce(' in category ' || CategoryCode, '') as Name,
    Offer, CategoryCode as Category, Increase, Low, High, Finding, Lists, Contacted, HeldOut
from OfferEffects where Kind = 'all' and Lists > 0
order by Increase desc, Offer, CategoryCode
