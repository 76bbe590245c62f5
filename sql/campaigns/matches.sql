{{ "delete" if erase else "select count(*)" }} from {{ schema | ident }}.{{ table | ident }} t
where {{ "not" if others }} exists (from _scratch.ids i where i.customer_id = {{ lib.text("t." ~ column | ident) }})
