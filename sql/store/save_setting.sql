delete from _liftdb.settings where name = {{ name | literal }};
insert into _liftdb.settings values ({{ name | literal }}, {{ value | literal }});
