-- A month's segments, those that need attention first.
select * from ScoreHealth
where Month = {{ month | literal }}
order by Verdict = 'broken' desc, Retrain desc, Conversions desc, Customers desc, Market, CategoryCode
