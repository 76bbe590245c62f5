select model, kind, description, forests
from _liftdb.models join _liftdb.model_contents using (model)
{% if names is not none %}where list_contains({{ names | literal }}::varchar[], model){% endif %}
