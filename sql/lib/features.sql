{# The features of a customer (c), a category in their market (k) and the pair (p): name, SQL and meaning. What depends
   on one of the three alone is worked out before they are joined: see `every_pair`.
   Dividing by `seen` keeps a faded count level while the history is still short, so that it means the same in
   the periods trained on and in the period scored. #}
{% set seen = "k.seen" %}
{% set weeks_bought, weeks_lately = "coalesce(p.weeks_bought, 0)", "coalesce(p.weeks_lately, 0)" %}
{# Taste is the weeks in which the customer bought the category, over the weeks usual for someone so active. Both
   gain a prior count that is small for a rare category, where one purchase says more. #}
{% set usual = "(k.share * c.all_weeks)" %}
{% set prior = "(1.05::float - 1 / (1 + " ~ usual ~ "))" %}
{% set taste = "(" ~ weeks_bought ~ " + " ~ prior ~ ") / (" ~ usual ~ " + " ~ prior ~ ")" %}
{% set expected = "k.share * c.weeks_lately / 100 / " ~ seen %}
{# Affinity is how strongly the customer's other purchases say that they buy the category, over the average customer's
   strength: see udfs/scores/affinity.py. It grows with their activity elsewhere, to about this power. #}
{% set strength = "(10 * sqrt(coalesce(p.recent_weeks, 0)))::integer" %}
{% set predicted = "list_dot_product(c.tastes, k.appeals) - k.own_appeal * coalesce(p.strength, 0)" %}
{% set affinity = "(ln(greatest(" ~ predicted ~ ", 0) + 0.1::float) + k.has_appeal)" %}
{% set activity_power = "0.7::float" %}
{% set elsewhere = "ln((c.weeks_lately - " ~ weeks_lately ~ ") / k.other_weeks + 0.1::float)" %}
{% set features = {
    "Purchases": ["coalesce(p.purchases, 0)", "The customer's purchases of the category so far."],
    "DaysSincePurchase": ["p.last_age", "Days since the last of them."],
    "PurchasesFast": ["coalesce(p.purchases_fast, 0)", "Those purchases, fading over 30 days."],
    "PurchasesSlow": ["coalesce(p.purchases_slow, 0) / " ~ seen, "Those purchases, fading over 120 days."],
    "RecentWeeks": [weeks_lately ~ " / 100 / " ~ seen,
        "Weeks with such a purchase, older ones counting less."],
    "WeekRate": [weeks_bought ~ " / k.weeks_known", "The share of the last 63 weeks with such a purchase."],
    "WeekShare": [weeks_bought ~ " / c.weeks_shopped", "The same as a share of the weeks the customer shopped."],
    "SpendShare": ["coalesce(p.spent, 0) / c.spent", "The category's share of the customer's recent spend."],
    "Overdue": ["p.overdue", "DaysSincePurchase over the usual gap."],
    "DaysSinceVisit": ["c.days_away", "Days since the customer bought anything."],
    "Tenure": ["c.tenure", "The share of the history since the customer's first purchase."],
    "VisitRate": ["c.visit_rate", "The share of weeks since then in which they shopped."],
    "ActivityFast": ["c.activity_fast", "All the customer's purchases, fading over 30 days."],
    "ActivitySlow": ["c.activity_slow", "All the customer's purchases, fading over 120 days."],
    "ActivityTrend": ["c.activity_trend", "ActivityFast over ActivitySlow."],
    "Spend": ["c.spend_lately", "All the customer's spend, fading over 120 days."],
    "Variety": ["c.variety", "Categories bought, over the weeks they were bought in."],
    "CategoryRate28": ["k.rate_28", "The share of the market that bought the category in the last 28 days."],
    "CategoryRate91": ["k.rate_91", "The same for 91 days."],
    "CategoryRepeat": ["k.repeat_rate", "The share of its buyers in the 28 days before those who bought it again."],
    "CategoryTrend": ["k.trend", "The category's recent growth, against the shop's."],
    "CategoryLoyalty": ["k.loyalty", "Weeks bought per buyer, against the average category."],
    "ExpectedWeeks": [expected, "RecentWeeks for a customer this active with average tastes."],
    "Habit": ["ln(coalesce(" ~ taste ~ " * " ~ expected ~ ", 0) + 0.0001::float)",
        "The log of ExpectedWeeks times the customer's own taste. The model starts from this."],
    "OverallAffinity": [affinity,
        "The log of how strongly the customer's other purchases point to the category, against the average."],
    "RelativeAffinity": [affinity ~ " - " ~ activity_power ~ " * " ~ elsewhere,
        "The same against a customer as active in other categories."],
} %}

{% macro of_categories(categories, has_appeals=false) -%}
(
    select *, (1 - exp(-history_days / 120))::float as seen, least(history_days / 7, 63)::float as weeks_known
        {%- if has_appeals %}, 0 * own_appeal as has_appeal{% endif %}  {# It is 0 or NULL. #}
    from {{ categories }}
)
{%- endmacro %}

{% macro of_customers(customers, categories) -%}
(
    select own.*, last_age::float as days_away, first_age::float / history_days as tenure,
        nullif(bit_count(weeks), 0)::float as weeks_shopped, nullif(spend, 0)::float as spent,
        category_weeks::float as all_weeks, recent_weeks::float as weeks_lately,
        bit_count(weeks)::float / least((first_age + 6) // 7, 63) as visit_rate,
        fast::float / 1000 as activity_fast, slow::float / 1000 / seen as activity_slow,
        fast::float * seen / nullif(slow, 0) as activity_trend, spend::float / 100 / seen as spend_lately,
        100 * categories::float / nullif(recent_weeks, 0) as variety
    from {{ customers }} own
        cross join (select max(history_days) as history_days, max(seen) as seen from {{ of_categories(categories) }})
)
{%- endmacro %}

{% macro of_pairs(pairs) -%}
(
    select *, bit_count(weeks)::float as weeks_bought, recent_weeks::float as weeks_lately, spend::float as spent,
        fast::float / 1000 as purchases_fast, slow::float / 1000 as purchases_slow, {{ strength }}::float as strength,
        last_age * (weeks_bought - 1) / nullif(first_age - last_age, 0) as overdue
    from {{ pairs }} p
)
{%- endmacro %}

{# Every customer beside every category of their market, or just the pairs `among` some. #}
{% macro every_pair(customers, categories, pairs, among=none, has_appeals=true, has_markets=true) -%}
{% if among %}{{ among }} chosen join {% endif %}{{ of_customers(customers, categories) }} c
    {%- if among %} on c.customer = chosen.customer{% endif %}
    {% if among or has_markets -%}
    join {{ of_categories(categories, has_appeals) }} k on k.market = c.market
        {%- if among %} and k.category = chosen.category{% endif %}
    {%- else -%}
    {#- A cross join does not copy a category's values to each row. #}
    cross join {{ of_categories(categories, has_appeals) }} k
    {%- endif %}
    left join {{ of_pairs(pairs) }} p on p.customer = c.customer and p.category_number = k.category_number
{%- endmacro %}
