-- One row per stored model and feature.
create table _liftdb.feature_gains (model varchar not null, feature varchar not null, gain double not null);
