"""python3 -m sweep --help"""

import sys

from .command import main

sys.exit(main())
