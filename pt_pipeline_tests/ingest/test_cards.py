from pt_pipeline.ingest.archive.key import project_key
from pt_pipeline.ingest.parse.cards import rider_ids


def test_a_card_has_the_id_that_a_fare_file_gives_it(agency, db):
    cards = ["ab12", "00123.0", "'0077", '="0088"', " 99\xa0", "0012\xa03456", "NULL", "1.2E+17"]
    rows = "".join('"{}",2019-05-06 08:00\n'.format(card.replace('"', '""')) for card in cards)
    landed = agency.read("afc/a.csv", "card_id,board_time\n" + rows, "nullif(rider_id, 0)")  # 0 is no card
    assert rider_ids(db, project_key(agency.root), cards) == landed
    assert landed[1] == agency.rider_id("00123")
    assert landed[-2:] == [None, None]
