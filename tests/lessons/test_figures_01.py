from support.course import COURSE, shown_text
from support.judging import taught_names

LESSON = COURSE.lesson("01")


def test_the_digits_experiment_really_gives_the_matrix():
    names = taught_names(LESSON)
    assert (len(names["y_test"]), names["y_test"].sum()) == (450, 47)
    assert names["matrix"].tolist() == [[403, 0], [9, 38]]


def test_the_rates_are_shown():
    shown = shown_text(LESSON)
    assert "Share of nines | 0.104" in shown
    assert "Always “not 9”: Accuracy 0.896, Recall 0.000" in shown
    assert "Logistic regression: Accuracy 0.980, Recall 0.809" in shown
