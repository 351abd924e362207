from multivec.engines.alignment.keys import word_keys


def test_stored_keys_never_change():
    assert word_keys(["Häuser", "2024"]).tolist() == [[1028557393, 4257881550], [729140487, 968909545], [1, 2]]


def test_stems_ignore_case_accents_and_punctuation_but_not_digits():
    stems = word_keys(["Élection,", "(elected)", "1000000", "1000001"])[:, 1]
    assert stems[0] == stems[1]
    assert stems[2] != stems[3]
