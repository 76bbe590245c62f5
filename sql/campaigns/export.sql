select q.* from _scratch.query q join _scratch.members m on m._row = q.rowid where not m.held_out order by m._row
