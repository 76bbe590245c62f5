select category from _scratch.totals where category is not null group by category order by sum(buyers) desc, category limit {{ most }}
