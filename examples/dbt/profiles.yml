shop:
  target: warehouse
  outputs:
    warehouse:
      type: duckdb
      path: "{{ env_var('WAREHOUSE', 'shop.duckdb') }}"
      schema: marts
