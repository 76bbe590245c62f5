{% import "lib/findings.sql" as findings -%}
{% import "lib/uplift_comments.sql" as shared -%}
{# Two groups differ at the one-sided 5% level if they are this share of their intervals' joint width apart. -#}
{% set CLEARLY = 0.42 -%}
{% macro rounded(effect) -%}
case when is_amount then printf('%.3g', {{ effect }}) else printf('%.2g', 100 * {{ effect }}) end::double
{%- endmacro -%}
{% macro size(effect) -%}
case when is_amount then printf('%.4g', {{ effect }}) else printf('%.3g', 100 * {{ effect }}) end
{%- endmacro -%}
{% set unit = "case when is_amount then ' per customer' else ' percentage points' end" -%}
{% macro change(leaf) -%}
printf('%+.10g %s (95%% interval %.10g to %.10g)', {{ rounded(leaf ~ ".actual") }},
    case when is_amount then 'per customer' else 'per 100 customers' end, {{ rounded(leaf ~ ".low") }}, {{ rounded(leaf ~ ".high") }})
{%- endmacro -%}
create or replace view UpliftVerdicts as
with judged as (
    select arms.*, metrics.model, metrics.autoc, metrics.autoc_low, metrics.autoc_high,
        count(*) over (partition by arms.experiment) as arms_tried,
        coalesce(arms.p_value < {{ findings.LEVEL }}, false) and doubt is null as has_effect,
        -- Each arm is one more chance of a false claim, so they share the allowance.
        coalesce(targeting_p_value < 0.025 / arms_tried, false) and doubt is null as helps
    from _liftdb.uplift_arms as arms
    join _liftdb.uplift_metrics as metrics on metrics.experiment = arms.experiment and metrics.arm = arms.arm and chosen
),
found as (
    select judged.*, case when doubt is not null then 'in doubt' else coalesce(
        {{ findings.of_effect("outcome_column", "judged.effect", "judged.p_value", "arms_tried",
            "adjusted_low", "adjusted_high") }},
        'no clear effect'
    ) end as finding
    from judged join _liftdb.experiments using (experiment)
        left join _liftdb.uplift_outcomes o
            on o.experiment = judged.experiment and o.arm = judged.arm and o.outcome = outcome_column
),
extremes as (  -- The tree's two ends, as the training rows ordered them. The end that is moved more leads.
    select experiment, arm,
        case when max(predicted) + min(predicted) >= 0 then 1 else -1 end as direction,
        case direction when 1 then arg_min(leaves, leaf) else arg_max(leaves, leaf) end as moved,
        case direction when 1 then arg_max(leaves, leaf) else arg_min(leaves, leaf) end as unmoved
    from _liftdb.uplift_leaves as leaves group by experiment, arm
),
worded as (  -- A sentence whose figures are NULL is NULL, and concat leaves it out.
    select found.*, experiments.control as control_arm, outcome_column, is_amount, caveat,
        concat(
            case when has_effect then printf('Arm %s %s by ', arm, finding) || {{ size("abs(effect)") }} || {{ unit }}
                else printf('There is no evidence that arm %s changed %s on average', arm, outcome_column) end,
            ' (95% interval of the change: ' || {{ size("low") }} || ' to ' || {{ size("high") }} || ')', '. ',
            case when finding like 'perhaps %' then 'The evidence is borderline, so this could still be luck. ' end,
            printf('A few rows decide this: with the %d largest capped at %.6g, ', capped_rows, cap)
                || printf('the effect is %.4g (95%% interval %.4g to %.4g). ', capped_effect, capped_low, capped_high)
        ) as of_effect,
        concat(
            case when helps then 'Targeting beats random: the customers whom the model picks respond more than others'
                when autoc_low is null and targeting_rows is null
                    then 'The held-out rows are too few to say whether targeting beats random'
                when targeting_p_value is null and targeting_rows is not null
                    then 'The clusters are too few to say whether targeting beats random'
                when targeting_p_value < 0.025
                    then printf('With %d arms tried, there is too little evidence that targeting beats random',
                        arms_tried)
                else 'There is no evidence that targeting beats random: the customers whom the model picks do not '
                    || 'clearly respond more than others' end,
            case when targeting_rows is null
                then printf(' (held-out Autoc %.3g, 95%% interval %.3g to %.3g)', autoc, autoc_low, autoc_high)
                else format(' ({} on {:,} rows)',
                    case when targeting_p_value < 0.001 then 'p < 0.001' else printf('p = %.2g', targeting_p_value) end,
                    targeting_rows)
            end, '.'
        ) as of_targeting,
        case when not helps or moved.description is null then null
            when direction * (moved.actual - unmoved.actual)
                > {{ CLEARLY }} * sqrt(pow(moved.high - moved.low, 2) + pow(unmoved.high - unmoved.low, 2))
            then printf('Customers with %s respond most to %s: its effect on %s is %s. For those with %s, it is %s.',
                moved.description, arm, outcome_column, {{ change("moved") }}, unmoved.description, {{ change("unmoved") }})
            else 'The model finds who responds, but no simple description of them holds up on the held-out rows.'
        end as who_responds
    from found join _liftdb.experiments using (experiment) left join extremes using (experiment, arm)
)
select experiment as Experiment, arm as Arm, control_arm as ControlArm, outcome_column as Outcome,
    model as Model, stored_model as StoredModel, has_effect as HasEffect, helps as TargetingHelps,
    doubt is null and caveat is null as LooksRandomized, uplift_cutoff as UpliftCutoff, baseline_cutoff as BaselineCutoff,
    case when doubt is null then concat_ws(' ', of_effect || of_targeting, caveat)
        else printf('No effect of arm %s on %s can be claimed. %s', arm, outcome_column, doubt) end as Verdict,
    doubt as Doubt, is_amount as IsAmount, who_responds as WhoResponds, caveat as Caveat,
    targeting_p_value as TargetingPValue, finding as Finding
from worded;

{{ lib.comments("UpliftVerdicts", "One row per experiment and arm: did it work, and does targeting help?", dict(shared.model,
    ControlArm="The label of the untreated customers.",
    Outcome="The outcome's column or expression.",
    StoredModel="The model's name in Models and FeatureImportance.",
    HasEffect="Whether the average effect differs from 0, at the 5% level, with no Doubt.",
    TargetingHelps="Whether TargetingPValue is under 2.5% divided by the number of arms, with no Doubt.",
    LooksRandomized="Whether there is no Doubt and no Caveat.",
    UpliftCutoff="An Uplift above this is persuadable, and one below its negative is a sleeping dog.",
    BaselineCutoff="Of the rest, a Baseline above this is a sure thing, and any other a lost cause.",
    Verdict="The findings in plain words.",
    Doubt=shared.doubt,
    IsAmount="Whether the outcome is an amount, rather than yes or no.",
    WhoResponds="The groups that the arm moves most and least, on held-out rows. NULL unless TargetingHelps.",
    Caveat=shared.caveat,
    TargetingPValue="The one-sided p-value of targeting no better than random, from folds that each were predicted by those before it.",
    Finding="What the arm did, by the rule of Finding in ListResults: raised or lowered the outcome, the same "
        ~ "after the word perhaps, no clear effect, or in doubt.",
)) }}
