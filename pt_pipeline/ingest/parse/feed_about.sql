-- Whose feed it is, and its first and last days.
select
    (select string_agg(distinct lower(agency_name), ', ' order by lower(agency_name)) from gtfs_agency),
    coalesce(
        (select min(feed_start_date) from gtfs_feed_info),
        least(
            (select min(start_date) from gtfs_calendar),
            (select min(date) from gtfs_calendar_dates where exception_type = '1')
        )
    ),
    coalesce(
        (select max(feed_end_date) from gtfs_feed_info),
        greatest(
            (select max(end_date) from gtfs_calendar),
            (select max(date) from gtfs_calendar_dates where exception_type = '1')
        )
    )
