"""The papers that the analyses of empirical curves cite."""

from roctui.findings.reference import Reference

AGRESTI_CAFFO = Reference(
    "Agresti A, Caffo B",
    2000,
    "Simple and effective confidence intervals for proportions and differences of proportions result from adding two "
    "successes and two failures",
    "The American Statistician",
    54,
    "280-288",
    doi="10.1080/00031305.2000.10474560",
)
BERGER = Reference(
    "Berger RL", 1982, "Multiparameter hypothesis testing and acceptance sampling", "Technometrics", 24, "295-300"
)
BOYD = Reference(
    "Boyd K, Eng KH, Page CD",
    2013,
    "Area under the precision-recall curve: point estimates and confidence intervals",
    "Lecture Notes in Computer Science",
    8190,
    "451-466",
    doi="10.1007/978-3-642-40994-3_29",
)
BRAGA = Reference(
    "Braga AC, Costa L, Oliveira P",
    2013,  # online in 2011, the year that Comp2ROC cites
    "An alternative method for global and partial comparison of two diagnostic systems based on ROC curves",
    "Journal of Statistical Computation and Simulation",
    83,
    "307-325",
)
CAMPBELL = Reference(
    "Campbell G",
    1994,
    "Advances in statistical methodology for the evaluation of diagnostic and laboratory tests",
    "Statistics in Medicine",
    13,
    "499-508",
)
DELONG = Reference(
    "DeLong ER, DeLong DM, Clarke-Pearson DL",
    1988,
    "Comparing the areas under two or more correlated receiver operating characteristic curves: a nonparametric "
    "approach",
    "Biometrics",
    44,
    "837-845",
    doi="10.2307/2531595",
)
DORFMAN = Reference(
    "Dorfman DD, Alf E",
    1969,
    "Maximum-likelihood estimation of parameters of signal-detection theory and determination of confidence "
    "intervals: rating-method data",
    "Journal of Mathematical Psychology",
    6,
    "487-496",
)
GU = Reference(
    "Gu J, Ghosal S, Roy A",
    2008,
    "Bayesian bootstrap estimation of ROC curve",
    "Statistics in Medicine",
    27,
    "5407-5420",
)
HANLEY_1982 = Reference(
    "Hanley JA, McNeil BJ",
    1982,
    "The meaning and use of the area under a receiver operating characteristic (ROC) curve",
    "Radiology",
    143,
    "29-36",
    doi="10.1148/radiology.143.1.7063747",
)
HANLEY_1983 = Reference(
    "Hanley JA, McNeil BJ",
    1983,
    "A method of comparing the areas under receiver operating characteristic curves derived from the same cases",
    "Radiology",
    148,
    "839-843",
    doi="10.1148/radiology.148.3.6878708",
)
HESTERBERG = Reference(
    "Hesterberg TC",
    2015,
    "What teachers should know about the bootstrap: resampling in the undergraduate statistics curriculum",
    "The American Statistician",
    69,
    "371-386",
    doi="10.1080/00031305.2015.1089789",
)
HOLM = Reference(
    "Holm S",
    1979,
    "A simple sequentially rejective multiple test procedure",
    "Scandinavian Journal of Statistics",
    6,
    "65-70",
)
KRISHNAMOORTHY = Reference(
    "Krishnamoorthy K, Yu J",
    2004,
    "Modified Nel and Van der Merwe test for the multivariate Behrens-Fisher problem",
    "Statistics & Probability Letters",
    66,
    "161-169",
    doi="10.1016/j.spl.2003.10.012",
)
MCCLISH = Reference(
    "McClish DK",
    1989,
    "Analyzing a portion of the ROC curve",
    "Medical Decision Making",
    9,
    "190-195",
    doi="10.1177/0272989X8900900307",
)
METZ = Reference(
    "Metz CE, Herman BA, Shen JH",
    1998,
    "Maximum likelihood estimation of receiver operating characteristic (ROC) curves from "
    "continuously-distributed data",
    "Statistics in Medicine",
    17,
    "1033-1053",
)
NEWCOMBE = Reference(
    "Newcombe RG",
    2006,
    "Confidence intervals for an effect size measure based on the Mann-Whitney statistic. Part 2: asymptotic "
    "methods and evaluation",
    "Statistics in Medicine",
    25,
    "559-573",
    doi="10.1002/sim.2324",
)
OBUCHOWSKI = Reference(
    "Obuchowski NA",
    1997,
    "Nonparametric analysis of clustered ROC curve data",
    "Biometrics",
    53,
    "567-578",
    doi="10.2307/2533958",
)
SILVERMAN = Reference(
    "Silverman BW", 1986, "Density Estimation for Statistics and Data Analysis", publisher="Chapman and Hall, London"
)
SNELL = Reference(
    "Snell KIE, Ensor J, Debray TPA, Moons KGM, Riley RD",
    2018,
    "Meta-analysis of prediction model performance across multiple studies: which scale helps ensure "
    "between-study normality for the C-statistic and calibration measures?",
    "Statistical Methods in Medical Research",
    27,
    "3505-3522",
)
VENKATRAMAN_1996 = Reference(
    "Venkatraman ES, Begg CB",
    1996,
    "A distribution-free procedure for comparing receiver operating characteristic curves from a paired experiment",
    "Biometrika",
    83,
    "835-848",
    doi="10.1093/biomet/83.4.835",
)
VENKATRAMAN_2000 = Reference(
    "Venkatraman ES",
    2000,
    "A permutation test to compare receiver operating characteristic curves",
    "Biometrics",
    56,
    "1134-1138",
    doi="10.1111/j.0006-341X.2000.01134.x",
)
ZHOU_GATSONIS = Reference(
    "Zhou XH, Gatsonis CA",
    1996,
    "A simple method for comparing correlated ROC curves using incomplete data",
    "Statistics in Medicine",
    15,
    "1687-1693",
)
ZOU_1997 = Reference(
    "Zou KH, Hall WJ, Shapiro DE",
    1997,
    "Smooth non-parametric receiver operating characteristic (ROC) curves for continuous diagnostic tests",
    "Statistics in Medicine",
    16,
    "2143-2156",
)
ZOU = Reference(
    "Zou GY, Donner A",
    2008,
    "Construction of confidence limits about effect measures: a general approach",
    "Statistics in Medicine",
    27,
    "1693-1702",
    doi="10.1002/sim.3095",
)
