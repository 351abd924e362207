"""The sample table has the shape that the manual's examples rely on."""

import csv
from collections import Counter

from multivec import sample


def test_the_tickets_are_a_complete_table_with_unique_ids_and_labels_of_unequal_size():
    with sample.TICKETS.open(encoding="utf-8", newline="") as stream:
        tickets = list(csv.DictReader(stream))
    assert all(list(ticket) == ["id", "subject", "body", "label"] and all(ticket.values()) for ticket in tickets)
    assert len({ticket["id"] for ticket in tickets}) == len(tickets) == 200
    label_counts = Counter(ticket["label"] for ticket in tickets)
    assert label_counts == {"delivery": 56, "billing": 48, "account": 38, "bug": 33, "returns": 25}
