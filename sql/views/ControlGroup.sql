{% import "lib/control.sql" as control %}
create or replace view ControlGroup as
select customer_id as CustomerId, since as Since from {{ control.standing }};

{{ lib.comments("ControlGroup", "One row per customer now in the control group. Give it to your other mailing tools.", {
    "CustomerId": "The customer, as text. A new one appears with the load or the refresh that brings them.",
    "Since": "The group's first day.",
}) }}
