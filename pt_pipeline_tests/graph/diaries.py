"""Riders' months in the small town, written as chains. May 2019 begins on a Wednesday."""

from datetime import date

from pt_pipeline_tests.chains.town import when_and_where

MAY = range(1, 32)
WEEKDAYS = [day for day in MAY if date(2019, 5, day).weekday() < 5]


def chain(day, depart, arrive="", **more):
    service_date = date(2019, 5, day)
    depart_time, origin_stop = when_and_where(depart, service_date)
    arrive_time, destination_stop = when_and_where(arrive, service_date)
    return {
        "service_date": service_date,
        "rider_id": 1,
        "card_type": "adult",
        "depart_time": depart_time,
        "arrive_time": arrive_time,
        "origin_stop": origin_stop,
        "destination_stop": destination_stop,
        "stages": 1,
        "is_travel": True,
        **more,
    }


def on(days, *journeys, **more):
    """The same journeys on each of `days`."""
    return [chain(day, *journey, **more) for day in days for journey in journeys]


def commute(days=WEEKDAYS, **more):
    return on(days, ("A 07:30", "C 08:00"), ("C 17:00", "A 17:30"), **more)


def boardings_only(chains):
    return [{**row, "arrive_time": None, "destination_stop": None} for row in chains]
