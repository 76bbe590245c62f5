from reference import PAGE, REMAKE, reference


def test_the_reference_is_current(tmp_path):
    is_current = PAGE.read_text(encoding="utf-8") == reference(tmp_path)
    assert is_current, f"docs/reference.md is out of date. Remake it with: {REMAKE}"
