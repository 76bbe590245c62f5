update _liftdb.score_versions set status = 'rolled back' where version = {{ version }}
