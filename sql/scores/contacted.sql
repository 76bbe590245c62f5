-- The lists that contacted a category whose promise was broken in the month.
select distinct List from ListMembers m
where Month = {{ month | literal }} and not HeldOut and exists (
    from ScoreHealth h
    where h.Month = m.Month and h.Verdict = 'broken' and h.CategoryCode = coalesce(m.CategoryCode, h.CategoryCode)
)
order by List
