{{ "delete" if erase else "select count(*)" }} from {{ schema | ident }}.{{ table | ident }} t
where {{ lib.text("t." ~ column | ident) }} in (select customer_id from _scratch.ids)
