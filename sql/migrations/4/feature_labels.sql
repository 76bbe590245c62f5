-- The features that liftdb makes from purchases have names in plain words. An older fit has none until it runs again.
alter table _liftdb.uplift_features add column label varchar;
