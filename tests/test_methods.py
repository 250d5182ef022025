"""Each formula against NumPy, pandas or arithmetic by hand."""

import numpy as np
import pandas as pd
import pytest

import recsys_sql
from recsys_sql.errors import RecsysError
from recsys_sql.settings import SAMPLE

RATINGS = pd.read_csv(SAMPLE / "ratings.csv")


def setting(file, name):
    return float(file.settings().set_index("name").value[name])


def sessions(file):
    """The user-by-item matrix that ease and latent learn from; no sample user has more than one stretch."""
    assert RATINGS.groupby("userId").size().max() <= 200
    weight = np.where(RATINGS.rating >= 4, 1, setting(file, "session_unliked_weight"))
    voice = (RATINGS.groupby("userId").movieId.transform("size") + 5) ** -setting(file, "session_length_power")
    weight = weight * np.sqrt(voice / voice.mean())
    return RATINGS.assign(weight=weight).pivot(index="userId", columns="movieId", values="weight").fillna(0)


def ranking(file, method):
    return file.query(f"from {method}.ranking").set_index("item_id").score


def test_popular_counts_and_top_rated_takes_a_bayesian_mean(sample):
    ratings = RATINGS.groupby("movieId").rating
    assert ranking(sample, "popular")[lambda score: score > 0].to_dict() == ratings.size().to_dict()
    expected = (ratings.sum() + 20 * RATINGS.rating.mean()) / (ratings.size() + 20)
    assert ranking(sample, "top_rated").to_dict() == pytest.approx(expected.to_dict(), rel=1e-6)


def test_trending_halves_a_like_every_half_life():
    days = [20, 20, 20, 10, 0, 0]
    ratings = pd.DataFrame({"user": range(6), "item": [1, 1, 1, 2, 3, 4], "rating": [5, 5, 5, 5, 5, 1]})
    ratings["timestamp"] = [10**9 - 86400 * ago for ago in days]
    recsys_sql.build(ratings=ratings, select=["trending"], settings={"trending_half_life_days": 10})
    with recsys_sql.connect() as file:
        assert ranking(file, "trending").to_dict() == {3: 1, 1: 0.75, 2: 0.5, 4: 0}


@pytest.mark.parametrize("half_life", [0, 7])
def test_a_rating_long_after_the_rest_leaves_what_is_trending(half_life):
    stray = {"userId": 1, "movieId": 10**6, "rating": 5, "timestamp": RATINGS.timestamp.max() + 9000 * 86400}

    def scores(rows):
        with recsys_sql.from_source(ratings=rows, settings={"trending_half_life_days": half_life}) as data:
            return data.recommend(0, method="trending", n=400).set_index("item_id").score

    expected, ours = scores(RATINGS), scores(pd.concat([RATINGS, pd.DataFrame([stray])]))
    assert expected.max() > 0.9
    assert ours.to_dict() == pytest.approx(expected.to_dict() | {10**6: 1}, rel=0.002)


def test_boosted_items_that_tie_fall_in_one_order_when_diversified():
    """All are in one genre and equally boosted, and none is rated, so only their ids can order them."""
    items = pd.DataFrame({"item": range(1, 4001), "genres": "Tea"})
    items = items.assign(title=[f"T{item}x" for item in items.item], margin=(items.item > 3900).astype(int))
    ratings = pd.DataFrame({"user": np.arange(3000) // 10, "item": np.arange(3000) * 7 % 500 + 1})
    with recsys_sql.from_source(ratings=ratings, items=items) as data:
        lists = data.recommend(all=True, method="popular", boost="margin", boost_weight=5, diversity=0.2)
    assert set(lists.groupby("user_id").item_id.agg(tuple)) == {tuple(range(3901, 3911))}


def test_a_mistyped_genre_gets_the_choices():
    items = pd.DataFrame({"item": [1, 2], "title": ["A", "B"], "genres": ["Kid's {} toys", "Tea"]})
    ratings = pd.DataFrame({"user": [1, 2], "item": [1, 2]})
    for catalogue, advice in ((items, "Choose from Kid's {} toys, Tea."), (None, "This data has no genres.")):
        with recsys_sql.from_source(ratings=ratings, items=catalogue) as data:
            with pytest.raises(RecsysError) as error:
                data.recommend(1, method="popular", genre="Tee")
            assert str(error.value) == f'No item has the genre "Tee". {advice}'


def test_covisit_counts_what_comes_near_in_a_timeline(sample):
    window, backward = int(setting(sample, "covisit_window")), setting(sample, "covisit_backward")
    visits = sample.query("from recsys_staging.timelines where rating > 2")
    pairs = visits[visits.item_id == 40].merge(visits, on="user_id", suffixes=("", "_other"))
    later = pairs.age - pairs.age_other
    pairs["visits"] = np.where(later > 0, 1 - (later - 1) / window, backward * (1 - (-later - 1) / (window / 3)))
    pairs.loc[(pairs.rated_at == pairs.rated_at_other) & (pairs.visits > 0), "visits"] = 1
    expected = pairs[(later != 0) & (pairs.visits > 0)].groupby("item_id_other").visits.sum()
    ours = sample.query("from covisit.pairs where item_id = 40").set_index("other_id").visits
    assert ours.to_dict() == pytest.approx(expected.to_dict())


@pytest.mark.parametrize("has_times", [True, False])
def test_no_item_is_always_the_latest_among_equal_times(has_times):
    rows = [(user, item, 86400 * (15000 + user)) for user in range(200) for item in range(10 + user)]
    ratings = pd.DataFrame(rows, columns=["user", "item", "time"])
    with recsys_sql.from_source(ratings=ratings.iloc[:, : 2 + has_times]) as data:
        timelines = data.con.sql(f"from {data._builder.need('timelines').relation} where item_id < 10").df()
    latest = timelines.sort_values("age").groupby("user_id").item_id.first().value_counts()
    assert len(latest) == 10
    assert latest.max() < 50


@pytest.mark.parametrize("has_times", [True, False])
def test_in_no_known_order_the_hybrid_trusts_covisit_less_for_a_long_history(has_times):
    ratings = pd.read_csv(SAMPLE / "ratings.csv").drop(columns="timestamp")
    if has_times:
        ratings["timestamp"] = 86400 * (15000 + ratings.userId)  # each user rated in one sitting
    recsys_sql.build(ratings=ratings, select=["hybrid"])
    with recsys_sql.connect() as file:
        weights = file.query("""
            select n_ratings, max(contribution) as weight from hybrid.terms inner join user_stats using (user_id)
            where term = 'covisit' group by user_id, n_ratings
        """)
        fading = file.query("select max(weight / liking) as f from covisit.profiles where age = 10 and liking > 0").f[0]
    assert fading == pytest.approx(0.05 + 0.95 * 0.5 ** (10 / 20) if has_times else 1)
    assert weights.n_ratings.min() < 15 < weights.n_ratings.max()
    assert weights.weight.tolist() == pytest.approx((0.5 * (15 / weights.n_ratings).clip(upper=1)).tolist())


@pytest.mark.parametrize(("seconds_apart", "half_life"), [(0, 20), (60, 2.5)])
def test_short_histories_are_in_a_known_order_only_if_their_times_differ(seconds_apart, half_life):
    """Most users have one rating, which says nothing either way."""
    rows = [
        (user, item, 10**9 + user + item * seconds_apart) for user in range(99) for item in range(1 if user > 3 else 3)
    ]
    ratings = pd.DataFrame(rows, columns=["user", "item", "timestamp"])
    recsys_sql.build(ratings=ratings, select=["covisit"])
    with recsys_sql.connect() as file:
        [weight] = file.query("select distinct weight from covisit.profiles where age = 2").weight
    assert weight == pytest.approx(0.05 + 0.95 * 0.5 ** (2 / half_life))


def test_a_sample_of_visits_does_not_promote_chance_meetings_with_rare_items(sample):
    recsys_sql.build(SAMPLE, select=["covisit"], settings={"covisit_ratings": 5000})
    best = "select item_id, other_id from covisit.neighbours where rank <= {}"
    with recsys_sql.connect() as sampled:
        found = sampled.query(best.format(3))
    assert len(found) > 500
    assert len(found.merge(sample.query(best.format(15)))) > 0.8 * len(found)


def test_with_no_times_covisit_goes_by_baskets():
    orders = pd.DataFrame({"order_id": [1, 1, 2, 2], "user": 1, "item": ["gin", "tonic", "tea", "milk"]})
    recsys_sql.build(ratings=orders, select=["covisit"])
    with recsys_sql.connect() as file:
        assert file.query("from covisit.neighbours where item_id = 'gin'").other_id.tolist() == ["tonic"]


def test_ease_weights_are_those_of_a_ridge_regression_on_the_other_items(sample):
    matrix = sessions(sample)
    others = matrix.drop(columns=40)
    penalty = np.diag(setting(sample, "ease_penalty") + setting(sample, "ease_popularity_penalty") * (others**2).sum())
    expected = pd.Series(np.linalg.solve(others.T @ others + penalty, others.T @ matrix[40]), others.columns)
    expected /= (1 + (matrix[40] ** 2).sum() / 10) ** setting(sample, "ease_popularity")
    ours = sample.query("from ease.neighbours where other_id = 40").set_index("item_id").similarity
    assert set(expected.nlargest(20).index) <= set(ours.index)
    assert ours.to_dict() == pytest.approx(expected[ours.index].to_dict(), abs=1e-6)


def test_in_a_long_tail_the_unfitted_items_borrow_neighbours_on_the_scale_of_the_weights():
    def tables(**settings):
        recsys_sql.build(SAMPLE, select=["ease"], settings=settings)
        with recsys_sql.connect() as file:
            rank = file.query("from item_stats").set_index("item_id").popularity_rank
            names = set(file.models().name) & {"covisit.neighbours", "ease.neighbours"}
            pairs = {name: file.query(f"from {name}") for name in names}
        return {
            name.partition(".")[0]: rows.assign(own=rows.item_id.map(rank), other=rows.other_id.map(rank))
            for name, rows in pairs.items()
        }

    ours = {name: rows.set_index(["own", "other"]).sort_index() for name, rows in tables(ease_items=60).items()}
    visited, weights = ours["covisit"].query("rank <= 30").similarity, ours["ease"].similarity
    both = visited.loc[31:60, :60]
    expected = visited.loc[61:] * weights.reindex(both.index).sum() / both.sum()
    assert len(expected) > 1000
    assert weights.loc[61:].to_dict() == pytest.approx(expected.to_dict(), rel=1e-5)
    for settings in ({"ease_items": 60, "ease_borrowed": 0}, {"ease_items": RATINGS.movieId.nunique() - 5}):
        [fitted] = tables(**settings).values()
        assert fitted.own.max() <= settings["ease_items"]


@pytest.mark.parametrize("method", ["covisit", "ease"])
def test_a_dislike_counts_against_an_items_neighbours_by_a_quarter_of_its_liking(sample, method):
    def scores(rate):
        lists = sample.recommend(rate=rate, method=method, n=400)
        return lists[lists.method == method].set_index("item_id").score

    liking = (0.5 - (0.5 + 0.35 * 4.5)) / (0.65 * 4.5)
    alone, other = scores({"Alien": 5}), scores({"The Matrix": 5})
    expected = (alone + liking / 4 * other).dropna().nlargest(5)
    ours = scores({"Alien": 5, "The Matrix": 0.5})
    assert ours[expected.index].to_dict() == pytest.approx(expected.to_dict(), rel=1e-5)


def test_latent_scores_come_from_the_leading_singular_vectors_by_their_strength(sample):
    matrix = sessions(sample)
    _, strengths, vectors = np.linalg.svd(matrix, full_matrices=False)
    vectors = pd.DataFrame(vectors[:32].T, matrix.columns)
    expected = (vectors @ (vectors.loc[40] * strengths[:32] / strengths[0])).drop(40).nlargest(10)
    ours = sample.similar(item=40, method="latent").set_index("item_id").score
    assert ours.to_dict() == pytest.approx(expected.to_dict(), abs=1e-4)


def test_factors_show_their_top_items_and_topics_their_top_words(sample):
    most_rated = RATINGS.movieId.value_counts().index[:20]
    assert sample.query("from latent.factors where factor = 1 and rank <= 3").item_id.isin(most_rated).all()
    words = sample.query("from topics.words where rank = 1")
    assert len(words) > 20
    assert (words.topic.str.split("/").str[0] == words.word).all()


def test_topics_and_content_reach_items_that_nobody_has_rated(sample):
    for method in ("topics", "content"):
        lists = sample.similar("Toy Story", method=method, n=100)
        assert lists.set_index("item_id").method[4] == method


def test_a_text_column_joins_the_genres():
    recsys_sql.build(SAMPLE, select=["content"], settings={"content_columns": "director"})
    with recsys_sql.connect() as file:
        lists = file.recommend(rate={"Pulp Fiction": 5}, n=3)
    assert lists.reason.str.contains("director Quentin Tarantino").all()


@pytest.mark.parametrize("method", ["hybrid", "covisit", "ease", "item_based", "latent", "content"])
def test_a_dislike_counts_against(sample, method):
    liked = sample.recommend(rate={"Alien": 5, "Toy Story": 5}, method=method).title
    disliked = sample.recommend(rate={"Alien": 5, "Toy Story": 0.5}, method=method).title
    assert liked.str.startswith("Toy Story").any()
    assert not disliked.str.startswith("Toy Story").any()


@pytest.mark.parametrize("method", ["covisit", "ease", "item_based", "latent"])
def test_a_reason_names_the_two_largest_terms_and_says_liked_only_of_likes(sample, method):
    rated = sample.query("from ratings join items using (item_id) where user_id = 7").set_index("item_id")
    terms = sample.query(f"from {method}.terms where user_id = 7 and contribution > 0")
    for row in sample.recommend(7, method=method).itertuples():
        behind = rated.loc[terms[terms.item_id == row.item_id].nlargest(2, "contribution").term]
        verb = "liked" if behind.rating.min() >= 4 else "rated"
        assert row.reason == f"Because you {verb} {' and '.join(behind.title)}"


def test_a_long_hybrid_list_begins_as_a_short_one_and_ends_in_its_members_further_items(sample):
    short, long = (sample.recommend(users=range(1, 40), n=n) for n in (50, 120))
    assert long[long["rank"] <= 50].item_id.tolist() == short.item_id.tolist()
    last = long[long.user_id == 7].iloc[-1]
    assert last.method == "hybrid"
    assert any(last.item_id in set(sample.recommend(7, method=m, n=120).item_id[50:]) for m in ("covisit", "ease"))
    assert sample.explain(7, item=int(last.item_id), n=120).score[0] == last.score > 0


def test_the_hybrid_adds_up_its_members_shares(sample):
    depth = int(setting(sample, "hybrid_depth"))
    expected = pd.Series(dtype=float)
    for method, fade in {"covisit": 1, "ease": 1, "content": 0.7, "popular": 0.7, "trending": 0.7}.items():
        lists = sample.recommend(597, method=method, n=depth)  # three ratings, of the ten that end the fading
        scores = lists[lists.method == method].set_index("item_id").score
        expected = expected.add(setting(sample, f"hybrid_{method}") * fade * scores / scores.max(), fill_value=0)
    ours = sample.recommend(597).set_index("item_id").score
    assert ours.to_dict() == pytest.approx(expected.nlargest(10).to_dict(), rel=1e-5)


def test_predictions_stay_on_the_scale_and_follow_taste(sample):
    everything = "with pairs as (from user_stats, items where user_id % 40 = 0) from predict_many('pairs')"
    assert sample.query(everything).prediction.between(0.5, 5).all()
    fan, foe = (sample.predict(rate={"Alien": stars, "Up": 3}, title="Aliens").prediction[0] for stars in (5, 1))
    assert fan > foe


def test_a_prediction_is_both_biases_and_an_average_of_residuals(sample):
    item, user, stars = RATINGS.movieId, RATINGS.userId, RATINGS.rating
    n, table = item.value_counts(), RATINGS.pivot(index="userId", columns="movieId", values="rating")

    def by_user(values):
        return values.groupby(user).sum() / (user.value_counts() + 10)

    generosity = by_user((stars - item.map(table.mean())) * item.map(n / (n + 5)))
    excess = (stars - stars.mean() - user.map(generosity)).groupby(item).sum()
    fame, bias = np.log(n + 3)[n > 1], (excess / n)[n > 1]
    tilt = ((fame - fame.mean()) * bias).sum() / (((fame - fame.mean()) ** 2).sum() + 10)
    baseline = stars.mean() + (excess + 5 * (bias.mean() + tilt * (np.log(n + 3) - fame.mean()))) / (n + 5)
    above, theirs = table - baseline, table * 0 + baseline
    centred = theirs.sub(theirs.mean(axis=1), axis=0)
    slope = (centred * above).sum(axis=1) / ((centred**2).sum(axis=1) + 20 * (4.5 / 4) ** 2)
    shift = by_user(stars - item.map(baseline)) - slope * theirs.mean(axis=1)
    expected = pd.DataFrame(np.outer(1 + slope, baseline), table.index, baseline.index).add(shift, axis=0)

    residual = table - expected
    telling = residual.where(residual.abs().ge(0.6 * above.std(axis=1, ddof=0), axis=0)).loc[:, n[n > 15].index]
    x, seen = telling.fillna(0), telling.notna().astype(float)
    squares, shared = (x**2).T @ seen, seen.T @ seen
    similarity = (x.T @ x) / np.sqrt(squares * squares.T) * (shared - 1) / (shared - 1 + 50)
    for asked in (1, 43, 12):
        nearest = similarity[asked].drop(asked).nlargest(100)
        weight = (nearest[nearest > 0] ** 2).where(residual.loc[42].notna())
        by_hand = expected.loc[42, asked] + (weight * residual.loc[42]).sum() / (weight.sum() + 0.03)
        assert sample.predict(42, item=asked).prediction[0] == pytest.approx(min(by_hand, 5), abs=1e-5)


@pytest.mark.parametrize("method", ["predict", "top_rated"])
def test_a_scale_below_zero_gives_the_same_lists(sample, method):
    with recsys_sql.from_source(ratings=RATINGS.assign(rating=RATINGS.rating - 4.5)) as lower:
        shifted = lower.recommend(users=[7, 42], method=method, n=30)
    usual = sample.recommend(users=[7, 42], method=method, n=30)
    assert (shifted.score < 0).any()
    assert (shifted.score + 4.5).tolist() == pytest.approx(usual.score.tolist(), abs=1e-4)


def test_diversity_breaks_up_a_run_of_sequels(sample):
    def sequels(diversity):
        lists = sample.recommend(rate={"Star Wars: Episode IV - A New Hope": 5}, n=5, diversity=diversity)
        return lists.title.str.startswith("Star Wars").sum()

    assert sequels(0) >= 2
    assert sequels(0.9) == 1


def test_an_audience_from_given_scores_keeps_the_usable_ones_and_is_filled_up(sample):
    given = "with mine as (from (values (7, 1), (7, 3), (8, 2), (9, 0), (10, null), (99999, 9)) as t(user_id, score))"
    audience = sample.query(f"{given} from audience(4, n := 4, scores := 'mine')")
    assert audience[["user_id", "score"]].to_numpy()[:2].tolist() == [[7, 3], [8, 2]]
    assert audience.method.tolist() == ["covisit", "covisit", "content", "content"]


def test_an_audience_by_predict_has_the_best_predictions_even_of_a_poorly_rated_item(sample):
    [item] = sample.query("from item_stats where n_ratings > 30 order by mean_rating limit 1").item_id
    pairs = f"select user_id, {item} as item_id from user_stats except select user_id, item_id from ratings"
    best = sample.query(f"with pairs as ({pairs}) from predict_many('pairs') order by prediction desc limit 10")
    audience = sample.audience(item=item, method="predict")
    assert audience.user_id.tolist() == best.user_id.tolist()
    assert audience.score.tolist() == pytest.approx(best.prediction.tolist(), abs=1e-5)


def test_a_new_items_audience_leans_to_its_genres(sample):
    audience = sample.audience(item=4, n=20)  # an animated film that nobody has rated
    animated = "select user_id, avg(Animation) as share from ratings join item_genre_flags using (item_id) group by 1"
    share = sample.query(animated).set_index("user_id").share
    assert share[audience.user_id].mean() > 2 * share.mean()


def test_similar_users_report_the_correlation_of_their_shared_ratings(sample):
    table = RATINGS.pivot(index="movieId", columns="userId", values="rating")
    nearest = sample.similar_users(42, n=40)
    assert len(nearest) == 40
    for row in nearest.itertuples():
        assert row.n_shared == len(table[[42, row.neighbour_id]].dropna())
        assert row.correlation == pytest.approx(table[42].corr(table[row.neighbour_id]))


def test_an_empty_stock_list_allows_nothing(sample):
    assert sample.query("from recommend(42, only_items := (select list(item_id) from items where year < 0))").empty
    assert sample.recommend(42, only_items=[]).empty


def test_a_shopper_is_offered_what_they_keep_buying_once_own_items_are_let_in():
    bought = {"ann": ["007"] * 9 + ["tea"] * 2 + ["jam"], "bo": ["jam", "bun"], "cy": ["jam", "bun"]}
    orders = pd.DataFrame([(user, item) for user, items in bought.items() for item in items], columns=["user", "item"])
    recsys_sql.build(ratings=orders, select=["covisit"])
    with recsys_sql.connect() as file:
        assert file.recommend("ann").item_id.tolist() == ["bun"]
        assert file.recommend("ann", include_rated=True).item_id[0] == "007"
        assert "007" not in file.recommend("ann", include_rated=True, except_items=["007"]).item_id.values
        with pytest.raises(RecsysError, match='"7" where the catalogue has "007"'):
            file.recommend("ann", include_rated=True, except_items=[7])


def test_being_popular_makes_nothing_similar_in_the_hybrid():
    ratings = pd.DataFrame({"user": [1, 1, 2, 3, 4], "item": ["gin", "tonic", "tea", "tea", "tea"]})
    recsys_sql.build(ratings=ratings, select=["hybrid"])
    with recsys_sql.connect() as file:
        assert file.similar("gin")[["item_id", "method"]].to_numpy().tolist() == [
            ["tonic", "hybrid"],
            ["tea", "popular"],
        ]


def test_an_id_is_never_taken_for_a_title(sample):
    assert sample.search("id:12").query("item_id == 12").empty
    with pytest.raises(RecsysError, match="matches no item"):
        sample.similar("id:12")


@pytest.mark.parametrize("entries", ["[{title: 'Alien', ratng: 1.5}]", "(select [{item_id: 43, Stars: 1}])"])
def test_a_rating_under_another_name_is_not_taken_for_a_favourite(sample, entries):
    with pytest.raises(RecsysError, match="Name it rating"):
        sample.query(f"from recommend_for({entries})")
    assert len(sample.query("from recommend_for([{title: 'Alien', rating: 1.5, note: 'x'}])")) == 10


@pytest.mark.parametrize("column", ["nope", "title"])
def test_a_boost_that_is_no_column_of_numbers_lists_those_that_are(sample, column):
    with pytest.raises(RecsysError, match="Choose from year"):
        sample.recommend(42, boost=column)
