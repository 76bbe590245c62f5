-- An experiment records whether its scores have real ids. Where the fit had none, row numbers are known by running from 1.
alter table _liftdb.experiments add column has_scored_ids boolean;

update _liftdb.experiments e
set has_scored_ids = case when id_column is not null then not coalesce(ids_are_row_numbers, false) else (
    select count(distinct customer_id) is distinct from max(try_cast(customer_id as bigint))
    from _liftdb.uplift_scores s where s.experiment = e.experiment
) end;
