"""The scalar unit's floats, which gfx1150 and gfx12 have.

AMD's pseudocode gives each the formula of the vector instruction with the same name, so they take
their references from `vector_float`. A comparison's result is SCC, which the others leave alone.
"""

import functools
import re

from . import vector, vector_float
from .forms import Fixed, Form, mode_forms
from .harness import Case
from .scalar import FIRST_SGPR

SHARED = (r"v_(add|sub|mul|min|max|fmac|fmaak|fmamk|floor|ceil|trunc|rndne|cmp_(?!class)\w+)_f32"
          r"|v_cvt_(f32_[iu]32|[iu]32_f32|pk_rtz_f16_f32)")
OPS = [op for op in vector_float.OPS if re.fullmatch(SHARED, op.name)]


def forms(op):
    kind = op.sources[0].type
    variations = [Form("literal", fixed=Fixed(0, kind.literal())),
                  Form("inline constant", fixed=Fixed(0, kind.inline_constants()[1])),
                  *mode_forms(op)]
    return [Form("", exhaustive=True),
            *(form._replace(all_active=not form.exhaustive) for form in variations)]


def source_text(source, index, form):
    if source.is_literal:
        return hex(source.type.literal())
    is_constant = form.fixed and form.fixed.index == index
    return hex(form.fixed.bits) if is_constant else f"s{FIRST_SGPR[source.register]}"


def case(op, form):
    name = "s" + op.name[1:]
    operands = [f"s{FIRST_SGPR['d']}"] * bool(op.result) + [
        source_text(source, index, form)
        for index, source in enumerate(op.sources) if not source.is_accumulator]
    return Case(f"{name} {form.name}".strip(), f"{name} {', '.join(operands)}",
                functools.partial(vector.check, op, form, False), scalar=True, mode=form.mode,
                form=form.name)


def cases(target):
    return [case(op, form) for op in OPS for form in forms(op)]
