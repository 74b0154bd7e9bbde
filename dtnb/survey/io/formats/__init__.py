"""The formats, each with a module that has its `read` and perhaps its `write`. Modules load when first needed."""

import importlib
from types import ModuleType
from typing import NamedTuple


class Format(NamedTuple):
    """A kind of file."""

    title: str
    module_name: str
    suffixes: tuple[str, ...]
    signature: bytes
    """A pattern for its first bytes."""
    options: tuple[str, ...] = ()
    """Those of `ReadOptions` that apply, beside `columns`."""

    @property
    def module(self) -> ModuleType:
        """The module with its reader."""
        return importlib.import_module(f"{__name__}.{self.module_name}")


OF_A_SHEET = ("sheet", "decimal", "header")
TEXT = Format("a text file", "text", (".csv", ".tsv", ".txt"), b"", ("encoding", "separator", "decimal", "header"))
FORMATS = (  # a file is the first whose signature fits
    Format("an SPSS file", "spss", (".sav", ".zsav"), rb"\$FL[23]", ("encoding",)),
    Format("a Stata file", "stata", (".dta",), rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01", ("encoding",)),
    Format("a SAS file", "sas", (".sas7bdat",), rb"\0{12}\xc2\xea\x81\x60", ("encoding",)),
    Format("a SAS transport file", "sas", (".xpt",), rb"HEADER RECORD\*", ("encoding",)),
    Format("an OpenDocument spreadsheet", "workbook", (".ods",), rb"PK\x03\x04.{26}mimetype", OF_A_SHEET),
    Format("an Excel workbook", "workbook", (".xlsx", ".xlsm"), rb"PK\x03\x04", OF_A_SHEET),
    Format("an Excel 97 workbook", "workbook", (".xls",), rb"\xd0\xcf\x11\xe0", OF_A_SHEET),
    Format("a Parquet file", "parquet", (".parquet",), rb"PAR1[^\w,;\t]"),
    Format("an SPSS portable file", "spss", (".por",), rb".*(SPSS\s*PORT|PORT.*SPSS)"),
    TEXT,
)
