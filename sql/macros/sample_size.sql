{# The normal deviate that leaves `tail`, at most a half, above it (Odeh and Evans 1974). #}
{% macro deviate(tail) -%}
{% set y = "sqrt(-2 * ln(" ~ tail ~ "))" -%}
({{ y }} - ((((0.453642210148e-4 * {{ y }} + 0.204231210245e-1) * {{ y }} + 0.342242088547e0) * {{ y }} + 1) * {{ y }} + 0.322232431088e0)
    / ((((0.38560700634e-2 * {{ y }} + 0.103537752850e0) * {{ y }} + 0.531103462366e0) * {{ y }} + 0.588581570495e0) * {{ y }} + 0.993484626060e-1))
{%- endmacro %}
{% set base, gain, held = "(base_rate::double)", "(effect::double)", "(holdout::double)" %}
{% set treated, pooled = "(%s + %s)" % (base, gain), "(%s + %s * (1 - %s))" % (base, gain, held) %}
create or replace macro sample_size(base_rate, effect, holdout := 0.5, power := 0.8) as
case when not ({{ base }} > 0 and {{ base }} < 1) then error('base_rate is a share between 0 and 1, such as 0.1.')
    when {{ gain }} = 0 or not ({{ treated }} > 0 and {{ treated }} < 1)
        then error('effect is what the contact adds to base_rate, such as 0.02. It cannot be 0, and their sum must be between 0 and 1.')
    when not ({{ held }} > 0 and {{ held }} < 1) then error('holdout is a share between 0 and 1, such as 0.1.')
    when not (power >= 0.5 and power < 1) then error('power is a share from 0.5 up to 1, such as 0.8.')
    else ceil(pow((
        {{ lib.z95 }} * sqrt({{ pooled }} * (1 - {{ pooled }}) / ({{ held }} * (1 - {{ held }})))
        + {{ deviate("1 - power::double") }} * sqrt({{ base }} * (1 - {{ base }}) / {{ held }} + {{ treated }} * (1 - {{ treated }}) / (1 - {{ held }}))
    ) / {{ gain }}, 2))::bigint
end;

comment on macro sample_size is
    'The customers needed in all, holdout included, for a two-sided test at 5% to find this effect with this power.';
