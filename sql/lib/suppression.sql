{# The standing do-not-contact list. It keeps digests in place of ids, so that it can outlast `forget`. #}
{% from "lib/ids.sql" import person %}

{% macro is_suppressed(id) %}(md5({{ person(id) }}) in (select person_digest from _liftdb.suppressed)){% endmacro %}

{# The same for a view, which pays for no digests while the list is empty. #}
{% macro shown(id, session) %}{{ is_suppressed(id) if session.setting("has_suppressed") else "false" }}{% endmacro %}

{% set meaning = "Whether the customer is on the do-not-contact list of `liftdb suppress`." %}
