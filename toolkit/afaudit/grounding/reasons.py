"""Why a claim is flagged. These go into reports, so none of them quotes anybody."""

AMOUNT = "amount not in any source"
IDENTIFIER = "id not in any source"
LINK = "link or email address not in any source"
DATE = "date not in any source"
TIME = "time not in any source"
NUMBER = "number not in any source"
NAME = "name not in any source"
OTHER_RECORD = "value belongs to another record"
STATUS = "status differs from the record"
SWITCH = "contradicts a true or false field"
REVERSED = "says the opposite of a source"
EMPTY_FIELD = "states what the record leaves empty"
HOURS = "hours differ from the record"
ACTION = "no successful action of this kind"
CITATION = "cites a source that was not retrieved"
WORDING = "wording not supported by the sources"
SCORER = "judged unsupported by the second scorer"

# The most telling comes first.
REASONS = (
    *(ACTION, AMOUNT, IDENTIFIER, OTHER_RECORD, DATE, STATUS, SWITCH, HOURS, TIME, CITATION),
    *(REVERSED, LINK, NUMBER, EMPTY_FIELD, NAME, WORDING, SCORER),
)
