"""What all our requests to the Hugging Face Hub have in common."""

import re

HUB_ID = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(\S+))?")
# A download would retry for minutes, so one short request goes first.
ANSWER_SECONDS = 8
