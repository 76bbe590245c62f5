-- A result records which purchases it was counted from, so that a correction is noticed as well as a late row.
alter table _liftdb.lists add column stamp bigint;
alter table _liftdb.control_results drop column sales;
alter table _liftdb.control_results add column stamp bigint;
