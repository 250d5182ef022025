"""Ids and ratings in the types that SQL and pandas give them."""

import pandas as pd
import pytest

import recsys_sql
from recsys_sql.errors import RecsysError


def test_a_whole_number_is_an_id_in_any_numeric_type(sample):
    def listed(call):
        return list(sample.query(f"from {call}").item_id)

    best = listed("recommend(42)")
    assert listed("recommend(42::double)") == listed("recommend_many([42.0])") == best != listed("recommend('42.0')")
    assert listed(f"recommend(42, except_items := [{best[0]}::double, 1.5])")[0] != best[0]
    assert sorted(listed(f"recommend(42, only_items := [{best[0]}::double, {best[1]}, {best[2]}.5])")) == sorted(
        best[:2]
    )
    assert len(sample.query("from profile(42::float)")) == len(sample.profile(42)) > 0


def test_a_list_of_integer_ids_may_have_been_saved_as_floats(sample):
    best = sample.recommend(users=[1, 42])
    assert sample.recommend(users=["1.0", "42.0"]).equals(best)
    assert not set(best.item_id) & set(sample.recommend(42, except_items=[f"{i}.0" for i in best.item_id]).item_id)


def test_ids_that_were_loaded_as_floats_are_found_in_either_spelling():
    ratings = pd.DataFrame({"user": [1, 1, 2, 3], "item": [5, 6, 5, 6]}, dtype=float)
    ratings.to_csv("ratings.csv")
    recsys_sql.build("ratings.csv", select=["covisit"])
    with recsys_sql.connect() as file:
        assert list(file.recommend(users=ratings.user, except_items=[5]).user_id) == ["2.0"]
        assert file.explain(2, item=6).equals(file.explain("2.0", item="6.0"))
        file.add(user=2, rate={6: None})
        assert file.recommend("2").empty


def test_a_data_frame_serves_for_ids_and_for_ratings(sample):
    best = sample.recommend(42)
    assert not set(best.item_id) & set(sample.recommend(42, except_items=best[["item_id"]]).item_id)
    assert sample.recommend(users=best[["user_id"]]).equals(best)
    with pytest.raises(RecsysError, match="one column"):
        sample.recommend(users=best)
    typed = pd.DataFrame({"title": ["Alien", None], "item_id": [None, 1], "rating": [5, None]})
    expected = sample.recommend(rate=[{"title": "Alien", "rating": 5}, {"item_id": 1}])
    assert sample.recommend(rate=typed).equals(expected)
    assert sample.recommend(rate={"Alien": 5, 1: 5}).equals(expected)
    assert sample.recommend(rate=pd.Series({"Alien": 5, "Toy Story": 5})).equals(expected)
