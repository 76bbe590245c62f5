{# How much each customer will spend on the category. purchase.sql explains each name. #}
{% from "lib/features.sql" import features as shared %}

{% set if_bought, if_not_bought = 1, 0 %}
{% set is_amount = true %}
{% set checks_per_lift = 1 %}
{% set meaning = "What the customer spent on the category in the period" %}
{% set promise = "spend, as a group, about L times the average" %}

{# A basket is the spend in a week with a purchase. The pair's own leans on what the category and the customer's
   other baskets suggest, with the weight of one week. One line counts for at most twice the rest plus ten usual baskets. #}
{% set weeks = "bit_count(p.weeks)::float" %}
{% set rest = "(p.year_spend - p.largest)" %}
{% set trimmed = "(" ~ rest ~ " + least(p.largest, 2 * " ~ rest ~ " + 10 * exp(k.basket)))" %}
{% set own = "case when p.year_spend > 0 then ln(" ~ trimmed ~ " / " ~ weeks ~ ") end" %}
{% set own_weeks = "case when p.year_spend > 0 then " ~ weeks ~ " else 0 end" %}
{% set level = "(c.baskets / 1000 - c.basket_count * k.shop_basket) / (c.basket_count + 3)" %}
{% set recent = "ln(10 * p.spend / greatest(p.slow, 1) * p.year_purchases / p.year_spend)" %}
{% set features = {
    "CategoryBasket": ["k.basket", "The log of the usual spend on the category, in a week with a purchase of it."],
    "CustomerBasket": [level, "The log of the customer's such spend in all categories, against the usual."],
    "OwnBasket": [own, "The log of the customer's such spend on the category, over the last 63 weeks."],
    "Basket": ["(coalesce(" ~ own ~ ", 0) * " ~ own_weeks ~ " + k.basket + " ~ level ~ " / 2) / (" ~ own_weeks ~ " + 1)",
               "OwnBasket leaning on the other two. The model of the amount starts from this."],
    "RecentBasket": ["case when p.spend > 0 and p.year_spend > 0 then least(greatest(" ~ recent ~ ", -2), 2) else 0 end",
                     "The log of the recent spend for each purchase of the category, against the same over 63 weeks."],
    "HabitWeeks": ["ln(1 + exp(" ~ shared.Habit[0] ~ "))", "Habit on a scale that starts at 0."],
    "Momentum": ["ln((1 + " ~ shared.PurchasesFast[0] ~ ") / (1 + " ~ shared.PurchasesSlow[0] ~ " / 4))",
                 "The log of the last month's purchases of the category, against those of a usual month."],
} %}
{% set amount_line = ["Basket", "RecentBasket", "HabitWeeks", "Momentum"] %}

{% macro audience(setup) %}{% endmacro %}
{% set past_audience = "" %}

{# The spread of the amounts is in the size of an event. #}
{% macro dispersion(share, fraction, event_rate) %}1{% endmacro %}
