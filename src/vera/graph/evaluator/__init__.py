"""The one evaluator of the expression form: what a name means, what type a value has, and what text it makes.

`evaluator` is the way in. Its parts call each other through the `Evaluation` protocol, and answer with a `Resolution`.
"""
