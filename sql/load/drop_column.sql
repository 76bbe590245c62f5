alter table {{ table | ident }} drop column {{ column | ident }}
