insert into _liftdb.score_versions values ({{ values | map("literal") | join(", ") }})
