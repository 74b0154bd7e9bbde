"""What the files of SPSS, Stata and SAS share: a dictionary of labels in front of the codes."""
