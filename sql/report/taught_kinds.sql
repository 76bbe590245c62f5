-- The same for each kind of customer that has been sent the offer.
select Name, e.Increase, e.Low, e.High,
    case Kind when 'never bought' then 'Never bought the category' when 'occasional' then 'Occasional buyers'
        else 'Regular buyers' end as Who
from OfferEffects e join ({% include "report/taught.sql" %}) t
    on e.Offer is not distinct from t.Offer and e.CategoryCode is not distinct from t.Category
where Kind != 'all' and e.Lists > 0
order by Name, Kind
