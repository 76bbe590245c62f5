{# An arm's and control's rows, as lib/effects.sql reads them, under each reading of a column that marks no control. #}
{% import "uplift/outcomes.sql" as outcomes %}

{# Those with the `column`'s value in the sampled row `like`, in the strata that still have both arms. #}
{% macro unmarked(campaign, arm, sample, column, like) %}
select {{ outcomes.design(campaign, arm, "__cluster") }}, __outcome as response
from {{ campaign.rows }}
where {{ outcomes.side(campaign, arm) }} is not null
    and {{ column | ident }} is not distinct from (select {{ column | ident }} from {{ sample.rows }} where __position = {{ like }})
qualify count(distinct __arm) over (partition by __stratum) = 2
{% endmacro %}

{# Those of a sample whose chances were estimated. #}
{% macro weighted(sample, arm) %}
select {{ outcomes.design(sample.campaign, arm, "__unit") }}, __outcome as response
from {{ sample.rows }} where {{ outcomes.side(sample.campaign, arm) }} is not null
{% endmacro %}
