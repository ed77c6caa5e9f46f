-- Macros that turn cells into values. Each gives null for what it cannot read. Usual spellings come first,
-- because a branch is evaluated only for the rows that reach it.

-- Where a number has both a comma and a point, the first groups thousands. A lone comma is a decimal one.
create or replace temp macro read_number(cell) as coalesce(
    try_cast(cell as double),
    try_cast(translate(
        regexp_replace(regexp_replace(cell, ',([0-9]{3}\.)', '\1'), '\.([0-9]{3},)|\p{Zs}', '\1', 'g'),
        '０１２３４５６７８９．,−－', '0123456789..--'
    ) as double)
);

-- Seconds, milliseconds or microseconds since 1970, from 2001 to 2033.
create or replace temp macro is_epoch(cell) as
    regexp_full_match(cell, '1[0-9]{9}(\.[0-9]+|[0-9]{3}(\.0|[0-9]{3})?)?');

-- A zone's name or abbreviation, which follows the clock. Java puts it in brackets, or before the year.
create or replace temp macro zone_in(cell) as
    regexp_extract(cell, ':.*[ \[]([A-Z][A-Za-z]{2,}(?:/[A-Za-z0-9_+-]+)*)(?:\]| [0-9]{4})?$', 1);

create or replace temp macro is_full_zone_name(zone) as contains(getvariable('zone_names'), ' ' || zone || ' ');

-- An abbreviation that `zone_offsets` lacks stays, and so makes the time unreadable.
create or replace temp macro without_zone_name(cell) as [
    case
        when map_contains(getvariable('zone_offsets'), zone) or zone in ('UTC', 'GMT') or is_full_zone_name(zone)
            then replace(replace(cell, '[' || zone || ']', ''), ' ' || zone, '')
        else cell
    end
    for zone in [zone_in(cell)]
][1];

-- The date and time as written, whatever offset follows. `date_order` says how to read 03-04-2019.
create or replace temp macro read_any_time(cell, needs_clock) as [
    try_strptime(
        trim(regexp_replace(part.day, '[ ,/.年月日년월일-]+', '-', 'g'), '-'),
        [getvariable('date_order'), '%Y-%m-%d', '%Y%m%d', '%d-%b-%Y', '%d-%B-%Y', '%b-%d-%Y', '%B-%d-%Y']
    ) + case
        when part.hours = '' then if(needs_clock, null, interval 0 second)
        -- Hours run past 24 in some exports, as they do in timetables.
        else to_hours(part.hours::int % if(part.half = '', 100, 12) + if(lower(part.half) = 'p', 12, 0))
            + to_minutes(part.minutes::int)
            + to_seconds(coalesce(try_cast(replace(part.seconds, ',', '.') as double), 0))
    end
    for part in [regexp_extract(
        without_zone_name(cell),
        '(?i)^([0-9]{8}|[0-9]{4}[ /.年년-]+[0-9]{1,2}[ /.月월-]+[0-9]{1,2}[.日일]?'
        || '|(?:[0-9]{1,2}[ /.-]+(?:[0-9]{1,2}|[a-z]+)|[a-z]+[ .]+[0-9]{1,2})[ ,/.-]+[0-9]{4})'
        || '(?:[t ,_]*([0-2]?[0-9])[:.]?([0-5][0-9])(?:[:.]?([0-5][0-9](?:[.,][0-9]+)?))? ?(?:([ap])\.?m\.?)?'
        || ' ?(?:z|utc|gmt)?(?:[+-][0-9]{2}(?::?[0-9]{2})?)?)?$',
        ['day', 'hours', 'minutes', 'seconds', 'half']
    )]
][1];

create or replace temp macro read_time(cell, needs_clock) as coalesce(
    -- A cast alone would ignore "PM", and take 03-04-19 for the year 3.
    case when cell like '____-__-_____:__:__' or cell like '____-__-_____:__:__Z' or regexp_full_match(
        cell, '\d{4}[-/]\d\d?[-/]\d\d?[T ]\d\d?:\d\d(:\d\d(\.\d+)?)?(Z|[+-][0-9:]{2,5})?'
    ) then try_cast(cell as timestamp) end,
    case
        when cell is null then null
        when regexp_full_match(cell, '(19|20)[0-9]{12}(\.0)?') then try_strptime(cell[:14], '%Y%m%d%H%M%S')
        when regexp_full_match(cell, '\d\d?/\d\d?/\d{4} ([01]?\d|2[0-3]):\d\d(:\d\d)?') then try_strptime(
            replace(cell, '/', '-'),
            [getvariable('date_order') || ' %H:%M:%S', getvariable('date_order') || ' %H:%M']
        )
        when is_epoch(cell) then make_timestamp(rpad(replace(cell, '.', ''), 16, '0')::bigint)
        when regexp_full_match(cell, '[345][0-9]{4}([.,][0-9]+)?')  -- a spreadsheet's count of days
            then timestamp '1899-12-30' + to_seconds(round(read_number(cell) * 86400))
        else read_any_time(cell, needs_clock)
    end
);

-- The time in UTC, if its cell has an offset or a zone. `clock` is the time as written.
create or replace temp macro utc_time(clock, cell) as case
    when cell like '____-__-_____:__:__' then null
    when suffix(cell, 'Z') or is_epoch(cell) or regexp_matches(cell, '(?i)[0-9m] ?(z|utc|gmt)( [0-9]{4})?$')
        then clock
    when regexp_matches(cell, '[0-9]:[0-9]{2}[^-+/]*[+-][0-9]{2}(:?[0-9]{2})?($| ?\[| [A-Z])|T[0-9]+[+-][0-9:]{2,5}$')
        then clock - to_minutes([
            sign(digits) * (abs(digits) // 100 * 60 + abs(digits) % 100)
            for digits in [
                rpad(replace(regexp_extract(cell, '([+-][0-9:]+)($| ?\[| [A-Z])[^:]*$', 1), ':', ''), 5, '0')::int
            ]
        ][1]::bigint)
    when not regexp_matches(cell, '[A-Z][A-Za-z]{2}') then null
    when is_full_zone_name(zone_in(cell)) then make_timestamp(epoch_us(timezone(zone_in(cell), clock)))
    else clock - to_minutes(getvariable('zone_offsets')[zone_in(cell)])
end;

-- Exports write these for a time that they do not have.
create or replace temp macro is_no_time(cell) as
    regexp_matches(cell, '^([0 :/.T-]+$|(0001|1753|1899|1900|1970|9999)[/-]?[01])');

create or replace temp macro local_time(utc) as make_timestamptz(epoch_us(utc))::timestamp;

-- Whether a time is in the second of the two hours that share their readings when clocks go back.
create or replace temp macro is_in_repeated_hour(local, utc) as case
    when utc is null or hour(local) between 4 and 22 then false
    else local_time(utc - interval 1 hour) = local
end;

create or replace temp macro clocks_go_back(earlier, later) as
    earlier - later < interval 1 hour
    and epoch((earlier + interval 1 hour)::timestamptz)
        - epoch((later - interval 1 hour)::timestamptz) > epoch(earlier - later) + 7200;

-- An export with one date column gives a ride across midnight an alighting time on the day that it began.
create or replace temp macro past_midnight(board, alight) as case
    when epoch_us(board) - epoch_us(alight) > 20 * 3600e6 and board::date = alight::date
        then alight + interval 1 day
    else alight
end;

create or replace temp macro shape_of(cell) as case
    when regexp_full_match(cell, '\d+') then repeat('9', strlen(cell))
    else regexp_replace(cell, '[a-z]', 'a', 'g').regexp_replace('[A-Z]', 'A', 'g').regexp_replace('\d', '9', 'g')
end;

-- A shifted row can put a card number in any column, so a value is shown only if it looks like none.
create or replace temp macro shown(cell, card) as case
    when regexp_full_match(cell, '-?[0-9]{1,3}[.,][0-9]{1,7}') then cell  -- a coordinate
    when regexp_matches(cell, getvariable('like_a_card'))
        or (strlen(card) >= 5 and (contains(lower(cell), lower(card)) or shape_of(cell) = shape_of(card)))
        then regexp_replace(cell[:40], '[0-9A-Za-z]', '#', 'g')
    else cell[:40]
end;

-- Free text may repeat the respondent's card number, or give another that the project has never seen.
create or replace temp macro without_cards(answer, card) as regexp_replace(
    case
        when strlen(card) < 5 then answer
        when read_id(answer) = ltrim(card, '0') and strlen(answer) >= 5 then '#'
        when strlen(answer) < strlen(card) then answer
        else regexp_replace(
            answer, array_to_string([regexp_escape(sign) for sign in split(card, '')], '[ -]?'), '#', 'gi'
        )
    end,
    '[0-9]{9,}|([0-9]{4}[ -]){2,}[0-9]{2,}', '#', 'g'
);
