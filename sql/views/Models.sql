create or replace view Models as
select model as Model, kind as Kind, source as Source, training_rows as TrainingRows,
    parameters as Parameters, metrics as Metrics
from _liftdb.models;

{{ lib.comments("Models", "One row per stored model.", {
    "Model": "The model's name.",
    "Kind": "uplift or score.",
    "Source": "The data that it was trained on.",
    "TrainingRows": "How many rows it was trained on.",
    "Parameters": "Its settings, as JSON text.",
    "Metrics": "How it did on held-out rows, as JSON text.",
}) }}
