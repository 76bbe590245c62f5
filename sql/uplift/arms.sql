select __arm, count(*) from _uplift_source group by __arm order by __arm limit {{ most }}
