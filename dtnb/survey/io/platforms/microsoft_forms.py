"""Microsoft Forms: an id, two times, an address and a name, and then the questions."""

import re

from dtnb.survey.column import Column
from dtnb.survey.io.tables.layout import Heading, Holds, Layout, Rows

START = re.compile(
    r"start ?(time|zeit|tid)|heure de début|hora de in[ií]cio|ora di inizio|begintijd|godzina rozpoczęcia"
    r"|[开開]始[时時][间間刻]"
)
RECORD = re.compile(
    r"last modified time|language|total points|quiz feedback|grade posted time|(points|feedback) - .*"
    r"|zeitpunkt der letzten änderung|heure de la dernière modification|hora d[ae] (la )?última modifica.*"
    r"|上次修改时间|最終変更時刻",
    re.DOTALL,
)


class MicrosoftForms(Layout):
    """The workbook of responses, or its CSV."""

    platform = "Microsoft Forms"

    @classmethod
    def of(cls, rows: Rows) -> "MicrosoftForms | None":
        keys = [name.lower() for name in rows[0]]
        if len(keys) < 4 or keys[0] != "id" or not START.fullmatch(keys[1]):
            return None
        n_records = 5 if re.search("mail|correo|messagerie|邮件|郵件|メール", keys[3]) else 3
        are_records = (position < n_records or RECORD.fullmatch(key) for position, key in enumerate(keys))
        pairs = zip(rows[0], are_records, strict=True)
        return cls([Heading(name, holds=Holds.RECORD if is_record else Holds.ANYTHING) for name, is_record in pairs])

    def joint(self, heading: Heading, column: Column) -> str:
        """Every option that was ticked is followed by a semicolon, the last too."""
        cells = column.distinct[1]
        return ";" if cells and all(str(cell).endswith(";") for cell in cells) else ""
