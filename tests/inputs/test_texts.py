from multivec import Text


def test_wikiextractors_tags_are_empty_lines(write):
    path = write("wiki_00", '<doc id="1" url="https://a.invalid" title="A > B">\nA\nthe </doc> tag\n</doc>\n')
    assert list(Text(path).texts()) == ["", "A", "the </doc> tag", ""]


def test_wikiextractors_json_has_no_extension(write):
    assert list(Text(write("wiki_00", '{"id": "12", "title": "A", "text": "A caf\\u00e9."}\n')).texts()) == ["A café."]
