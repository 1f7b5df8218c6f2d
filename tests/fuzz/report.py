"""Sums up the lines of `mutants compare`: `python3 -m fuzz.report FILE`."""

import re
import sys
from collections import Counter
from pathlib import Path

OK, INVALID = "0", "1"
# What differs between two complaints of one kind: the rule's code, the quoted instruction, names,
# and numbers.
PARTICULARS = ((r"\[VUID[^]]*\] *", ""), (r"(  +| \. )(%|Op).*", ""), (r"'[^']*'|\[%[^]]*\]", "X"),
               (r"(:|- invalid for) (Op)?[A-Z]\w+.*$", ""), (r"\bOp[A-Z]\w+", "Op"),
               (r"\b\d\w*", "N"))


def kind_of(complaint: str) -> str:
    for pattern, replacement in PARTICULARS:
        complaint = re.sub(pattern, replacement, complaint)
    return complaint.strip()[:80]


def main(path: Path) -> None:
    rejected: Counter[str] = Counter()
    missed: Counter[str] = Counter()
    stricter: Counter[str] = Counter()
    lines = path.read_text().splitlines()
    for line in lines:
        status, message, complaint = line.split("\t")
        if complaint:
            rejected[kind_of(complaint)] += 1
            missed[kind_of(complaint)] += status == OK
        elif status == INVALID:
            stricter[kind_of(message.partition("): ")[2] or message)] += 1
    print("accepted / rejected by spirv-val, by its complaint")
    for kind, count in (+missed).most_common():
        print(f"{count:6} /{rejected[kind]:6}  {kind}")
    print("\nvalid for spirv-val but not for us, by our complaint")
    for kind, count in stricter.most_common():
        print(f"{count:6}  {kind}")
    both = rejected.total() - missed.total()
    print(f"\nOf {len(lines)} mutants spirv-val rejects {rejected.total()}; we reject {both} of "
          f"those, or {both / rejected.total():.1%}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
