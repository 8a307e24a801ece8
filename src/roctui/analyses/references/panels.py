"""The papers that describing, screening, panels and the evaluation of risks cite."""

from roctui.findings.reference import Reference

BENJAMINI = Reference(
    "Benjamini Y, Hochberg Y",
    1995,
    "Controlling the false discovery rate: a practical and powerful approach to multiple testing",
    "Journal of the Royal Statistical Society, Series B",
    57,
    "289-300",
    doi="10.1111/j.2517-6161.1995.tb02031.x",
)
BOOS = Reference("Boos DD", 1992, "On generalized score tests", "The American Statistician", 46, "327-333")
COX_CALIBRATION = Reference(
    "Cox DR",
    1958,
    "Two further applications of a model for binary regression",
    "Biometrika",
    45,
    "562-565",
    doi="10.1093/biomet/45.3-4.562",
)
DEMLER = Reference(
    "Demler OV, Pencina MJ, D'Agostino RB",
    2012,
    "Misuse of DeLong test to compare AUCs for nested models",
    "Statistics in Medicine",
    31,
    "2577-2587",
    doi="10.1002/sim.5328",
)
DEY = Reference(
    "Dey R, Schmidt EM, Abecasis GR, Lee S",
    2017,
    "A fast and accurate algorithm to test for binary phenotypes and its application to PheWAS",
    "American Journal of Human Genetics",
    101,
    "37-49",
)
FIRTH = Reference(
    "Firth D",
    1993,
    "Bias reduction of maximum likelihood estimates",
    "Biometrika",
    80,
    "27-38",
    doi="10.1093/biomet/80.1.27",
)
KERR = Reference(
    "Kerr KF, Brown MD, Zhu K, Janes H",
    2016,
    "Assessing the clinical impact of risk prediction models with decision curves: guidance for correct interpretation "
    "and appropriate use",
    "Journal of Clinical Oncology",
    34,
    "2534-2540",
)
LE_CESSIE = Reference(
    "le Cessie S, van Houwelingen JC",
    1992,
    "Ridge estimators in logistic regression",
    "Applied Statistics",
    41,
    "191-201",
)
LEDELL = Reference(
    "LeDell E, Petersen M, van der Laan M",
    2015,
    "Computationally efficient confidence intervals for cross-validated area under the ROC curve estimates",
    "Electronic Journal of Statistics",
    9,
    "1583-1607",
    doi="10.1214/15-EJS1035",
)
LIANG = Reference(
    "Liang KY, Zeger SL", 1986, "Longitudinal data analysis using generalized linear models", "Biometrika", 73, "13-22"
)
ROSNER = Reference(
    "Rosner B, Grove D",
    1999,
    "Use of the Mann-Whitney U-test for clustered data",
    "Statistics in Medicine",
    18,
    "1387-1400",
)
TIBSHIRANI = Reference(
    "Tibshirani R",
    1996,
    "Regression shrinkage and selection via the lasso",
    "Journal of the Royal Statistical Society, Series B",
    58,
    "267-288",
    doi="10.1111/j.2517-6161.1996.tb02080.x",
)
VAN_CALSTER = Reference(
    "Van Calster B, Nieboer D, Vergouwe Y, De Cock B, Pencina MJ, Steyerberg EW",
    2016,
    "A calibration hierarchy for risk models was defined: from utopia to empirical data",
    "Journal of Clinical Epidemiology",
    74,
    "167-176",
    doi="10.1016/j.jclinepi.2015.12.005",
)
VICKERS = Reference(
    "Vickers AJ, Elkin EB",
    2006,
    "Decision curve analysis: a novel method for evaluating prediction models",
    "Medical Decision Making",
    26,
    "565-574",
    doi="10.1177/0272989X06295361",
)
WESTFALL = Reference(
    "Westfall PH, Young SS",
    1993,
    "Resampling-Based Multiple Testing: Examples and Methods for p-Value Adjustment",
    publisher="Wiley, New York",
)
YANG = Reference(
    "Yang D, Dalton JE",
    2012,
    "A unified approach to measuring the effect size between two groups using SAS",
    publisher="SAS Global Forum 2012, paper 335-2012",
)
