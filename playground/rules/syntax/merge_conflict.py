"""The input holds git's markers of a merge conflict.

Both sides of the conflict are in the file, between `<<<<<<<` and `>>>>>>>`. No fix is offered, since only you can know
which side is right.
"""

from playground.diagnosis.problems import reader_rule
from playground.diagnosis.rule import Example

RULE = reader_rule("merge-conflict", Example("<<<<<<< HEAD\nreplicaCount: 2\n=======\nreplicaCount: 3\n>>>>>>> main\n"))
