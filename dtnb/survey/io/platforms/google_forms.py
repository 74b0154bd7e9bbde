"""Google Forms: a time stamp, and then the questions, with a grid's rows in square brackets."""

import re

from dtnb.survey.io.tables.layout import Holds, Layout, Rows, bracketed

TIMESTAMP = re.compile(
    r"Timestamp|Zeitstempel|Horodateur|Marca temporal|Carimbo de data/hora|Informazioni cronologiche|Tijdstempel"
    r"|Sygnatura czasowa|Časová značka|Zaman damgası|Отметка времени|Dấu thời gian"
    r"|时间戳记|時間戳記|タイムスタンプ|타임스탬프"
)
RECORD = re.compile(
    r"Email [Aa]ddress|Username|E-Mail-Adresse|Adresse e-mail|Dirección de correo electrónico|Endereço de e-mail"
    r"|电子邮件地址|メールアドレス|Total score"
)
OF_A_QUIZ = (" [Score]", " [Feedback]")


class GoogleForms(Layout):
    """The responses, downloaded from the form or from its spreadsheet."""

    platform = "Google Forms"

    @classmethod
    def of(cls, rows: Rows) -> "GoogleForms | None":
        names = rows[0]
        if not (TIMESTAMP.fullmatch(names[0]) and any(re.search(r"[?？\]]$| .* .* ", name) for name in names)):
            return None
        headings = [bracketed(name, name) for name in names]
        for position, heading in enumerate(headings):
            if position == 0 or (position < 4 and RECORD.fullmatch(heading.name)) or heading.name.endswith(OF_A_QUIZ):
                heading.holds = Holds.RECORD
        return cls(headings)
