{# The features of a customer (c), a category in their market (k) and the pair (p): name, SQL and meaning.
   Dividing by `seen` keeps a faded count level while the history is still short, so that it means the same in
   the periods trained on and in the period scored. #}
{% set seen = "(1 - exp(-k.history_days / 120))::float" %}
{% set weeks_bought = "coalesce(bit_count(p.weeks), 0)::float" %}
{# Taste is the weeks in which the customer bought the category, over the weeks usual for someone so active. Both
   gain a prior count that is small for a rare category, where one purchase says more. #}
{% set usual = "(k.share * c.category_weeks)" %}
{% set prior = "(1.05::float - 1 / (1 + " ~ usual ~ "))" %}
{% set taste = "(" ~ weeks_bought ~ " + " ~ prior ~ ") / (" ~ usual ~ " + " ~ prior ~ ")" %}
{% set expected = "k.share * c.recent_weeks / 100 / " ~ seen %}
{# Affinity is how strongly the customer's other purchases say that they buy the category, over the average customer's
   strength: see udfs/scores/affinity.py. It grows with their activity elsewhere, to about this power. #}
{% set strength = "(10 * sqrt(coalesce(p.recent_weeks, 0)))::integer" %}
{% set predicted = "list_dot_product(c.tastes, k.appeals) - k.own_appeal * " ~ strength %}
{% set affinity = "case when k.own_appeal is not null then ln(greatest(" ~ predicted ~ ", 0) + 0.1::float) end" %}
{% set activity_power = "0.7::float" %}
{% set elsewhere = "ln((c.recent_weeks - coalesce(p.recent_weeks, 0))::float / k.other_weeks + 0.1::float)" %}
{% set features = {
    "Purchases": ["coalesce(p.purchases, 0)", "The customer's purchases of the category so far."],
    "DaysSincePurchase": ["p.last_age", "Days since the last of them."],
    "PurchasesFast": ["coalesce(p.fast, 0)::float / 1000", "Those purchases, fading over 30 days."],
    "PurchasesSlow": ["coalesce(p.slow, 0)::float / 1000 / " ~ seen, "Those purchases, fading over 120 days."],
    "RecentWeeks": ["coalesce(p.recent_weeks, 0)::float / 100 / " ~ seen, "Weeks with such a purchase, older ones counting less."],
    "WeekRate": [weeks_bought ~ " / least(k.history_days / 7, 63)::float", "The share of the last 63 weeks with such a purchase."],
    "WeekShare": [weeks_bought ~ " / nullif(bit_count(c.weeks), 0)", "The same as a share of the weeks the customer shopped."],
    "SpendShare": ["coalesce(p.spend, 0)::float / nullif(c.spend, 0)", "The category's share of the customer's recent spend."],
    "Overdue": ["p.last_age * (" ~ weeks_bought ~ " - 1) / nullif(p.first_age - p.last_age, 0)", "DaysSincePurchase over the usual gap."],
    "DaysSinceVisit": ["c.last_age", "Days since the customer bought anything."],
    "Tenure": ["c.first_age::float / k.history_days", "The share of the history since the customer's first purchase."],
    "VisitRate": ["bit_count(c.weeks)::float / least((c.first_age + 6) // 7, 63)", "The share of weeks since then in which they shopped."],
    "ActivityFast": ["c.fast::float / 1000", "All the customer's purchases, fading over 30 days."],
    "ActivitySlow": ["c.slow::float / 1000 / " ~ seen, "All the customer's purchases, fading over 120 days."],
    "ActivityTrend": ["c.fast::float * " ~ seen ~ " / nullif(c.slow, 0)", "ActivityFast over ActivitySlow."],
    "Spend": ["c.spend::float / 100 / " ~ seen, "All the customer's spend, fading over 120 days."],
    "Variety": ["100 * c.categories::float / nullif(c.recent_weeks, 0)", "Categories bought, over the weeks they were bought in."],
    "CategoryRate28": ["k.rate_28", "The share of the market that bought the category in the last 28 days."],
    "CategoryRate91": ["k.rate_91", "The same for 91 days."],
    "CategoryRepeat": ["k.repeat_rate", "The share of its buyers in the 28 days before those who bought it again."],
    "CategoryTrend": ["k.trend", "The category's recent growth, against the shop's."],
    "CategoryLoyalty": ["k.loyalty", "Weeks bought per buyer, against the average category."],
    "ExpectedWeeks": [expected, "RecentWeeks for a customer this active with average tastes."],
    "Habit": ["ln(coalesce(" ~ taste ~ " * " ~ expected ~ ", 0) + 0.0001::float)",
              "The log of ExpectedWeeks times the customer's own taste. The model starts from this."],
    "OverallAffinity": [affinity, "The log of how strongly the customer's other purchases point to the category, against the average."],
    "RelativeAffinity": [affinity ~ " - " ~ activity_power ~ " * " ~ elsewhere, "The same against a customer as active in other categories."],
} %}

{# Every customer beside every category of their market, or just the pairs `among` some. #}
{% macro every_pair(customers, categories, pairs, among=none) -%}
{% if among %}{{ among }} chosen join {{ customers }} c on c.customer_id = chosen.customer_id{% else %}{{ customers }} c{% endif %}
    join {{ categories }} k on k.market = c.market{% if among %} and k.category = chosen.category{% endif %}
    left join {{ pairs }} p on p.customer_id = c.customer_id and p.category = k.category
{%- endmacro %}
