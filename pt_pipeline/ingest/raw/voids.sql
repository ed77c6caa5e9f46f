-- Set aside each void, and the tap that it plainly belongs to: the card's latest of the same amount, made on
-- the same vehicle or at the same stop in the last ten minutes. One that names neither has two minutes.
insert into set_aside
with voids as (from distinct_records where is_void),

candidates as (
    select
        void.delivery as void_delivery, void.row as void_row, void.time as void_time,
        tap.delivery, tap.row, tap.time,
        row_number() over latest_first as recency,
        first((tap.delivery, tap.row)) over latest_first as latest_tap
    from voids as void
    join distinct_records as tap
        on tap.rider_id = void.rider_id
        and tap.time between void.time - interval 10 minutes and void.time
    where tap.is_tap and tap.is_void is null
        and (tap.amount <> nullif(void.amount, 0)) is not true
        and coalesce(
            tap.vehicle_id = void.vehicle_id,
            coalesce(tap.board_stop, tap.alight_stop) = void.board_stop,
            tap.time >= void.time - interval 2 minutes and tap.rider_id not in (select rider_id from strangers)
        )
    window latest_first as (
        partition by void.delivery, void.row order by tap.time desc, tap.delivery desc, tap.row desc
    )
),

-- A second void in a row cancels the tap before.
cancelled as (
    from candidates
    qualify recency = dense_rank() over (partition by latest_tap order by void_time, void_delivery, void_row)
)

select delivery, row, time, 'filtered' from voids
union
select delivery, row, time, 'voided' from cancelled;
