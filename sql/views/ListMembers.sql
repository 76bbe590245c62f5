create or replace view ListMembers as
select list as List, customer_id as CustomerId, category as CategoryCode, held_out as HeldOut,
    month as Month, expected as Probability, converted as Outcome, arm as Arm
from _liftdb.list_members join _liftdb.lists using (list);

{{ lib.comments("ListMembers", "One row per list, customer and category, as frozen when the list was made.", {
    "List": "The list's name.",
    "CustomerId": "The customer, as text.",
    "CategoryCode": "The category that they were listed for. NULL means any.",
    "HeldOut": "Whether they were drawn for the holdout, and so left out of the exported file.",
    "Month": "The first day of the month whose purchases count.",
    "Probability": "Their expected chance of converting.",
    "Outcome": "1 if they converted, 0 if not, NULL until the month is checked.",
    "Arm": "The arm that an uplift policy chose for them, if the query had that column.",
}) }}
