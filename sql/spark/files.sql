select file_name, num_rows from parquet_file_metadata({{ pattern | literal }}) order by file_name
