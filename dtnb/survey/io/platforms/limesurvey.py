"""LimeSurvey: one header row of codes, of questions or of both, with a question's items in square brackets."""

import html
import re

from dtnb.survey.io.tables.layout import Heading, Holds, Layout, Rows, bracketed

LAST_PAGE = re.compile(
    r"last ?page|letzte seite|dernière page|última p[aá]gina|ultima pagina|laatste pagina|ostatnia strona"
    r"|последняя страница|最后一?页|最終ページ"
)
LANGUAGE = re.compile(r"start.?(language|sprache|taal)|langue de départ|(lenguaje|idioma) inicial|lingua iniziale")
# What may follow those two, by code or in the languages above.
RECORD = re.compile(
    r"seed|token|access code|startdate|datestamp|ipaddr|refurl|date (started|last action)|ip address|referrer url"
    r"|zufalls.*startwert|zugangs.*|datum .*|ip-adresse|weiterleitungs-url|tête de série|code d'accès|date de l.*"
    r"|adresse ip|url référente|semilla|semente|seme|contraseña|fecha de (inicio|la última).*|dirección ip|url d[ei] .*"
    r"|data d[aei] (in[ií][cz]io|última|ultima).*|endereço ip|indirizzo ip|ip-adres|随机种子|开始(语言|日期)"
)
TOTAL_TIME = re.compile(r"interviewtime|total time|gesamtzeit|temps total|tiempo total|tempo totale?|totale tijd")
TYPED = re.compile(r"\[(other|\w*comment|sonstiges|kommentar|autre|commentaire|otro|comentario|outros?|altro|其它)\]")
CODE = re.compile(r"^\w+(\[\w+\])*\. ")  # in front of the question


class LimeSurvey(Layout):
    """An export in which N/A stands for a question that was not shown."""

    platform, gaps = "LimeSurvey", ("N/A",)

    @classmethod
    def of(cls, rows: Rows) -> "LimeSurvey | None":
        names = rows[0]
        has_codes = names[0].startswith("id. ")
        keys = [name.partition(". ")[0].lower() if has_codes else name.lower() for name in names]
        known = [at for at, key in enumerate(keys[:6]) if LAST_PAGE.fullmatch(key) or LANGUAGE.fullmatch(key)]
        if not known or (len(known) == 1 and not re.match(r"id\b|.*\bid$|.*编号", keys[0])):
            return None
        first = next((at for at in range(known[-1] + 1, len(keys)) if not RECORD.fullmatch(keys[at])), len(keys))
        timings = next((at for at, key in enumerate(keys) if TOTAL_TIME.fullmatch(key)), len(keys))
        headings = []
        for position, name in enumerate(names):
            question = CODE.sub("", name) if has_codes else name
            heading = bracketed(name, html.unescape(re.sub("</?[a-z][^<>]*>", " ", question)))
            if not first <= position < timings:
                heading = Heading(name, holds=Holds.RECORD)
            elif TYPED.search(name.lower()):
                heading.holds = Holds.TYPED
            elif heading.group:
                heading.holds = Holds.FLAG
            headings.append(heading)
        return cls(headings)
