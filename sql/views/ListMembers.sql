{% import "lib/suppression.sql" as suppression %}
{% from "lib/lists.sql" import is_barred %}
create or replace view ListMembers as
select list as List, customer_id as CustomerId, category as CategoryCode, held_out as HeldOut,
    date_trunc('month', period)::date as Month, expected as Probability, converted as Outcome, coalesce(offer, arm) as Arm,
    period as Period, score_set as ScoreSet, {{ suppression.shown("customer_id", score_set.session) }} as Suppressed,
    coalesce(sent, period) as Sent,
    not held_out and not has_dropped_out and not {{ is_barred("customer_id", score_set.session) }} as MayContact
from _liftdb.list_members join _liftdb.lists using (list);

{{ lib.comments("ListMembers", "One row per list, customer and category, as frozen when the list was made.", {
    "List": "The list's name.",
    "CustomerId": "The customer, as text.",
    "CategoryCode": "The category that they were listed for. NULL means any.",
    "HeldOut": "Whether they were drawn for the holdout, and so left out of the exported file.",
    "Month": "The first day of the month in which Period starts.",
    "Probability": "Their expected chance of converting, in the days that count.",
    "Outcome": "1 if they converted, 0 if not, NULL until the outcomes are in.",
    "Arm": "The arm drawn for them with --arm, or the one that an uplift policy chose. In a plan, the offer, for the held out too.",
    "Period": "The first day of the week, month or quarter that the scores were for.",
    "ScoreSet": "The score set whose outcomes measure the list. NULL once that set is dropped.",
    "Suppressed": suppression.meaning,
    "Sent": "The day of the send. For a list without one, the first day of its Period.",
    "MayContact": "Whether they belong in the list's file today: they are not held out, suppressed or in the control "
        ~ "group, and have not dropped out when its command ran again.",
}) }}
