"""What every interval and test has in common."""

SEED = 0
DRAWS = 10_000
TAIL = 0.025
# Half a text at either extreme (Jeffreys' prior) keeps small, uniform samples from looking sure.
PRIOR = 0.5
