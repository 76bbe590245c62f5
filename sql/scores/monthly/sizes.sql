select category, count(*) from _scratch.candidates group by category order by category
