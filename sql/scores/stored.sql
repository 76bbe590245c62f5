{% from "lib/scores.sql" import stored %}
from {{ stored("scores", [files]) }} where month = {{ month | literal }}
