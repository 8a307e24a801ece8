"""Cut-offs, and the accuracy of a yes/no result."""

from roctui.analyses.core.listing import Listing

LISTINGS: tuple[Listing, ...] = (
    Listing(
        name="cutoff",
        title="Cut-off",
        heading="Accuracy at a cut-off",
        question="Which cut-off should be used?",
        stage="Evaluate a test",
        keywords="threshold cutoff Youden sensitivity specificity PPV NPV likelihood ratio grey zone validation "
        "subgroup stage",
        help_page="cutoffs#run-it",
        result_page="cutoffs#read-the-result",
        module="roctui.analyses.thresholds.cutoff.analysis",
        suits="one marker",
    ),
    Listing(
        name="accuracy",
        title="Yes/no tests",
        heading="Diagnostic accuracy",
        question="How accurate are yes/no tests?",
        stage="Evaluate a test",
        keywords="sensitivity specificity 2x2 two-by-two table calculator McNemar PPV NPV predictive value likelihood "
        "ratio odds ratio binary positive negative indeterminate agreement kappa comparator non-inferiority "
        "verification bias Begg Greenes subgroup stage",
        help_page="yes-no-tests#run-it",
        result_page="yes-no-tests#read-the-result",
        module="roctui.analyses.thresholds.accuracy.analysis",
        suits="tests",
        works_without_data=True,
    ),
    Listing(
        name="classes",
        title="Several classes",
        heading="Discrimination among several classes",
        question="How well does it separate several classes?",
        stage="Evaluate a test",
        keywords="multiclass three-way ordinal stages grades volume VUS surface Hand Till generalised Youden "
        "classifier probabilities softmax macro one-vs-rest confusion matrix",
        help_page="yes-no-tests#several-classes",
        result_page="yes-no-tests#read-a-result-of",
        module="roctui.analyses.thresholds.classes.analysis",
        suits="classes",
    ),
)
