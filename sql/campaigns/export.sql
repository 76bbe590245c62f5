select q.* exclude (_row) from _scratch.query q join _scratch.members m using (_row) where not m.held_out order by m._row
