-- An id without what a spreadsheet or a data frame did to it, or null if that cannot be undone.
-- Each branch must turn on one of `ODD_SIGNS` in cells.py.
create or replace temp macro read_id(cell) as case
    when suffix(cell, '.0') then regexp_replace(cell, '^([0-9]+)\.0$', '\1')  -- from a column of floats
    when prefix(cell, '="') or prefix(cell, '''')  -- guarded from a spreadsheet
        then regexp_replace(cell, '^(?:="(.*)"|''([0-9]+))$', '\1\2')
    -- A spreadsheet has rounded 1.23457E+17, and many cards would share it.
    when contains(cell, '+') then if(regexp_full_match(cell, '[0-9]([.,][0-9]+)?[eE]\+[0-9]+'), null, cell)
    when contains(cell, chr(160)) then replace(cell, chr(160), ' ')
    else cell
end;
