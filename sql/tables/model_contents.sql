-- One row per stored model: its features, levels and calibration as JSON, and each forest as UBJSON.
create table _liftdb.model_contents (model varchar not null, description varchar not null, forests blob[] not null);
