select inputs, label, 1::double as weight, draw < {{ (0.15 * below) | literal }} as is_stopping
from _scratch.labelled
where draw < {{ below | literal }} and label is not null
order by draw, label, inputs
