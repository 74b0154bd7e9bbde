"""KoboToolbox: the form's questions, between the device's records and the server's."""

import re

from dtnb.survey.io.tables.layout import Heading, Holds, Layout, Rows

# R puts an X in front of a name that starts with an underscore, and turns slashes into full stops.
OF_THE_SERVER = re.compile(
    r"X?_(id|uuid|submission_time|validation_status|notes|status|submitted_by|tags|index|_?version_+\d*|parent_\w+"
    r"|submission_\w+|.+_(latitude|longitude|altitude|precision))"
)
OF_THE_DEVICE = re.compile(
    r"start|end|today|deviceid|subscriberid|simserial|phonenumber|imei|username|audit|meta[/.].*|instanceID|.+_URL"
)


class KoboToolbox(Layout):
    """An export with names or labels. A tick-all question is followed by a column "question/option" for each."""

    platform = "KoboToolbox"

    @classmethod
    def of(cls, rows: Rows) -> "KoboToolbox | None":
        names = rows[0]
        if sum(map(bool, map(OF_THE_SERVER.fullmatch, names))) < 2:
            return None
        headings, question = [], Heading("")
        for position, name in enumerate(names):
            heading, cells = Heading(name), {row[position] for row in rows[1:]}
            if OF_THE_SERVER.fullmatch(name) or OF_THE_DEVICE.fullmatch(name):
                heading.holds = Holds.RECORD
            elif name.startswith((f"{question.name}/", f"{question.name}.")) and cells <= {"0", "1", "", "NA"}:
                option = name[len(question.name) + 1 :]
                heading = Heading(name, f"{question.name} - {option}", question.name, Holds.FLAG)
                question.holds = Holds.RECORD  # it only repeats its options
            else:
                question = heading
            headings.append(heading)
        return cls(headings)
