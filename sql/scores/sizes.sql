select market, category, max(size) as size from ({{ rows }}) where rank = 1 group by market, category
