-- What a part must know of the others to rank its own rows: how many come before, and how many later ones tie with its last.
select e.part, e.segment, e.bottom, sum(other.customers)::integer as size,
    coalesce(sum(other.customers) filter (other.part < e.part), 0)::integer as before,
    coalesce(sum(other.at_top) filter (other.part > e.part and other.top = e.bottom), 0)::integer as tied_after
from _scratch.edges e join _scratch.edges other using (segment)
group by e.part, e.segment, e.bottom
