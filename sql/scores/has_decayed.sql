select coalesce(bool_or(retrain), false) from _liftdb.segment_health where month = {{ month | literal }}
