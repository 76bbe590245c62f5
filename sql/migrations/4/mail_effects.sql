-- Outcomes say what contacts added, and every refresh calibrates its model anew. Earlier checks counted everything.
{% for tables in sets %}
{% for column in ["added", "added_spend", "added_error"] -%}
alter table {{ tables }}.outcomes add column {{ column }} double;
{% endfor -%}
{% for column in ["contacted bigint", "unmeasured bigint", "added double", "added_spend double"] -%}
alter table {{ tables }}.segment_health add column {{ column }};
{% endfor -%}
alter table {{ tables }}.evidence alter conversions type double;
alter table {{ tables }}.segments add column spend_power double default 1;
alter table {{ tables }}.segments add column first_shock double;
update {{ tables }}.segments set first_shock = category_shock;
alter table {{ tables }}.score_versions add column is_outdated boolean default false;
update {{ tables }}.score_versions set is_outdated = true;
{% endfor %}
create table _liftdb.column_history (
    source varchar not null, name varchar not null, customer_id varchar not null, data_through date not null,
    value varchar
);
