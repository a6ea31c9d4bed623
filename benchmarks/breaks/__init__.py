"""The breaks that `vera impact` lists, against the errors of a compiler."""
