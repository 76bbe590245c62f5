select md5(string_agg(name || value, '' order by name)) from _liftdb.settings where name != 'public_objects'
