from multivec import Text


def test_wikiextractors_tags_are_empty_lines(write):
    path = write("wiki_00", '<doc id="1" url="https://a.invalid" title="A > B">\nA\nthe </doc> tag\n</doc>\n')
    assert list(Text(path).texts()) == ["", "A", "the </doc> tag", ""]
