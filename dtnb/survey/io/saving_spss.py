"""See `spss_names`."""

from dtnb.survey.io.spss_names import ANSWER_BYTES, LABEL_BYTES, spss_names

__all__ = ["ANSWER_BYTES", "LABEL_BYTES", "spss_names"]
