read_parquet({{ path | literal }}, hive_partitioning = false)
