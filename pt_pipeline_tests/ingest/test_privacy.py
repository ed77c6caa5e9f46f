import pytest

from pt_pipeline.ingest.archive import read_rows
from pt_pipeline_tests.ingest.agency import RIDES, ride


@pytest.mark.parametrize("card", ["7310094412", "CBEHFCFCG", "7310 0944 1276"])
def test_no_card_number_is_kept_or_quoted(agency, card):
    agency.configure('[[afc]]\nfiles = "sql*"\nwhere = "card_id::tinyint > 0"')
    good = ride(card, "A 08:00")
    shifted = f"x,{card},{card},{card},2019-05-06 08:00,{card},,\nx,bus,7,V1,{card},A,,\n"
    agency.land("afc/a.csv", RIDES + good * 9 + shifted + f'{card},"bus\n{card},bus\n')
    agency.land("afc/mostly_bad.csv", RIDES + good + shifted * 4)
    agency.land("afc/no_header.csv", good * 2)
    agency.land("afc/sql.csv", RIDES + good * 6)
    agency.land(
        "survey/s.csv",
        f"card_id,is_commuter,survey_date,again,note\n"
        f"{card},yes,2019-05-06,{card},my card {card.lower()} broke\n"
        f"x,{card},2019-05-06,,\n",
    )
    deliveries = agency.receive()

    stored = [
        agency.rows(read_rows([deliveries.archive.rows_of(one)]))
        for one in deliveries.listed()
        if one.is_in_force
    ]
    everything = repr([stored, deliveries.listed()])
    assert len(deliveries.failures()) == 3
    assert "my card # broke" in everything
    assert card.lower() not in everything.lower()
    assert not list(agency.spill.glob("*/*"))
