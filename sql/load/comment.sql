comment on table {{ table | ident }} is {{ comment | literal }}
