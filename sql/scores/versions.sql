select version, month, recipe, trained_on, validated_on, status from _liftdb.score_versions order by month, version
