"""The public names, for type checkers and editors. `dtnb` itself imports each one when it is first used."""

# ruff: noqa: F401
from dtnb.api.candidates import candidates
from dtnb.api.cart import cart
from dtnb.api.chaid import chaid
from dtnb.api.compare import compare
from dtnb.api.drivers import drivers
from dtnb.api.entropy import c45, c50, id3, rc45
from dtnb.api.loading import load
from dtnb.api.quest import quest
from dtnb.api.segment import segment
from dtnb.api.sliq import sliq
from dtnb.display.remarks import remark
from dtnb.errors import Error
from dtnb.explorer import explore
from dtnb.survey import Survey, Variable, example, read
from dtnb.tree import Tree
