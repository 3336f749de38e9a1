import json
from pathlib import Path

import numpy as np
import pytest

from micrograd_net import InputError, load_model, train

PETS = {
    "mass": [4.1, 30, 3.5, 25, 5, 41],
    "coat": ["soft", "rough", "soft", "rough", "bald", "soft"],
    "kind": ["cat", "dog"] * 3,
}


@pytest.mark.parametrize("name", ["iris", "curve", "prices", "xor"])
def test_a_reloaded_model_is_the_same_to_the_last_bit(tmp_path, name):
    model = train(name, epochs=3).model
    model.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert loaded == model
    assert loaded.predict(name) == model.predict(name)


def test_a_model_of_format_1_still_opens():
    model = load_model(Path(__file__).with_name("format-1.json"))
    assert model.predict(PETS) == PETS["kind"]


def test_columns_match_by_name_and_every_row_keeps_its_place():
    model = train(PETS).model
    new = {"extra": [1, 2, 3], "COAT": ["Rough", "soft", "soft"], "Mass": [33, None, 4]}
    found = model.predictions(new)
    assert found.values == ["dog", None, "cat"]
    assert "row 2" in found.notes[0]
    with pytest.raises(InputError, match="needs coat"):
        model.predict({"mass": [1]})


def test_a_series_is_predicted_in_the_rows_own_order():
    days, values = np.arange(60), np.sin(np.arange(60) / 3)
    model = train({"day": days, "v": values}, window=3).model
    forward, backward = (model.predictions({"day": days[::d], "v": values[::d]}) for d in (1, -1))
    assert forward.values == backward.values[::-1]
    assert forward.values[:3] == [None] * 3
    assert forward.values[3:] == pytest.approx(values[3:], abs=0.15)
    assert forward.next == pytest.approx(np.sin(20), abs=0.15)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: '{"weights": []}', "is not a micrograd-net model"),
        (lambda text: "a,b\n1,2", "is not a micrograd-net model"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "newer.*Upgrade"),
        (lambda text: json.dumps(json.loads(text) | {"features": []}), "layer 1"),
        (lambda text: text.replace('"scale"', '"size"'), "damaged"),
    ],
)
def test_a_bad_model_file_gets_a_message(tmp_path, damage, message):
    path = tmp_path / "model.json"
    path.write_text(damage(train("xor", epochs=1).model.encoded().decode()))
    with pytest.raises(InputError, match=f"model.json: .*{message}"):
        load_model(path)
