import pytest

from disq_workflows.runs.maps import paste_text


@pytest.mark.parametrize(
    ("headline", "name"),
    [
        ("\nHarbour bridge closed\n\n", "Harbour bridge closed"),
        ("Harbour bridge closed\r\n\r\n", "Harbour bridge closed"),
        ("Abstract\n\n", "Abstract The city closed the"),
    ],
)
def test_a_pasted_text_is_named_after_its_headline(owner, headline, name):
    text = f"{headline}The city closed the bridge. The river rose."
    assert paste_text(owner, text)[0].name == name
