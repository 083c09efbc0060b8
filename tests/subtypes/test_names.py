"""A subtype's name holds of it, and of no other subtype."""

import core
from tests.shared_data import shared_study


def test_a_marker_that_two_subtypes_share_is_joined_by_one_that_parts_them():
    analysis = core.Analysis(shared_study("rnaseq-mouse-influenza"))
    parts, names = analysis.subtypes().subtypes, analysis.genes["name"]
    genes = [part.name.removesuffix(" high").split(" and ") for part in parts]
    # The cerebellum has markers of its own. The spinal cords divide by sex, and share theirs.
    assert sorted(map(len, genes)) == [1, 2, 2]
    for part, own in zip(parts, genes, strict=True):
        values = analysis.prepared.values[:, names.isin(own).to_numpy()]
        for other in (each for each in parts if each is not part):
            lead = values[part.members].mean(axis=0) - values[other.members].mean(axis=0)
            assert lead.max() > 0.4
