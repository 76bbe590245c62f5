delete from {{ table | ident }} where {{ column | ident }}::date between {{ first | literal }} and {{ last | literal }}
