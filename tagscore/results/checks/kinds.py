"""Every kind of finding. The table, the summary, the gates and the docs all go by this list."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

LARGE_SHARE = 0.05  # of an input's articles or tags
MOST_UNLABELLED = 0.5  # many articles may really have no topics
MOST_NOT_DONE = 0.1  # of an audit's weight

Level = Literal["warning", "info"]


class About(Enum):
    INPUTS = auto()  # its warning says that the numbers may not be those that were meant
    OUTPUT = auto()  # other runs, which leave this one's numbers as they are
    MODEL = auto()
    ADVICE = auto()  # on a model, and so held back while that is in doubt


@dataclass(frozen=True)
class DoubtRule:
    """Makes a finding a doubt, if it touches `over` that share of its input."""

    # Words that follow "If": the reading in which the numbers are right after all.
    # None if the message has other lines of config for every reading.
    accept_if: str | None
    over: float = LARGE_SHARE
    only_understates: bool = False  # where it is about one model, that can only look worse by it


@dataclass(frozen=True)
class Kind:
    code: str
    meaning: str
    about: About = About.INPUTS
    level: Level = "warning"
    doubt: DoubtRule | None = None


# In the order in which they are told: what spoils the numbers comes first.
_DECLARED = [
    Kind("missing_partition", "An input lacks a partition that another has, or its marker."),
    Kind(
        "empty_file",
        "A text file has no bytes at all. It touches the partitions that have only such files.",
        doubt=DoubtRule("there really were no tags", only_understates=True),
    ),
    Kind("no_rows", "Truth or a model has only files without rows."),
    Kind(
        "added_column",
        "A table's older files lack a column or nested field that its tags are read by.",
    ),
    Kind(
        "unread_table_log",
        "An input lies in a folder whose live files only a log knows. That is refused, unless this "
        "finding is accepted.",
    ),
    Kind(
        "few_shared_ids",
        "Truth and a model share under 5% of the smaller side's ids.",
        doubt=DoubtRule("they really are of different articles"),
    ),
    Kind(
        "few_shared_topics",
        "Over 90% of a model's tags have topics that truth never has, and it lacks those of most "
        "true tags; or over 5% of an input's tags would match by name. Ignored ones count too.",
        doubt=DoubtRule("they really are other topics"),
    ),
    Kind(
        "failed_rows",
        "A model has an unused column like `error`, which is filled where it gives no topics; or "
        "under `list_text`, answers that are empty or lack the topics' key.",
        doubt=DoubtRule("those are meant to count as having no tags", only_understates=True),
    ),
    Kind(
        "partial_model",
        "A model has no row on whole days, or in whole partitions, and chance does not explain it.",
        doubt=DoubtRule("it really gave them no tags", only_understates=True),
    ),
    Kind(
        "partial_truth",
        "Truth has no row on whole days that have articles, and chance does not explain it.",
        doubt=DoubtRule("those articles really have no topics"),
    ),
    Kind("late_truth", "Truth has no row for the last days, which hold 20 or more of `articles`."),
    Kind("no_recent_articles", "A `recent` window has no judged article."),
    Kind(
        "undated_articles",
        "`dates` is set, and some of `articles` have none, so they are left out.",
    ),
    Kind(
        "ignored_score_column",
        "Every row counts as predicted, though a column looks like a score.",
        doubt=DoubtRule("every row is a tag that the model gave"),
    ),
    Kind(
        "ignored_truth_column",
        "Every row of truth counts as true, though a column such as `answer` looks like a verdict; "
        "or a flag such as `was_cancelled` marks articles that nobody judged; or it is "
        "a sheet for `audits`.",
        doubt=DoubtRule("every row is a true tag"),
    ),
    Kind(
        "several_raters",
        "A pair of truth is both accepted and rejected, or an unused column like `annotator` "
        "differs within articles.",
        doubt=DoubtRule("anyone's yes is enough, as when each added some tags"),
    ),
    Kind(
        "raters_disagree",
        "Under `rater`, the agreement is below 0.1, so that the majority drops most tags.",
        doubt=DoubtRule("they really disagree that much"),
    ),
    Kind(
        "one_sided_truth",
        "Truth has 50 or more pairs, some say no, and `unlisted` is not set. Either 98% are a "
        "model's tags, or it rejects other pairs too without listing all.",
        doubt=DoubtRule(None),
    ),
    Kind(
        "unclear_answers",
        "Under `unlisted: unknown`, answers like `unsure`, or another word for yes, count as a no.",
        doubt=DoubtRule("they do mean no"),
    ),
    Kind(
        "unverified_tags",
        "Under `unlisted: unknown`, truth does not list some of a model's tags. It is a doubt also "
        "under 5%, if they can reverse a comparison.",
        level="info",
        doubt=DoubtRule("the verified ones were chosen at random"),
    ),
    Kind(
        "audit_incomplete",
        "Rows of `audits` are not done; or articles have a weight and no truth, where others have "
        "no weight. It is a doubt from a tenth of the weight on.",
        level="info",
        doubt=DoubtRule("they were left out at random", over=MOST_NOT_DONE),
    ),
    Kind(
        "audit_weights",
        "The sheets stand for a quarter more articles than there are; or without `dates`, for far "
        "fewer, which is only a warning.",
        doubt=DoubtRule("the other articles are not in the inputs"),
    ),
    Kind(
        "mistyped_topics",
        "A sheet has a topic that no model has, or that is ignored, and that is near a known one.",
        doubt=DoubtRule("they are meant as they are"),
    ),
    Kind(
        "unmatched_values",
        "No row meets a `where` or `positive_if`, or some miss it only by their spelling.",
    ),
    Kind(
        "indicator_topics",
        "The topics are 0 and 1 and repeat within articles, or all look like `1 0 0`.",
        doubt=DoubtRule("those are the topics' names"),
    ),
    Kind(
        "null_as_topic",
        "A topic is `NULL`, `None` or `nan`, and `topics` does not list it.",
        doubt=DoubtRule("it really is a topic"),
    ),
    Kind(
        "condition_as_topic",
        "`where` names a column of a wide table, which so stays a topic, though no other input has "
        "it as one.",
        doubt=DoubtRule("it really is a topic"),
    ),
    Kind(
        "shifted_rows",
        "Beside `numbered_rows`, another input has as many ids, which seem to start at 1.",
        doubt=DoubtRule("they start at 0"),
    ),
    Kind("blank_cells", "Wide truth has blanks beside its zeros. They count as 0."),
    Kind(
        "near_duplicate_topics",
        "Topics differ only in case, spaces, Unicode form, a last full stop, a number's `.0` or "
        "zeros in front that only one input has, and `topics` does not list both.",
    ),
    Kind(
        "near_duplicate_slice_values",
        "Slice values differ only as near-duplicate topics do, or in leading zeros.",
    ),
    Kind(
        "unbinned_slice",
        "A column of numbers has over 50 values in `slices`, and no `bins`.",
        level="info",
    ),
    Kind(
        "joined_topics",
        "A topic holds `|` or is in brackets; or many split, at one character, into other topics; "
        "or most end with a score. Topics that `topics` lists are meant as they are.",
        doubt=DoubtRule("each is one topic"),
    ),
    Kind("topics_never_true", "Most articles are given a topic that truth never has."),
    Kind(
        "unlabelled_articles",
        "Predicted articles have no truth row, and no `articles` vouches for them; or over half of "
        "all articles have none.",
        doubt=DoubtRule(None, over=MOST_UNLABELLED),
    ),
    Kind(
        "duplicate_pairs",
        "Pairs are repeated. It touches the articles in which a model's repeats disagree.",
        level="info",
        doubt=DoubtRule("the model repeats pairs by design, as for each passage of a text"),
    ),
    Kind(
        "several_answers",
        "A model has more lists of topics than articles, and their repeats do not explain that.",
        doubt=DoubtRule("an article has several lists by design, as for each passage of a text"),
    ),
    Kind(
        "unanswered_articles",
        "A model has no row for some articles, and that decides a comparison; or `unanswered: "
        "skip` left articles out.",
        level="info",
        doubt=DoubtRule(None, only_understates=True),
    ),
    Kind(
        "rows_left_out",
        "Rows are outside the population, the vocabulary or a topic's lifespan, or have no date. "
        "It is a warning if over 5% of the articles with truth are not in `articles`, or over 5% "
        "of an input's rows are dropped for their topic.",
        level="info",
    ),
    Kind(
        "empty_cluster",
        "`articles.cluster` is empty for every judged article.",
        doubt=DoubtRule("none of them is a copy of another"),
    ),
    Kind(
        "few_clusters",
        "The clusters are too few, or too unequal, for an interval.",
    ),
    Kind(
        "unmatched_topics",
        "`costs` or a table of thresholds names a topic that the run lacks, or "
        "`ranking.propensity.truth` has none of its topics.",
    ),
    Kind("scores_outside_grid", "Scores lie outside 0 to 1, and `ranking.grid` is not set."),
    Kind(
        "shift",
        "An incident is open: a model broke or slid, or articles or their truth are missing.",
        About.MODEL,
    ),
    Kind(
        "future_run",
        "A run with a date in the future holds `latest/`. The message says how to withdraw it.",
        About.OUTPUT,
    ),
    Kind(
        "shared_name",
        "Two config files with one stem publish to this output, and replace each other's nights.",
        About.OUTPUT,
    ),
    Kind(
        "damaged_run",
        "A file of one of the 60 newest runs is gone, empty or cut short, or one that this run "
        "needed cannot be read.",
        About.OUTPUT,
    ),
    Kind("sparsity_trap", "Hamming loss is no better than predicting nothing.", About.ADVICE),
    Kind(
        "thresholds_decide",
        "A model is behind another, but ahead once each scored model has its advised thresholds.",
        About.ADVICE,
    ),
    Kind("better_threshold", "Another threshold does better on held-out articles.", About.ADVICE),
    Kind("under_tagging", "A model gives over a quarter fewer tags than truth has.", About.ADVICE),
    Kind("over_tagging", "A model gives over a quarter more tags than truth has.", About.ADVICE),
    Kind(
        "made_up_topics",
        "Under `unknown_topics: invented`, a model gives topics outside `topics`.",
        About.MODEL,
        "info",
    ),
    Kind("topics_changed", "The topics differ from the previous run's.", level="info"),
    Kind(
        "no_safe_threshold",
        "Under `min_precision`, some topics have no safe threshold, and so are never predicted.",
        About.MODEL,
        "info",
    ),
    Kind("topics_never_predicted", "Some true topics are never predicted.", About.ADVICE, "info"),
    Kind(
        "scores_cut_off",
        "The best threshold is at the lowest exported score.",
        About.ADVICE,
        "info",
    ),
    Kind(
        "regrouped",
        "Most rows that the run counted lay apart from their articles' other rows, and had to be "
        "gathered first, and they are 1.5M or more. That costs time only.",
        level="info",
    ),
]
KINDS = {kind.code: kind for kind in _DECLARED}


def codes_about(about: About) -> list[str]:
    return [kind.code for kind in _DECLARED if kind.about == about]
