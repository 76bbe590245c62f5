{% import "lib/findings.sql" as findings %}
create or replace view OfferEffects as
select offer as Offer, category as CategoryCode, kind as Kind, exp(log_ratio) - 1 as Increase,
    exp(log_ratio - {{ lib.z95 }} * log_ratio_error) - 1 as Low,
    exp(log_ratio + {{ lib.z95 }} * log_ratio_error) - 1 as High,
    lists as Lists, contacted as Contacted, held_out as HeldOut,
    case when lists = 0 then 'not measured yet'
        else {{ findings.of_interval("Low", "High", "'raises buying'", "'lowers buying'", "'no clear effect'") }}
    end as Finding
from _liftdb.offer_effects;

{{ lib.comments("OfferEffects",
    "One row per offer, category and kind of customer, and one for all kinds: what the holdouts so far say of it.", {
    "Offer": "The name of a plan's offer or a list's arm. NULL stands for all lists that have no such name.",
    "CategoryCode": "The category whose purchase counts. NULL means any.",
    "Kind": "never bought, occasional, regular, or all. A regular has bought the category more often than its median "
        ~ "buyer. The row for all averages over those who were contacted.",
    "Increase": "The best estimate of its effect, as of the latest list: 0.2 means buying 20% more often.",
    "Low": "The low end of its 95% interval.",
    "High": "The high end of its 95% interval.",
    "Lists": "The lists and plans that give evidence. With none, Increase comes from the other kinds and offers.",
    "Contacted": "The customers whom those lists contacted with it, counted once for each list.",
    "HeldOut": "The held-out customers that they are compared with.",
    "Finding": "By the interval: raises buying, lowers buying, or no clear effect. With no Lists, not measured yet.",
}) }}
