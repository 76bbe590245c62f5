#!/bin/sh
# dbt shapes the purchases, liftdb scores them, and dbt builds on the scores, all in one file.
# Run it in this folder, with a file that has CustomerId, Date, CategoryCode and Amount: sh run.sh sales.csv
set -e
export WAREHOUSE="${WAREHOUSE:-shop.duckdb}"

liftdb load "$WAREHOUSE" sales "$1" --append
dbt run --select orders
liftdb scores setup "$WAREHOUSE" --transactions marts.orders \
    --customer customer_id --date ordered_on --category category --amount amount
liftdb scores refresh "$WAREHOUSE"
dbt run --select best_offers
