-- A list keeps the rows of its file, and who has dropped out. Its draw is never made again, so how it was made can go.
-- An older list has no stored file until its command runs again.
alter table _liftdb.lists drop column has_own_draw;
alter table _liftdb.lists add column has_row_numbers boolean;
alter table _liftdb.lists add column choice varchar;
alter table _liftdb.lists add column file_columns varchar[];
alter table _liftdb.list_members add column has_dropped_out boolean default false;
